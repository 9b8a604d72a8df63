import type { OrgClient, Request } from './client.js';
import { pagesOf } from './pages.js';

export type QueryRecord = Record<string, unknown>;
type QueryApi = 'query' | 'queryAll' | 'tooling/query';

const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\f': '\\f', '\b': '\\b' };

/** A SOQL string literal, so that a user's text stays text. */
export const soqlText = (text: string): string =>
  `'${text.replace(/['"\\\n\r\t\f\b]/g, (character) => ESCAPES[character] ?? `\\${character}`)}'`;

/** A SOQL datetime literal, cut to the second. */
export const soqlTime = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;

export const queryRequest = (client: OrgClient, soql: string, api: QueryApi): Request => ({
  path: client.rest(`${api}?q=${encodeURIComponent(soql)}`),
  slow: true,
});

/** Every record of a query whose answer is small enough to hold. */
export async function query<T = QueryRecord>(
  client: OrgClient,
  soql: string,
  api: QueryApi = 'query',
  { optional = false } = {},
): Promise<T[]> {
  return (await Array.fromAsync(pagesOf<T>(client, { ...queryRequest(client, soql, api), optional }))).flat();
}

/** The answer to `SELECT COUNT() FROM ...`. */
export const queryCount = async (client: OrgClient, soql: string, api: QueryApi = 'query'): Promise<number> =>
  (await client.json<{ totalSize: number }>(queryRequest(client, soql, api))).totalSize;
