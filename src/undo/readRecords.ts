import { isReadable } from '../mapping/comparing/sameValue.js';
import { draftStatusOf, STATUS_FIELDS } from '../migration/activation.js';
import { longId } from '../model/ids.js';
import { hiddenFields } from '../rows/current/access.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import { type RecordStore, WAS_THERE } from './recordStore.js';
import { STAMPS, stampsOf } from './stamps.js';

/** An updated record without its old values may still hang under a created one. */
export const IS_READ = "(effect = 'updated' OR (effect != 'incidental' AND obstacle IS NULL))";

// Both pass over records that the store lacks: the org may give more than were asked for.
const NOTE_STATE = `UPDATE record SET state = column2, wasGone = wasGone OR column2 = 'deleted', createdAt = column3,
  modifiedAt = column4, modifiedBy = column5, now = column6,
  savedAt = iif(effect = 'created', max(savedAt, coalesce(column3, 0)), savedAt) FROM (VALUES ?) WHERE id = column1`;
const ADD_LINK = `REPLACE INTO link SELECT * FROM (VALUES ?) WHERE column1 != column2
  AND EXISTS (SELECT 1 FROM record WHERE id = column1) AND EXISTS (SELECT 1 FROM record WHERE id = column2)`;

/** What deleting `parent` does to the children that name it in `field`. */
export function onDeleteOf(parent: ObjectDescribe, child: string, field: Field): 'cascade' | 'restrict' | 'clear' {
  const relationship = parent.childRelationships.find(
    (each) => each.childSObject === child && each.field === field.name,
  );
  if (field.cascadeDelete || relationship?.cascadeDelete) return 'cascade';
  return field.restrictedDelete || relationship?.restrictedDelete || !field.nillable ? 'restrict' : 'clear';
}

export const uniqueFieldsOf = ({ fields }: ObjectDescribe): Field[] =>
  fields.filter((field) => field.unique && field.updateable && isReadable(field));

/** Reads the stored records of one object as they are now, and how they hang together. Gives who made the new ones. */
export async function readRecords(
  records: RecordStore,
  org: ConnectedOrg,
  name: string,
  all: ObjectDescribe[],
): Promise<Set<string>> {
  const object = await org.schema.describe(name);
  const ofObject = `object = ? AND ${IS_READ}`;
  const changed = records.all<{ field: string }>(
    `SELECT DISTINCT value ->> 'field' field FROM record, json_each(changes) WHERE ${WAS_THERE} AND ${ofObject}`,
    name,
  );
  const { undeletes } = records;
  const mayClash = undeletes || records.has(`${WAS_THERE} AND ${ofObject}`, name);
  const wanted = [
    ...changed.map(({ field }) => field),
    ...(mayClash ? uniqueFieldsOf(object).map((field) => field.name) : []),
    ...(draftStatusOf(object) ? STATUS_FIELDS : []),
  ];
  const existing = [...new Set(wanted)].filter((field) => fieldNamed(object, field));
  const allLookups = object.fields.flatMap((field) => {
    const parents = all.filter((parent) => field.referenceTo.includes(parent.name));
    const isOwn = field.createable || field.updateable || field.cascadeDelete;
    return parents.length > 0 && isOwn
      ? { field: field.name, parents, onDelete: parents.map((parent) => onDeleteOf(parent, name, field)) }
      : [];
  });
  const asked = [
    ...existing,
    ...allLookups.map(({ field }) => field),
    ...STAMPS.filter((stamp) => fieldNamed(object, stamp)),
  ];
  const hidden = await hiddenFields(org.client, object, asked);
  const kept = existing.filter((field) => !hidden.includes(field));
  const lookups = allLookups.filter(({ field }) => !hidden.includes(field));
  const stamps = stampsOf(object, hidden);
  const creators = new Set<string>();
  const hasCreated = records.has("effect = 'created' AND object = ?", name);
  const [sightings, links] = [records.batched(NOTE_STATE), records.batched(ADD_LINK)];

  const fields = ['Id', ...lookups.map(({ field }) => field), ...kept, ...stamps.fields];
  const request = { object: name, by: fieldNamed(object, 'Id') as Field, fields, allRows: true };
  await fetchRecords(org, { ...request, ...records.ids(ofObject, name) }, (cells) => {
    const id = longId(cells[0]);
    const { isDeleted, createdAt, createdBy, modifiedAt, modifiedBy } = stamps.of(cells);
    const now: Record<string, string> = {};
    kept.forEach((field, place) => (now[field] = cells[1 + lookups.length + place]));
    sightings.add(id, isDeleted ? 'deleted' : 'live', createdAt, modifiedAt, modifiedBy ?? null, JSON.stringify(now));
    if (hasCreated && createdBy && !creators.has(createdBy) && records.has("id = ? AND effect = 'created'", id))
      creators.add(createdBy);
    lookups.forEach(({ field, parents, onDelete }, place) => {
      const parent = cells[1 + place];
      const kind = parent
        ? onDelete[parents.findIndex(({ keyPrefix }) => parent.startsWith(keyPrefix ?? ''))]
        : undefined;
      if (kind) links.add(longId(parent), id, field, kind, +(!isDeleted || undeletes));
    });
  });
  sightings.flush();
  links.flush();
  return creators;
}
