import { draftStatusOf, STATUS_FIELDS } from '../migration/activation.js';
import { longId } from '../model/ids.js';
import { hiddenFields } from '../rows/current/access.js';
import { isReadable } from '../rows/current/sameValue.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import type { RecordStore } from './recordStore.js';
import { STAMPS, stampsOf } from './stamps.js';

/** An updated record without its old values may still hang under a created one. */
export const IS_READ = "(effect = 'updated' OR (effect != 'incidental' AND obstacle IS NULL))";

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
    `SELECT DISTINCT value ->> 'field' field FROM record, json_each(changes) WHERE ${ofObject}`,
    name,
  );
  const hadRecords = records.count(`record WHERE ${ofObject} AND effect != 'created'`, name) > 0;
  const wanted = [
    ...changed.map(({ field }) => field),
    ...(hadRecords ? uniqueFieldsOf(object).map((field) => field.name) : []),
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
  const { undeletes } = records;
  const creators = new Set<string>();

  const fields = ['Id', ...lookups.map(({ field }) => field), ...kept, ...stamps.fields];
  const request = { object: name, by: fieldNamed(object, 'Id') as Field, fields, allRows: true };
  await fetchRecords(org, { ...request, ...records.ids(ofObject, name) }, (cells) => {
    const id = longId(cells[0]);
    const { isDeleted, createdAt, createdBy, modifiedAt, modifiedBy } = stamps.of(cells);
    const now = Object.fromEntries(kept.map((field, place) => [field, cells[1 + lookups.length + place]]));
    const entry = records.get<{ effect: string }>(
      `UPDATE record SET state = ?1, wasGone = wasGone OR ?1 = 'deleted', createdAt = ?2, modifiedAt = ?3, modifiedBy = ?4, now = ?5,
        savedAt = iif(effect = 'created', max(savedAt, coalesce(?2, 0)), savedAt) WHERE id = ?6 RETURNING effect`,
      ...[isDeleted ? 'deleted' : 'live', createdAt, modifiedAt, modifiedBy ?? null, JSON.stringify(now), id],
    );
    if (!entry) return;
    if (entry.effect === 'created' && createdBy) creators.add(createdBy);
    lookups.forEach(({ field, parents, onDelete }, place) => {
      const parent = cells[1 + place];
      const kind = parent
        ? onDelete[parents.findIndex(({ keyPrefix }) => parent.startsWith(keyPrefix ?? ''))]
        : undefined;
      if (kind) addLink(records, { parent, child: id, field, onDelete: kind }, !isDeleted || undeletes);
    });
  });
  return creators;
}

/** Only parents that the record store has are of interest. */
export function addLink(
  records: RecordStore,
  { parent, child, field, onDelete }: Record<'parent' | 'child' | 'field' | 'onDelete', string>,
  isCurrent: boolean,
): void {
  const insert = 'REPLACE INTO link SELECT id, ?, ?, ?, ? FROM record WHERE id = ? AND id != ?';
  records.run(insert, child, field, onDelete, +isCurrent, longId(parent), child);
}
