import { OrgRefusal, unlessRefused } from '../../model/errors.js';
import type { OrgClient } from '../client.js';
import type { ConnectedOrg } from '../connect.js';
import { sameName, type Field } from '../describe.js';
import { queryCount } from '../query.js';
import { unnested } from '../semiJoins.js';
import { BULK_LIMIT, canBeListed, inLists, literalsOf, REST_LIMIT } from './inLists.js';
import { MOST_ROWS_BY_REST, RowReader, type OnRecord } from './rowReader.js';
import { respeller } from './spelling.js';

export type RecordRequest = {
  object: string;
  by: Field;
  /** Fields, or paths to a parent's field such as Account.ParentId. */
  fields: string[];
  /** A further SOQL condition. */
  where?: string;
  /** Includes archived and deleted records, where the org will show them. */
  allRows?: boolean;
  /** The listener keeps no cell, so none needs copying out of its page. */
  isPassing?: boolean;
  /** About how many values there are. */
  count: number;
  /** Called more than once. Values that differ only in case are repeats, unless the field is case-sensitive. */
  values(): Iterable<string>;
};

/** A Developer org allows five long requests at once. */
const QUERIES_AT_ONCE = 4;
/** Reading a record that nobody asked for costs a small part of asking for one by name. */
const MOST_RECORDS_READ_FOR_A_VALUE = 5;
/** Lists of more Ids than this would take over a tenth of the day's 10,000 query jobs. */
const MOST_VALUES_IN_LISTS = 4_000_000;

/** The same query may succeed another time. */
export const isPassingRefusal = ({ errorCode }: OrgRefusal): boolean =>
  /TIMEOUT|REQUEST_LIMIT|UNAVAILABLE/.test(errorCode);

/**
 * Streams the records whose field `by` holds one of the values, and perhaps others. Given values without repeats, no
 * record comes twice. Null is '', numbers are plain decimals, and datetimes read like 2024-01-02T03:04:05.000Z.
 */
export async function fetchRecords(org: ConnectedOrg, request: RecordRequest, onRecord: OnRecord): Promise<void> {
  if (!request.allRows) return fetchAsAsked(org, request, onRecord);
  let hasRows = false;
  try {
    await fetchAsAsked(org, request, (cells) => {
      hasRows = true;
      onRecord(cells);
    });
  } catch (error) {
    if (hasRows || !(error instanceof OrgRefusal) || isPassingRefusal(error)) throw error;
    // Not every object takes queryAll. A refusal for another reason comes again.
    await fetchAsAsked(org, { ...request, allRows: false }, onRecord);
  }
}

async function fetchAsAsked(org: ConnectedOrg, request: RecordRequest, onRecord: OnRecord): Promise<void> {
  const { object, by, where, count } = request;
  const { keyPrefix } = await org.schema.describe(object);
  const literals = (): Generator<string> => literalsOf(by, keyPrefix ?? '', request.values());
  const { fields, reader } = await readerFor(org, request, onRecord);

  const select = `SELECT ${fields.join(', ')} FROM ${object}`;
  const wholeQuery = where ? `${select} WHERE ${where}` : select;
  const further = where ? ` AND ${unnested(`(${where})`)}` : '';
  const listQuery = (list: string[]): string => `${select} WHERE ${by.name} IN (${list.join(',')})${further}`;
  const byRest = async (some: Iterable<string>, atOnce: number): Promise<void> =>
    forEachAtOnce(inLists(some, listQuery([]), REST_LIMIT), atOnce, async (list) => reader.byRest(listQuery(list)));

  if (!canBeListed(by)) return (await reader.byBulk(wholeQuery)) ? undefined : reader.byRest(wholeQuery);

  const first = [...literals().take(MOST_ROWS_BY_REST + 1)];
  // The fields of a very wide object leave no room for values in a URI.
  const fitsInUri = REST_LIMIT.sizeOf(listQuery([])) < REST_LIMIT.most * 0.75;
  if (first.length <= MOST_ROWS_BY_REST && fitsInUri) return byRest(first, QUERIES_AT_ONCE);

  const isMostOfObject =
    count > MOST_VALUES_IN_LISTS || (await sizeOf(org.client, object)) <= count * MOST_RECORDS_READ_FOR_A_VALUE;
  if (isMostOfObject && (await reader.byBulk(wholeQuery))) return;

  await forEachAtOnce(inLists(literals(), listQuery([]), BULK_LIMIT), QUERIES_AT_ONCE, async (list) => {
    if (!(await reader.byBulk(listQuery(list)))) await byRest(list, 1);
  });
}

/** SOQL refuses a field that is selected twice, so each is selected once and copied to its places. */
async function readerFor(
  { client, schema }: ConnectedOrg,
  { object, fields: asked, allRows, isPassing }: RecordRequest,
  onRecord: OnRecord,
): Promise<{ fields: string[]; reader: RowReader }> {
  const fields = asked.filter((field, at) => asked.findIndex((other) => sameName(field, other)) === at);
  const columns = asked.map((field) => fields.findIndex((other) => sameName(field, other)));
  const respell = await respeller(schema, object, fields);
  const spread = (cells: string[]): string[] => columns.map((column) => cells[column]);
  const onRow: OnRecord = (cells) => onRecord(fields.length === asked.length ? respell(cells) : spread(respell(cells)));
  return { fields, reader: new RowReader(client, fields, onRow, allRows, isPassing) };
}

/** Infinity when the org will not say, which a count that times out on a huge object is the usual reason for. */
async function sizeOf(client: OrgClient, object: string): Promise<number> {
  type Counts = { sObjects: Array<{ name: string; count: number }> };
  const path = client.rest(`limits/recordCount?sObjects=${encodeURIComponent(object)}`);
  const cached = (await unlessRefused(client.json<Counts>({ path, optional: true })))?.sObjects.find(({ name }) =>
    sameName(name, object),
  );
  return cached?.count ?? (await unlessRefused(queryCount(client, `SELECT COUNT() FROM ${object}`))) ?? Infinity;
}

/** A failure closes the shared generator, and is thrown once the work under way has ended. */
async function forEachAtOnce<T>(items: Generator<T>, atOnce: number, work: (item: T) => Promise<void>): Promise<void> {
  const workers = Array.from({ length: atOnce }, async () => {
    for (const item of items) await work(item);
  });
  await Promise.allSettled(workers);
  await Promise.all(workers);
}
