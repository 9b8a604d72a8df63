// What must be written before a record can be put back.
import { CLEAR } from '../mapping/columns/binding.js';
import { matchKeyFor } from '../mapping/matchKey.js';
import { draftStatusOf, isActivated } from '../migration/activation.js';
import { unlessRefused } from '../model/errors.js';
import { ID_LENGTH } from '../model/outcome.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import { uniqueFieldsOf } from './readRecords.js';
import { type Change, type Entry, MAY_BE_AS_IT_WAS, type RecordStore, WAS_THERE } from './recordStore.js';

/** Decides once, from the records as they were first read, which rows the undo has beside the plain ones. */
export async function planRows(records: RecordStore, org: ConnectedOrg): Promise<void> {
  const inactive = await inactiveOwners(records, org);
  const { undeletes } = records;
  for (const name of records.objects()) {
    const object = await org.schema.describe(name);
    const draft = draftStatusOf(object);
    const mayDiffer = draft ? 'true' : `${WAS_THERE} AND ${undeletes || inactive.size > 0 ? 'true' : MAY_BE_AS_IT_WAS}`;
    await records.each(`object = ? AND state NOT NULL AND ${mayDiffer}`, [name], (entry) => {
      const isReopened = name === 'Order' && reopen(records, entry, draft as string);
      const changes = entry.changes.flatMap((change): Change[] => {
        const { field, old, sent } = change;
        if (field === 'Status' && isReopened) return [{ ...change, late: 'status' }];
        if (undeletes && entry.now[field] === '' && sent !== CLEAR && fieldNamed(object, field)?.type === 'reference')
          return [{ ...change, mayReturn: true }];
        if (entry.now[field] === old) return [];
        if (field === 'Status' && draft && old !== draft) return [{ ...change, late: 'status' }];
        return [field === 'OwnerId' && inactive.has(old) ? { ...change, late: 'owner' } : change];
      });
      const json = JSON.stringify(changes);
      records.run('UPDATE record SET changes = ?1 WHERE id = ?2 AND changes != ?1', json, entry.id);
    });
    await releaseUniqueValues(records, object);
  }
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

/** A record gives up a unique value first, if another is to get it back: as when the run swapped two. */
async function releaseUniqueValues(records: RecordStore, object: ObjectDescribe): Promise<void> {
  records.run('CREATE TEMP TABLE IF NOT EXISTS wanted (value TEXT PRIMARY KEY, id TEXT) WITHOUT ROWID');
  for (const field of uniqueFieldsOf(object).filter((each) => standInFor(each, '') !== undefined)) {
    const keyOf = matchKeyFor(field);
    const changeOf = ({ changes }: Entry): Change | undefined => changes.find((change) => change.field === field.name);
    records.run('DELETE FROM wanted');
    const mayWant = `object = ? AND effect != 'created' AND (state = 'deleted' OR instr(changes, ?))`;
    await records.each(mayWant, [object.name, JSON.stringify(field.name)], (entry) => {
      for (const value of [changeOf(entry)?.old, entry.state === 'deleted' && entry.now[field.name]])
        if (value) records.run('INSERT OR IGNORE INTO wanted VALUES (?, ?)', keyOf(value), entry.id);
    });
    if (records.count('wanted') === 0) continue;
    await records.each("object = ? AND state = 'live'", [object.name], (entry) => {
      const { id, effect, now } = entry;
      const value = effect === 'created' || changeOf(entry) ? now[field.name] : undefined;
      if (value && records.get('SELECT 1 FROM wanted WHERE value = ? AND id != ?', keyOf(value), id))
        records.run("INSERT INTO interim VALUES (?, 'release', ?, ?)", id, field.name, standInFor(field, id) as string);
    });
  }
}

/** A value that no other record has. */
function standInFor({ nillable, type, length }: Field, id: string): string | undefined {
  if (nillable) return CLEAR;
  if (type === 'email') return `${id}@undo.invalid`;
  return type === 'string' && length >= ID_LENGTH ? id : undefined;
}
