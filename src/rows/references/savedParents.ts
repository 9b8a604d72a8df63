import { hasRecord } from '../../model/outcome.js';
import type { Column } from '../stepRows.js';

/**
 * The Ids of the parents that `values` name by a unique field and that this process has just saved, which spares a query.
 * Only the org knows who holds a value that an earlier process saved, or that rows may have moved between records.
 */
export async function justSavedParents({ lookup, parents }: Column, values: Set<string>): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  if (!lookup?.by.unique || parents.length !== 1) return ids;
  const [{ rows, key }] = parents;
  const keepsKey = rows.step.operation === 'insert' || rows.identity?.field.name === lookup.by.name;
  if (!keepsKey || !rows.isFresh || rows.outcomes.tally.withRecord === 0) return ids;
  const index = await rows.indexBy(key);
  for (const value of values) {
    const row = index.all(key.match(value)).find((each) => hasRecord(rows.outcomes.byRow[each]));
    const id = row === undefined ? '' : rows.outcomes.idOf(row);
    if (id) ids.set(value, id);
  }
  return ids;
}
