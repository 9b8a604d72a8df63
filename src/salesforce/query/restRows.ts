import type { OrgClient } from '../client.js';
import { sameName } from '../describe.js';
import { LostReply } from '../errors.js';
import { type Page, pagesOf } from '../pages.js';
import { type QueryRecord, queryRequest } from '../query.js';
import { asText, type Reply } from '../reply.js';
import { plainDecimal } from './spelling.js';

const keepDigits = (_key: string, value: unknown, context?: { source: string }): unknown =>
  typeof value === 'number' && context ? plainDecimal(context.source) : value;

/** Numbers stay text, because a float cannot hold the 18 digits that a field can. */
async function asExactPage(reply: Reply): Promise<Page<QueryRecord>> {
  const body = await asText(reply);
  try {
    return JSON.parse(body, keepDigits) as Page<QueryRecord>;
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
  for await (const records of pagesOf(client, queryRequest(client, soql, allRows ? 'queryAll' : 'query'), asExactPage))
    yield records.map((record) => paths.map((path) => cellAt(record, path)));
}
