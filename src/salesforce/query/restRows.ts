import type { OrgClient } from '../client.js';
import { sameName } from '../describe.js';
import { LostReply } from '../errors.js';
import type { QueryRecord } from '../query.js';
import { asText, type Reply } from '../reply.js';
import { plainDecimal } from './spelling.js';

type Page = { records: QueryRecord[]; nextRecordsUrl?: string | null };

const keepDigits = (_key: string, value: unknown, context?: { source: string }): unknown =>
  typeof value === 'number' && context ? plainDecimal(context.source) : value;

/** Numbers stay text, because a float cannot hold the 18 digits that a field can. */
async function asExactPage(reply: Reply): Promise<Page> {
  const body = await asText(reply);
  try {
    return JSON.parse(body, keepDigits) as Page;
  } catch {
    throw new LostReply('the reply is not JSON');
  }
}

function cellAt(record: QueryRecord, path: string[]): string {
  let value: unknown = record;
  for (const name of path) {
    const parent = (value ?? {}) as QueryRecord;
    // The org answers in its own capitals, whatever the query had.
    value = parent[name in parent ? name : (Object.keys(parent).find((key) => sameName(key, name)) ?? name)];
  }
  return typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);
}

/** The rows of a REST query, a page at a time. */
export async function* restRows(
  client: OrgClient,
  soql: string,
  fields: string[],
  allRows = false,
): AsyncGenerator<string[][]> {
  const paths = fields.map((field) => field.split('.'));
  let path: Page['nextRecordsUrl'] = client.rest(`${allRows ? 'queryAll' : 'query'}?q=${encodeURIComponent(soql)}`);
  while (path) {
    const page: Page = await client.send({ path, headers: { accept: 'application/json' }, slow: true }, asExactPage);
    yield page.records.map((record) => paths.map((fieldPath) => cellAt(record, fieldPath)));
    path = page.nextRecordsUrl;
  }
}
