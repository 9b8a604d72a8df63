import { plainDecimal } from '../../model/decimals.js';
import type { OrgClient } from '../client.js';
import { sameName } from '../describe.js';
import { type Page, pagesOf } from '../pages.js';
import { type QueryRecord, queryRequest } from '../query.js';
import { asText, parseJson, type ReplyReader } from '../reply.js';

const keepDigits = (_key: string, value: unknown, context?: { source: string }): unknown =>
  typeof value === 'number' && context ? plainDecimal(context.source) : value;

/** A float holds 15 digits, and a field 18. */
const LONG_NUMBER = /:\s*-?[\d.]{16}/;

/** Keeping numbers as text makes the parsing five times as slow, so it is done only where a digit could be lost. */
const asExactPage: ReplyReader<Page<QueryRecord>> = async (reply) => {
  const body = await asText(reply);
  return parseJson(body, LONG_NUMBER.test(body) ? keepDigits : undefined);
};

function cellAt(record: QueryRecord, path: string[]): string {
  let value: unknown = record;
  for (const name of path) {
    const parent = (value ?? {}) as QueryRecord;
    // The org answers in its own capitals, whatever the query had.
    value = parent[name in parent ? name : (Object.keys(parent).find((key) => sameName(key, name)) ?? name)];
  }
  if (typeof value === 'number') return plainDecimal(String(value));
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
