/** The org gives up a request after ten minutes, so one whose reply was lost takes effect within this time or never. */
export const LATEST_LANDING_MS = 660_000;

/** Salesforce ends a batch after ten minutes at most, so one that is aborted or out of sight saves nothing after this time. */
export const LONGEST_BATCH_MS = 15 * 60_000;

/** The org's stamps have whole seconds, and its clock is known only as well. */
export const CLOCK_SLACK_MS = 2000;
