// What records give up first, so that others can be put back.
import { CLEAR } from '../mapping/columns/binding.js';
import { matchKeyFor } from '../mapping/matchKey.js';
import { unlessRefused } from '../model/errors.js';
import { longId } from '../model/ids.js';
import { ID_LENGTH } from '../model/outcome.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import { goingWith } from './cascades.js';
import { uniqueFieldsOf } from './readRecords.js';
import { type Change, COMES_BACK, type Entry, type RecordStore, WAS_THERE } from './recordStore.js';

const PARENTS_AT_ONCE = 50_000;

/** Each cuts a level off both ends of a hierarchy. What is left of a deeper one counts as a circle. */
const MOST_PRUNINGS = 20;

/** Decides once, after the late rows, which values are in the way of old ones. */
export async function planReleases(records: RecordStore, org: ConnectedOrg): Promise<void> {
  records.run('CREATE TEMP TABLE wanted (value TEXT PRIMARY KEY, id TEXT) WITHOUT ROWID');
  records.run('CREATE TEMP TABLE edge (child TEXT, parent TEXT, isNow INTEGER)');
  for (const name of records.objects()) {
    const object = await org.schema.describe(name);
    await releaseUniqueValues(records, org, object);
    await releaseParents(records, org, object);
  }
  await releaseGuards(records, org);
}

/** A record gives up a unique value first, if another is to get it back: as when the run swapped two. */
async function releaseUniqueValues(records: RecordStore, org: ConnectedOrg, object: ObjectDescribe): Promise<void> {
  for (const field of uniqueFieldsOf(object).filter((each) => standInFor(each, '') !== undefined)) {
    const keyOf = matchKeyFor(field);
    const changeOf = ({ changes }: Entry): Change | undefined => changes.find((change) => change.field === field.name);
    records.run('DELETE FROM wanted');
    const mayWant = `object = ? AND effect != 'created' AND (state = 'deleted' OR instr(changes, ?))`;
    await records.each(mayWant, [object.name, JSON.stringify(field.name)], (entry) => {
      for (const value of [changeOf(entry)?.old, entry.state === 'deleted' && entry.now[field.name]])
        if (value) records.run('INSERT OR IGNORE INTO wanted VALUES (?, ?)', keyOf(value), entry.id);
    });
    await wantForChildren(records, org, object, field);
    if (records.count('wanted') === 0) continue;
    await records.each(`object = ? AND (state = 'live' OR ${COMES_BACK})`, [object.name], (entry) => {
      const { id, effect, now, state } = entry;
      const kind = state === 'live' ? 'release' : 'vacate';
      const value = effect === 'created' || changeOf(entry) ? now[field.name] : undefined;
      if (value && records.get('SELECT 1 FROM wanted WHERE value = ? AND id != ?', keyOf(value), id))
        records.run('INSERT INTO interim VALUES (?, ?, ?, ?)', id, kind, field.name, standInFor(field, id) as string);
    });
  }
}

/** The children that come back with their parents are not among the run's records, so the Recycle Bin is asked. */
async function wantForChildren(
  records: RecordStore,
  org: ConnectedOrg,
  { name }: ObjectDescribe,
  field: Field,
): Promise<void> {
  const parents = records.objects("effect = 'deleted' AND obstacle IS NULL");
  const held = `now ->> '${field.name}'`;
  const isTaken = `object = ? AND state = 'live' AND ${held} != '' AND (effect = 'created' OR instr(changes, '"${field.name}"'))`;
  if (parents.length === 0 || !records.has(isTaken, name)) return;
  if (!(await goingWith(org.schema, parents)).some((child) => child.name === name)) return;
  const keyOf = matchKeyFor(field);
  const request = { object: name, by: field, fields: ['Id', field.name], where: 'IsDeleted = true', allRows: true };
  const taken = records.values('record', held, isTaken, name);
  await unlessRefused(
    fetchRecords(org, { ...request, ...taken }, ([id, value]) => {
      records.run('INSERT OR IGNORE INTO wanted VALUES (?, ?)', keyOf(value), longId(id));
    }),
  );
}

/**
 * A standard hierarchy takes no circle, not even between two saves. Where old and present parents together make one, the
 * moved records in it give up their parents first.
 */
async function releaseParents(records: RecordStore, org: ConnectedOrg, object: ObjectDescribe): Promise<void> {
  const isHierarchy = ({ referenceTo, nillable, custom }: Field): boolean =>
    referenceTo.includes(object.name) && nillable && (!custom || object.name === 'User');
  const moves = `record, json_each(changes) change WHERE ${WAS_THERE} AND object = ?1 AND instr(changes, ?2)
    AND change.value ->> 'field' = ?2 AND change.value ->> 'late' IS NULL`;
  for (const { name } of object.fields.filter(isHierarchy)) {
    const hasParent = `${moves} AND state = 'live' AND now ->> ?2 != ''`;
    const getsParent = `${moves} AND iif(state = 'live', change.value ->> 'mayReturn', ${COMES_BACK})`;
    if (![hasParent, getsParent].some((some) => records.get(`SELECT 1 FROM ${some}`, object.name, name))) continue;
    for (const table of ['wanted', 'edge']) records.run(`DELETE FROM ${table}`);
    records.run(
      `INSERT INTO edge SELECT record.id, change.value ->> 'old', 0 FROM ${moves} AND change.value ->> 'old' != ''`,
      object.name,
      name,
    );
    records.run('INSERT OR IGNORE INTO wanted SELECT parent, NULL FROM edge');
    const next = `UPDATE wanted SET id = value WHERE value IN (SELECT value FROM wanted WHERE id IS NULL LIMIT ${PARENTS_AT_ONCE}) RETURNING id`;
    const request = {
      object: object.name,
      by: fieldNamed(object, 'Id') as Field,
      fields: ['Id', name],
      allRows: records.undeletes,
    };
    for (let ids: string[]; (ids = records.all<{ id: string }>(next).map(({ id }) => id)).length > 0;) {
      await fetchRecords(org, { ...request, count: ids.length, values: () => ids }, ([id, parent]) => {
        if (!parent || !records.get('SELECT 1 FROM wanted WHERE value = ?', longId(id))) return;
        records.run('INSERT OR IGNORE INTO wanted VALUES (?, NULL)', longId(parent));
        records.run('INSERT INTO edge VALUES (?, ?, 1)', longId(id), longId(parent));
      });
    }
    // An undelete brings back parents that no query shows yet, and any of those may close a circle.
    if (!records.undeletes) keepCircles(records);
    const release = `INSERT OR IGNORE INTO interim SELECT record.id, 'release', ?2, ?3 FROM ${hasParent} AND record.id IN (SELECT child FROM edge WHERE isNow)`;
    const vacate = `INSERT OR IGNORE INTO interim SELECT record.id, 'vacate', ?2, ?3 FROM ${getsParent} AND record.id IN (SELECT value FROM wanted)`;
    for (const insert of [release, vacate]) records.run(insert, object.name, name, CLEAR);
  }
}

/**
 * No order of deletes gets through a circle of lookups that forbid a delete, so created records give those up first. Steps
 * go object by object, so between objects a circle of the objects is enough.
 */
async function releaseGuards(records: RecordStore, { schema }: ConnectedOrg): Promise<void> {
  const objects = await Promise.all(records.objects("effect = 'created'").map(async (name) => schema.describe(name)));
  const guards = objects.flatMap(({ name, fields }) =>
    fields
      .filter((each) => each.restrictedDelete && each.nillable && each.updateable)
      .map((each) => `${name}.${each.name}`),
  );
  if (guards.length === 0) return;
  const links = `link CROSS JOIN record one ON one.id = child CROSS JOIN record other ON other.id = parent
    WHERE isCurrent AND onDelete != 'clear' AND one.effect = 'created' AND other.effect = 'created'`;
  const ends =
    'iif(one.object = other.object, child, one.object), iif(one.object = other.object, parent, other.object)';
  records.run('DELETE FROM edge');
  records.run(`INSERT INTO edge SELECT DISTINCT ${ends}, 1 FROM ${links}`);
  keepCircles(records);
  records.run(
    `INSERT OR IGNORE INTO interim SELECT child, 'release', field, ? FROM ${links}
      AND one.object || '.' || field IN (SELECT value FROM json_each(?)) AND (${ends}) IN (SELECT child, parent FROM edge)`,
    CLEAR,
    JSON.stringify(guards),
  );
}

function keepCircles(records: RecordStore): void {
  const prune =
    'DELETE FROM edge WHERE child NOT IN (SELECT parent FROM edge) OR parent NOT IN (SELECT child FROM edge)';
  for (let turn = 0; turn < MOST_PRUNINGS && records.run(prune) > 0;) turn++;
}

/** A value that no other record has. */
function standInFor({ nillable, type, length }: Field, id: string): string | undefined {
  if (nillable) return CLEAR;
  if (type === 'email') return `${id}@undo.invalid`;
  return type === 'string' && length >= ID_LENGTH ? id : undefined;
}
