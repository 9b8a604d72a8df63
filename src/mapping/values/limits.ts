/** Salesforce's limits for a Bulk API upload, in characters. */
export const LONGEST_CELL = 131_072;
export const LONGEST_RECORD = 400_000;
