import type { SQLInputValue, SQLOutputValue, StatementSync } from 'node:sqlite';

const PAGE_ROWS = 500;

/**
 * The rows of a statement that selects a `place` and ends in "place > ? ORDER BY place LIMIT ?". No cursor stays open
 * between rows, so the table may change meanwhile.
 */
export function* paged(
  page: StatementSync,
  parameters: SQLInputValue[],
  after: SQLInputValue = 0,
): Generator<Record<string, SQLOutputValue>> {
  for (let rows; (rows = page.all(...parameters, after, PAGE_ROWS)).length > 0; after = rows[rows.length - 1].place)
    yield* rows;
}
