import { draftStatusOf, STATUS_FIELDS } from '../migration/activation.js';
import { longId } from '../model/ids.js';
import { readAccess } from '../rows/current/access.js';
import { isReadable } from '../rows/current/sameValue.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import type { Ledger } from './ledger.js';

const STAMPS = ['IsDeleted', 'CreatedDate', 'CreatedById', 'LastModifiedDate', 'LastModifiedById'];

/** An updated record without its old values may still hang under a created one. */
export const IS_READ = "(effect = 'updated' OR (effect != 'incidental' AND obstacle IS NULL))";

export type Stamps = {
  isDeleted: boolean;
  createdAt: number | null;
  modifiedAt: number | null;
  createdBy?: string;
  modifiedBy?: string;
};

/** Not every object has every audit field. `of` reads them from the end of a record's cells. */
export function stampsOf(object: ObjectDescribe): { fields: string[]; of(cells: string[]): Stamps } {
  const fields = STAMPS.filter((name) => fieldNamed(object, name));
  const places = STAMPS.map((name) => fields.indexOf(name));
  const of = (cells: string[]): Stamps => {
    const [isDeleted, created, createdBy, modified, modifiedBy] = places.map((place) =>
      place < 0 ? undefined : cells[cells.length - fields.length + place],
    );
    const [createdAt, modifiedAt] = [created, modified].map((date) => (date ? Date.parse(date) : null));
    return { isDeleted: isDeleted === 'true', createdAt, modifiedAt, createdBy, modifiedBy };
  };
  return { fields, of };
}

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

/** Reads the ledger's records of one object as they are now, and how they hang together. Gives who made the new ones. */
export async function readRecords(
  ledger: Ledger,
  org: ConnectedOrg,
  name: string,
  all: ObjectDescribe[],
): Promise<Set<string>> {
  const object = await org.schema.describe(name);
  const ofObject = `object = ? AND ${IS_READ}`;
  const changed = ledger.all<{ field: string }>(
    `SELECT DISTINCT value ->> 'field' field FROM record, json_each(changes) WHERE ${ofObject}`,
    name,
  );
  const hadRecords = ledger.count(`record WHERE ${ofObject} AND effect != 'created'`, name) > 0;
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
  const { hidden } = await readAccess(org.client, object, [...existing, ...allLookups.map(({ field }) => field)]);
  const kept = existing.filter((field) => !hidden.includes(field));
  const lookups = allLookups.filter(({ field }) => !hidden.includes(field));
  const stamps = stampsOf(object);
  const { undeletes } = ledger;
  const creators = new Set<string>();

  const fields = ['Id', ...lookups.map(({ field }) => field), ...kept, ...stamps.fields];
  const request = { object: name, by: fieldNamed(object, 'Id') as Field, fields, allRows: true };
  await fetchRecords(org, { ...request, ...ledger.ids(ofObject, name) }, (cells) => {
    const id = longId(cells[0]);
    const { isDeleted, createdAt, createdBy, modifiedAt, modifiedBy } = stamps.of(cells);
    const now = Object.fromEntries(kept.map((field, place) => [field, cells[1 + lookups.length + place]]));
    const entry = ledger.get<{ effect: string }>(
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
      if (kind) addLink(ledger, { parent, child: id, field, onDelete: kind }, !isDeleted || undeletes);
    });
  });
  return creators;
}

/** Only parents that the ledger has are of interest. */
export function addLink(
  ledger: Ledger,
  { parent, child, field, onDelete }: Record<'parent' | 'child' | 'field' | 'onDelete', string>,
  isCurrent: boolean,
): void {
  const insert = 'REPLACE INTO link SELECT id, ?, ?, ?, ? FROM record WHERE id = ? AND id != ?';
  ledger.run(insert, child, field, onDelete, +isCurrent, longId(parent), child);
}
