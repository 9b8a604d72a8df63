import type { ConnectedOrg } from '../connect.js';
import { REST_LIMIT } from './inLists.js';
import { MOST_ROWS_BY_REST, RowReader, type OnRecord } from './rowReader.js';
import { respeller } from './spelling.js';

export type Selection = {
  object: string;
  fields: string[];
  /** What follows the object: WHERE, ORDER BY and LIMIT. */
  clauses: string;
  /** About how many rows there are. A few are read without the wait for a job. */
  count?: number;
  /** Includes archived and deleted records. */
  allRows?: boolean;
};

/** Gives each row of a query once, spelled as `fetchRecords` spells it. */
export async function streamQuery(
  { client, schema }: ConnectedOrg,
  { object, fields, clauses, count = Infinity, allRows }: Selection,
  onRecord: OnRecord,
): Promise<void> {
  const soql = `SELECT ${fields.join(', ')} FROM ${object} ${clauses}`.trim();
  const respell = await respeller(schema, object, fields);
  const reader = new RowReader(client, fields, (cells) => onRecord(respell(cells)), allRows);
  const suitsRest = count <= MOST_ROWS_BY_REST && REST_LIMIT.sizeOf(soql) <= REST_LIMIT.most;
  if (suitsRest || !(await reader.byBulk(soql))) await reader.byRest(soql);
}
