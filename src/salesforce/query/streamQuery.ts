import type { ConnectedOrg } from '../connect.js';
import { outlineOf } from './outline.js';
import { MOST_ROWS_BY_REST, RowReader, type OnRecord } from './rowReader.js';
import { respeller } from './spelling.js';

export type StreamOptions = {
  /** Include deleted and archived records. */
  allRows?: boolean;
  /** About how many rows there are. A few are read without the wait for a job. */
  count?: number;
};

/** Gives each row of a query once, with cells in SELECT order and spelled as `fetchRecords` spells them. */
export async function streamQuery(
  { client, schema }: ConnectedOrg,
  soql: string,
  onRecord: OnRecord,
  { allRows, count = Infinity }: StreamOptions = {},
): Promise<void> {
  const { object, fields } = await outlineOf(soql);
  const respell = await respeller(schema, object, fields);
  const reader = new RowReader(client, fields, (cells) => onRecord(respell(cells)), allRows);
  if (count <= MOST_ROWS_BY_REST || !(await reader.byBulk(soql))) await reader.byRest(soql);
}
