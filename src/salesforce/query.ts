import type { OrgClient } from './client.js';

export type QueryRecord = Record<string, unknown>;
type QueryPage<T> = { totalSize: number; records: T[]; nextRecordsUrl?: string | null };
type QueryApi = 'query' | 'queryAll' | 'tooling/query';

const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\f': '\\f', '\b': '\\b' };

/** A SOQL string literal, so that a user's text stays text. */
export const soqlText = (text: string): string =>
  `'${text.replace(/['"\\\n\r\t\f\b]/g, (character) => ESCAPES[character] ?? `\\${character}`)}'`;

const fetchPage = async <T>(client: OrgClient, path: string): Promise<QueryPage<T>> =>
  client.json({ path, slow: true });

const firstPagePath = (client: OrgClient, soql: string, api: QueryApi): string =>
  client.rest(`${api}?q=${encodeURIComponent(soql)}`);

export async function* queryPages<T = QueryRecord>(
  client: OrgClient,
  soql: string,
  api: QueryApi = 'query',
): AsyncGenerator<T[]> {
  for (let path: string | null | undefined = firstPagePath(client, soql, api); path;) {
    const page: QueryPage<T> = await fetchPage(client, path);
    yield page.records;
    path = page.nextRecordsUrl;
  }
}

/** Every record of a query whose answer is small enough to hold. */
export const query = async <T = QueryRecord>(client: OrgClient, soql: string, api?: QueryApi): Promise<T[]> =>
  (await Array.fromAsync(queryPages<T>(client, soql, api))).flat();

/** The answer to `SELECT COUNT() FROM ...`. */
export const queryCount = async (client: OrgClient, soql: string): Promise<number> =>
  (await fetchPage(client, firstPagePath(client, soql, 'query'))).totalSize;
