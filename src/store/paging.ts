import type { SQLInputValue } from 'node:sqlite';
import type { Database } from './database.js';

const PAGE_ROWS = 500;

/** Stored values that can be gone through more than once, as `fetchRecords` takes them. */
export type Values = { count: number; values(): Iterable<string> };

/**
 * The values of a statement that selects a `place` and a `json` text, and ends in "place > ? ORDER BY place LIMIT ?". A
 * page comes as one text, which is much faster than rows. No cursor stays open, so the table may change meanwhile.
 */
export function* pagedJson<T>(
  database: Database,
  select: string,
  parameters: SQLInputValue[],
  after: SQLInputValue = 0,
): Generator<T> {
  const page = database.prepare(`SELECT max(place) last, '[' || group_concat(json) || ']' items FROM (${select})`);
  for (;;) {
    const { last, items } = page.get(...parameters, after, PAGE_ROWS) as { last: SQLInputValue; items: string };
    if (last === null) return;
    after = last;
    yield* JSON.parse(items) as T[];
  }
}
