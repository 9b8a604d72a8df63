import { unlessRefused } from '../model/errors.js';
import { shortId } from '../model/ids.js';
import type { OrgClient } from './client.js';
import { query, soqlText } from './query.js';

/** As many as fit in a request's URI. */
export const IDS_IN_A_QUERY = 400;

/**
 * Counts the records of `object` under each parent, by short Id: for the given parents, or for all with `over` so many.
 * Undefined when the org refuses, as it does when the count takes too long or has over 2,000 groups.
 */
export async function childCounts(
  client: OrgClient,
  object: string,
  field: string,
  which: { ids: string[] } | { over: number },
): Promise<Map<string, number> | undefined> {
  if ('ids' in which && which.ids.length === 0) return new Map();
  const groups =
    'ids' in which
      ? `WHERE ${field} IN (${which.ids.map(soqlText).join(',')}) GROUP BY ${field}`
      : `WHERE ${field} != null GROUP BY ${field} HAVING COUNT(Id) > ${which.over}`;
  const soql = `SELECT ${field}, COUNT(Id) n FROM ${object} ${groups}`;
  const counts = await unlessRefused(query(client, soql));
  return counts && new Map(counts.map((group) => [shortId(group[field] as string), group.n as number]));
}
