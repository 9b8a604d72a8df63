import { isId } from '../data/ids.js';
import { rowOf } from '../data/table.js';
import type { Org } from '../org.js';
import { ROLLED_BACK, RowError } from './cells.js';
import { locksOf } from './lockRules.js';
import { NOT_IN_BIN } from './recycleBin.js';
import { rollUpsOf, stampSummarising } from './stamps.js';

const LOCKED = new RowError('UNABLE_TO_LOCK_ROW', 'unable to obtain exclusive access to this record');

/** Brings records back in one transaction, and gives each one's error. */
export async function undelete(org: Org, ids: string[], allOrNone: boolean): Promise<Array<RowError | undefined>> {
  const { database, statistics } = org;
  const handles = ids.map((id) => (isId(id) ? database.handleOf(id) : undefined));
  const locks = handles.flatMap((handle) => (handle === undefined ? [] : locksToUndelete(org, handle)));
  let errors: Array<RowError | undefined> = [];
  await org.calls.run({
    rows: ids.length,
    locks,
    apexSeconds: 0,
    commit() {
      const kept = database.tentatively(() => {
        errors = handles.map((handle, at) => undeleteOne(org, ids[at], handle));
        return !allOrNone || !errors.some(Boolean);
      });
      if (!kept) errors = errors.map((error) => error ?? ROLLED_BACK);
    },
    failOnLock() {
      errors = ids.map(() => LOCKED);
      statistics.lockFailures += ids.length;
    },
  });
  return errors;
}

function locksToUndelete(org: Org, handle: number): number[] {
  const table = org.database.tableOf(handle);
  const values = table.fields.map((field) => table.stored(rowOf(handle), field));
  return [...locksOf(org, table, [{ event: 'insert', row: rowOf(handle), values, error: undefined }])];
}

function undeleteOne(org: Org, id: string, handle: number | undefined): RowError | undefined {
  if (!isId(id)) return new RowError('MALFORMED_ID', `malformed id ${id}`);
  if (handle === undefined) return NOT_IN_BIN;
  const table = org.database.tableOf(handle);
  if (!table.type.undeletable) return new RowError('INVALID_TYPE', 'Entity type is not undeletable');
  const error = org.recycleBin.undelete(handle);
  if (error) return error;
  for (const { lookup } of rollUpsOf(org, table)) stampSummarising(org, table.get(rowOf(handle), lookup));
  return undefined;
}
