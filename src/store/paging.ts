import type { SQLInputValue, SQLOutputValue, StatementSync } from 'node:sqlite';
import type { Database } from './database.js';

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

/** The same for a statement that selects a `place` and a `json` text. A page comes as one text, which is much faster. */
export function* pagedJson<T>(database: Database, select: string, parameters: SQLInputValue[]): Generator<T> {
  const page = database.prepare(`SELECT max(place) last, '[' || group_concat(json) || ']' items FROM (${select})`);
  for (let after: SQLInputValue = 0; ;) {
    const { last, items } = page.get(...parameters, after, PAGE_ROWS) as { last: number | null; items: string };
    if (last === null) return;
    after = last;
    yield* JSON.parse(items) as T[];
  }
}
