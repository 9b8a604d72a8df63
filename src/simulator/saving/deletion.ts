import type { Database } from '../data/database.js';
import type { Table } from '../data/table.js';
import type { Field } from '../schema/schema.js';
import { RowError } from './cells.js';

export type Link = { child: Table; field: Field; row: number; target: number };

export type Deletion = {
  /** The record, then the children that go with it. */
  doomed: number[];
  /** Lookups to any of them from records that stay. */
  cleared: Link[];
  /** Master-detail children that are in the Recycle Bin already. */
  lost: number[];
};

/** What deleting a live record would do, or why it cannot be deleted. */
export function planDeletion(database: Database, table: Table, row: number): Deletion | RowError {
  if (table.read(row, 'StatusCode') === 'Activated')
    return new RowError('DELETE_FAILED', `An activated ${table.name.toLowerCase()} cannot be deleted.`);
  const doomed = new Set([table.handle(row)]);
  const links: Link[] = [];
  const lost: number[] = [];
  for (const target of doomed) {
    for (const { child, field } of database.childrenOf(database.tableOf(target))) {
      if (child.formulas[field.index]) continue;
      for (const found of child.rowsWith(field, target)) {
        if (child.isLive(found)) {
          if (field.onDelete === 'cascade') doomed.add(child.handle(found));
          else links.push({ child, field, row: found, target });
        } else if (field.masterDetail && child.isInRecycleBin(found)) lost.push(child.handle(found));
      }
    }
  }
  const cleared = links.filter((link) => !doomed.has(link.child.handle(link.row)));
  const blocker = cleared.find(({ field }) => field.onDelete === 'restrict');
  if (!blocker) return { doomed: [...doomed], cleared, lost };
  const other = `${blocker.child.type.label} ${database.idOf(blocker.child.handle(blocker.row))}`;
  const message = `Your attempt to delete this record could not be completed because it is associated with ${other}`;
  return new RowError('DELETE_FAILED', message);
}
