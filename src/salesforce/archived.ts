import type { OrgClient } from './client.js';
import { queryCount } from './query.js';
import { unnested } from './semiJoins.js';

/** The org archives old activities. They are still records, but only queryAll finds them, along with deleted ones. */
export function withArchived(object: string, where?: string): { where?: string; allRows: boolean } {
  if (object !== 'Task' && object !== 'Event') return { where: where && unnested(where), allRows: false };
  return { where: unnested(`IsDeleted = false${where ? ` AND (${where})` : ''}`), allRows: true };
}

/** Counts an object's records, archived ones included. */
export async function countRecords(client: OrgClient, object: string, condition?: string): Promise<number> {
  const { where, allRows } = withArchived(object, condition);
  const soql = `SELECT COUNT() FROM ${object}${where ? ` WHERE ${where}` : ''}`;
  return queryCount(client, soql, allRows ? 'queryAll' : 'query');
}
