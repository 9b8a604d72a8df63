// The fields that are restored by steps of their own.
import { CLEAR } from '../mapping/columns/binding.js';
import { draftStatusOf, isActivated } from '../migration/activation.js';
import { unlessRefused } from '../model/errors.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed } from '../salesforce/describe.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import { type Change, type Entry, MAY_BE_AS_IT_WAS, type RecordStore, WAS_THERE } from './recordStore.js';

/** Decides once, from the records as they were first read, which changes are late. Gives the lookups that are unlinked. */
export async function planLateRows(records: RecordStore, org: ConnectedOrg): Promise<string[]> {
  const inactive = await inactiveOwners(records, org);
  const { undeletes } = records;
  const unlinked = new Set<string>();
  for (const name of records.objects()) {
    const object = await org.schema.describe(name);
    const draft = draftStatusOf(object);
    const mayDiffer = draft ? 'true' : `${WAS_THERE} AND ${undeletes || inactive.size > 0 ? 'true' : MAY_BE_AS_IT_WAS}`;
    await records.each(`object = ? AND state NOT NULL AND ${mayDiffer}`, [name], (entry) => {
      const isReopened = name === 'Order' && reopen(records, entry, draft as string);
      const changes = entry.changes.flatMap((change): Change[] => {
        const { field, old, sent } = change;
        if (field === 'Status' && isReopened) return [{ ...change, late: 'status' }];
        if (change.late === 'unlink' || change.isDoubted)
          return undeletes ? afterDeletes(change, entry) : [{ field, old, sent }];
        const wasSet = sent !== CLEAR || change.mayReturn;
        if (undeletes && entry.now[field] === '' && wasSet && fieldNamed(object, field)?.type === 'reference')
          return [{ ...change, mayReturn: true }];
        if (entry.now[field] === old) return [];
        if (field === 'Status' && draft && old !== draft) return [{ ...change, late: 'status' }];
        return [field === 'OwnerId' && inactive.has(old) ? { ...change, late: 'owner' } : change];
      });
      for (const { field, late } of changes) if (late === 'unlink') unlinked.add(`${name}.${field}`);
      const json = JSON.stringify(changes);
      records.run('UPDATE record SET changes = ?1 WHERE id = ?2 AND changes != ?1', json, entry.id);
    });
  }
  return [...unlinked];
}

/** For a lookup that the run's deletes may have emptied before it read it. */
function afterDeletes(change: Change, { now, state }: Entry): Change[] {
  if (change.late !== 'unlink') return [{ ...change, mayReturn: now[change.field] === '' }];
  if (now[change.field] === '' && change.sent === CLEAR) return [];
  if (now[change.field] !== '' && state === 'live') return [change];
  // The record or its new target is in the Recycle Bin, so it can be emptied only after the undelete.
  return [{ ...change, late: undefined, isDoubted: true, mayReturn: now[change.field] === '' }];
}

/** An activated order can be neither deleted nor changed, and nor can its items. */
function reopen(records: RecordStore, { id, effect, changes, now, state }: Entry, draft: string): boolean {
  const isOurs = effect === 'created' || changes.some(({ field }) => field === 'Status');
  if (!isOurs || state !== 'live' || !isActivated(draft, now.Status, now.StatusCode)) return false;
  return records.run("INSERT INTO interim VALUES (?, 'draft', 'Status', ?)", id, draft) > 0;
}

/** Few users may give a record to one of these, and the org would refuse the whole row. */
async function inactiveOwners(records: RecordStore, org: ConnectedOrg): Promise<Set<string>> {
  const owners = records
    .all<{ id: string }>(
      `SELECT DISTINCT value ->> 'old' id FROM record, json_each(changes)
        WHERE ${WAS_THERE} AND instr(changes, 'OwnerId') AND value ->> 'field' = 'OwnerId'`,
    )
    .map(({ id }) => id);
  const inactive = new Set<string>();
  const user = owners.length > 0 ? await org.schema.find('User') : undefined;
  if (!user) return inactive;
  const request = { object: 'User', by: fieldNamed(user, 'Id') as Field, fields: ['Id', 'IsActive'] };
  await unlessRefused(
    fetchRecords(org, { ...request, count: owners.length, values: () => owners }, ([id, isActive]) => {
      if (isActive === 'false') inactive.add(id);
    }),
  );
  return inactive;
}
