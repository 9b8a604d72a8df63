const MEMO_COLUMNS = 7;
/** Later rows are blank in their extra columns, since the org keeps every value in memory. */
const MOST_VALUES = 300_000_000;

export type ExtraColumns = {
  fields: Array<{ name: string; type: 'string'; length: number }>;
  cellsOf: (row: number) => string[];
};

/** The text fields that widen a memo to so many `columns`. */
export function extraColumns(columns: number): ExtraColumns {
  const fields = Array.from({ length: columns - MEMO_COLUMNS }, (_, index) => ({
    name: `Extra${index}__c`,
    type: 'string' as const,
    length: 40,
  }));
  const cellsOf = (row: number): string[] =>
    fields.map((_, column) => (row * fields.length < MOST_VALUES ? `value ${(row + column) % 1000}` : ''));
  return { fields, cellsOf };
}
