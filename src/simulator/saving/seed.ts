import type { Value } from '../data/column.js';
import type { Org } from '../org.js';
import type { Load, Operation } from './change.js';
import { readHeader } from './header.js';
import { prepareRow } from './prepare.js';
import { Saver } from './save.js';

/** Keys are written as CSV headers are, so `'Account.Ext__c'` works; null clears a field. */
export type SeedRecord = Record<string, Value | undefined>;

class SeedRefusal extends Error {}

/** Saves records at once and gives their Ids. Throws at the first that the org cannot hold. */
export function seed(
  org: Org,
  object: string,
  records: Iterable<SeedRecord>,
  operation: Operation = 'insert',
  user?: number,
): string[] {
  const table = org.database.table(object);
  const shapes = new Map<string, { load: Load; saver: Saver }>();
  return Array.from(records, (record) => {
    const names = Object.keys(record);
    const shape = names.join();
    if (!shapes.has(shape)) {
      const load = { table, operation, columns: readHeader(org.database, table, names), seeding: true, user };
      shapes.set(shape, { load, saver: new Saver(org, load) });
    }
    const { load, saver } = shapes.get(shape)!;
    const cells = Object.values(record).map((value) => (value === null ? '#N/A' : String(value ?? '')));
    const change = prepareRow(org, load, cells);
    saver.save(change);
    if (change.error) throw new SeedRefusal(`${object} ${JSON.stringify(record)} was refused: ${change.error}`);
    return org.database.idOf(table.handle(change.row));
  });
}

/** For what happens in the background, where a record that the org refuses is just not saved. */
export function trySeed(
  org: Org,
  object: string,
  record: SeedRecord,
  operation: Operation,
  user?: number,
): string | undefined {
  try {
    return seed(org, object, [record], operation, user)[0];
  } catch (error) {
    if (error instanceof SeedRefusal) return undefined;
    throw error;
  }
}
