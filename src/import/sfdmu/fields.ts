import { ColumnFault } from '../../mapping/columns/columnFaults.js';
import { matchFields } from '../../mapping/columns/matchColumn.js';
import { resolveTarget } from '../../mapping/columns/resolveTarget.js';
import { quoted } from '../../model/quoted.js';
import { type Field, type ObjectDescribe, type OrgSchema, sameName } from '../../salesforce/describe.js';
import type { Conversion } from '../conversion.js';
import type { Entry } from './script.js';

const TRAITS = new Map<string, (field: Field) => boolean>([
  ['readonly', (field) => !field.createable || field.calculated || field.autoNumber === true],
  ['createable', (field) => field.createable],
  ['updateable', (field) => field.updateable],
  ['custom', (field) => field.custom],
  ['standard', (field) => !field.custom],
  ['lookup', (field) => field.type === 'reference'],
  ['person', (field) => /^Person|__pc$/.test(field.name)],
]);

/** No keyword brings these: they must be named. */
const UNSELECTED_PARENTS = ['User', 'Group', 'RecordType', 'DandBCompany'];
const UNSELECTED_FIELDS = /\.MasterRecordId$|^Opportunity\.ContactId$|^Product2\.ExternalDataSourceId$/;

function keywordTest(word: string): ((field: Field) => boolean) | undefined {
  if (word === 'all') return () => true;
  const [, trait = '', wanted] = /^([a-z]+)_([a-z0-9]+)$/.exec(word) ?? [];
  if (trait === 'type') return (field) => sameName(field.type, wanted);
  const has = TRAITS.get(trait);
  return has && ['true', 'false'].includes(wanted) ? (field) => String(has(field)) === wanted : undefined;
}

/** An address stands for its parts. */
function fieldsNamed(name: string, object: ObjectDescribe): Field[] {
  const [, prefix] = /^(\w*)Address$/i.exec(name) ?? [];
  const own = matchFields(name, object);
  if (prefix === undefined || own.some(({ type }) => type !== 'address')) return own;
  const parts = new RegExp(
    `^${prefix}(?:Street|City|State|PostalCode|Country|Latitude|Longitude|GeocodeAccuracy)$`,
    'i',
  );
  return object.fields.filter((field) => parts.test(field.name));
}

/** The fields that an entry's query selects, less those that it excludes and the lookups to `excluded` objects. */
export function selectedFields(
  entry: Entry,
  object: ObjectDescribe,
  excluded: string[],
  conversion: Conversion,
): Field[] {
  const words = entry.selected.map((word) => word.toLowerCase());
  const tests = (words.includes('all') ? ['all'] : words).flatMap((word) => keywordTest(word) ?? []);
  const byKeyword = (field: Field): boolean =>
    tests.length > 0 &&
    tests.every((test) => test(field)) &&
    !field.referenceTo.some((parent) => UNSELECTED_PARENTS.includes(parent)) &&
    !UNSELECTED_FIELDS.test(`${object.name}.${field.name}`);

  const unwanted = entry.keys.excludedFields ?? [];
  const names = entry.selected.filter((name) => !keywordTest(name.toLowerCase()));
  const unknown = names.filter((name) => fieldsNamed(name, object).length === 0);
  conversion.tellOf(unknown, object.name, 'look.unknownFields');

  const [named, left] = [names, unwanted].map((some) => new Set(some.flatMap((name) => fieldsNamed(name, object))));
  const fields = object.fields.filter((field) => (named.has(field) || byKeyword(field)) && !left.has(field));
  const isExcluded = (parent: string): boolean => excluded.some((name) => sameName(name, parent));
  const cut = fields.filter((field) => field.referenceTo.length > 0 && parentsOf(field, entry).every(isExcluded));
  conversion.tellOf(
    cut.map(({ name }) => name),
    object.name,
    'excludedLookups',
  );
  return fields.filter((field) => !cut.includes(field));
}

export function parentsOf({ name, referenceTo }: Field, { pins }: Entry): string[] {
  const pin = pins.get(name.toLowerCase());
  return pin ? referenceTo.filter((parent) => sameName(parent, pin)) : referenceTo;
}

/** A part of the key by which an entry's records are matched: a field or a path, and the object's own field behind it. */
export type KeyPart = { path: string; field: Field };

/** Empty for a key of Id. */
export async function keyOf(
  entry: Entry,
  object: ObjectDescribe,
  schema: OrgSchema,
  conversion: Conversion,
): Promise<KeyPart[]> {
  const { fields } = object;
  const usual =
    fields.find((field) => field.nameField) ??
    fields.find((field) => field.autoNumber) ??
    fields.find((field) => field.unique);
  const parts: KeyPart[] = [];
  for (const path of (entry.keys.externalId?.trim() || (usual?.name ?? 'Id')).split(';').map((part) => part.trim())) {
    const target = await resolveTarget(path, object, schema);
    if (target instanceof ColumnFault)
      conversion.refuse(`${entry.place}.externalId`, 'keyPart', quoted(path), target.reason);
    else if (target.field.type !== 'id')
      parts.push({ path: target.lookup ? path : target.field.name, field: target.field });
  }
  return parts;
}
