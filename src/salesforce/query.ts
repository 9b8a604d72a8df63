import type { OrgClient } from './client.js';

export type QueryRecord = Record<string, unknown>;
type QueryPage<T> = { totalSize: number; records: T[]; nextRecordsUrl?: string | null };
type QueryApi = 'query' | 'queryAll' | 'tooling/query';

const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\f': '\\f', '\b': '\\b' };

/** A SOQL string literal, so that a user's text stays text. */
export const soqlText = (text: string): string =>
  `'${text.replace(/['"\\\n\r\t\f\b]/g, (character) => ESCAPES[character] ?? `\\${character}`)}'`;

const firstPagePath = (client: OrgClient, soql: string, api: QueryApi): string =>
  client.rest(`${api}?q=${encodeURIComponent(soql)}`);

/** Every record of a query whose answer is small enough to hold. */
export async function query<T = QueryRecord>(
  client: OrgClient,
  soql: string,
  api: QueryApi = 'query',
  { optional = false } = {},
): Promise<T[]> {
  const records: T[] = [];
  for (let path: QueryPage<T>['nextRecordsUrl'] = firstPagePath(client, soql, api); path;) {
    const page: QueryPage<T> = await client.json({ path, slow: true, optional });
    records.push(...page.records);
    path = page.nextRecordsUrl;
  }
  return records;
}

/** The answer to `SELECT COUNT() FROM ...`. */
export const queryCount = async (client: OrgClient, soql: string): Promise<number> =>
  (await client.json<QueryPage<never>>({ path: firstPagePath(client, soql, 'query'), slow: true })).totalSize;
