import type { Value } from '../data/column.js';
import type { Org } from '../org.js';
import type { Load, Operation } from './change.js';
import { readHeader } from './header.js';
import { prepareRow } from './prepare.js';
import { Saver } from './save.js';

/** Keys are written as CSV headers are, so `'Account.Ext__c'` works; null clears a field. */
export type SeedRecord = Record<string, Value | undefined>;

/** Saves records at once and gives their Ids. Throws at the first that the org cannot hold. */
export function seed(
  org: Org,
  object: string,
  records: Iterable<SeedRecord>,
  operation: Operation = 'insert',
): string[] {
  const table = org.database.table(object);
  const shapes = new Map<string, { load: Load; saver: Saver }>();
  return Array.from(records, (record) => {
    const names = Object.keys(record);
    const shape = names.join();
    if (!shapes.has(shape)) {
      const load = { table, operation, columns: readHeader(org.database, table, names), seeding: true };
      shapes.set(shape, { load, saver: new Saver(org, load) });
    }
    const { load, saver } = shapes.get(shape)!;
    const cells = Object.values(record).map((value) => (value === null ? '#N/A' : String(value ?? '')));
    const change = prepareRow(org, load, cells);
    saver.save(change);
    if (change.error) throw new Error(`${object} ${JSON.stringify(record)} was refused: ${change.error}`);
    return org.database.idOf(table.handle(change.row));
  });
}
