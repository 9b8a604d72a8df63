import type { Database } from '../data/database.js';
import { rowOf, type Table } from '../data/table.js';
import type { Field } from '../schema/schema.js';
import { RowError } from './cells.js';

type Link = { child: Table; field: Field; row: number };

/** Deletes a record and the children that go with it, and clears the lookups to them; or does none of it. */
export function deleteRecord(database: Database, table: Table, row: number, hard: boolean): RowError | undefined {
  if (table.read(row, 'StatusCode') === 'Activated')
    return new RowError('DELETE_FAILED', `An activated ${table.name.toLowerCase()} cannot be deleted.`);
  const doomed = new Set([table.handle(row)]);
  const links: Link[] = [];
  for (const handle of doomed) {
    for (const { child, field } of database.childrenOf(database.tableOf(handle))) {
      if (child.formulas[field.index]) continue;
      for (const found of child.matching(field, handle)) {
        if (field.onDelete === 'cascade') doomed.add(child.handle(found));
        else links.push({ child, field, row: found });
      }
    }
  }
  const left = links.filter((link) => !doomed.has(link.child.handle(link.row)));
  const blocker = left.find(({ field }) => field.onDelete === 'restrict');
  if (blocker) {
    const other = `${blocker.child.type.label} ${database.idOf(blocker.child.handle(blocker.row))}`;
    const message = `Your attempt to delete this record could not be completed because it is associated with ${other}`;
    return new RowError('DELETE_FAILED', message);
  }
  for (const link of left) link.child.set(link.row, link.field, null);
  for (const handle of doomed) {
    if (database.isLive(handle)) database.storedKb -= database.tableOf(handle).type.storageKb;
    database.tableOf(handle).remove(rowOf(handle), !hard);
  }
  return undefined;
}
