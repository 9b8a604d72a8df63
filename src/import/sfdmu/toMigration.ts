import { MATCHED_OBJECTS } from '../../migration/template.js';
import type { Migration } from '../../model/plan.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { type Field, fieldNamed } from '../../salesforce/describe.js';
import type { Conversion } from '../conversion.js';
import { keyOf, parentsOf, selectedFields } from './fields.js';
import { standInsOf } from './mocks.js';
import type { Entry, Script } from './script.js';

type Settings = NonNullable<Migration['objects']>[string];

/** An entry, under the source's name for its object. */
type Part = { entry: Entry; object: string; fields: Field[]; settings: Settings };

export async function migrationOf(script: Script, source: ConnectedOrg, conversion: Conversion): Promise<Migration> {
  const parts: Part[] = [];
  for (const entry of script.entries) {
    const { place, set, operation, keys } = entry;
    if (set > script.entries[0].set) conversion.refuse(place.replace(/].*/, ']'), 'setsInMigration');
    if (operation === 'update') conversion.refuse(`${place}.operation`, 'updateInMigration');
    for (const key of ['useFieldMapping', 'useValuesMapping'] as const)
      if (keys[key]) conversion.refuse(`${place}.${key}`, 'mappingInMigration');
    const part = await conversion.attempt(`${place}.query`, async () => partOf(entry, script, source, conversion));
    if (part) parts.push(part);
  }
  const selection = selectionOf(parts, conversion);
  conversion.stopIfRefused();
  if (!selection.roots?.length) throw conversion.nothingToLoad();

  tellOfUnlisted(parts, conversion);
  const { concurrencyMode, ...keys } = script.keys;
  conversion.tellOf(
    Object.keys(keys).filter((key) => /csv/i.test(key)),
    undefined,
    'dropped',
  );
  for (const key of ['migration.again', 'migration.parents', 'migration.masking']) conversion.tell(undefined, key);
  const objects = parts.filter(({ settings }) => Object.keys(settings).length > 0);
  return {
    ...selection,
    objects: Object.fromEntries(objects.map(({ object, settings }) => [object, settings])),
    ...(concurrencyMode === 'serial' && { tuning: { serial: true } }),
  };
}

async function partOf(
  entry: Entry,
  { excluded }: Script,
  { schema }: ConnectedOrg,
  conversion: Conversion,
): Promise<Part> {
  const described = await schema.describe(entry.object);
  const object = described.name;
  if (entry.operation === 'readonly') conversion.tell(object, 'migration.readonly');
  if (entry.operation === 'readonly' && entry.where) conversion.tell(object, 'look.readonlyWhere', entry.where);
  if (MATCHED_OBJECTS.includes(object)) return { entry, object, fields: [], settings: {} };

  const key = entry.operation === 'insert' ? [] : await keyOf(entry, described, schema, conversion);
  const matchOn = key.map(({ path }) => path);
  conversion.tellOf(matchOn, object, 'migration.matchOn');
  conversion.tellOf([...entry.pins.keys()], object, 'look.pins');
  const selected = selectedFields(entry, described, excluded, conversion);
  const fields = [...new Set([...selected, ...key.map(({ field }) => field)])];

  const inTarget = await conversion.given.org.schema.describe(object);
  const copied = fields.filter(({ name, createable }) => createable || fieldNamed(inTarget, name)?.createable);
  const standIns = standInsOf(entry.mocks, fields, conversion);
  conversion.tellOf(Object.keys(standIns.mask ?? {}), object, 'migration.mocks');
  const settings = { fields: copied.map(({ name }) => name), ...standIns, ...(key.length > 0 && { matchOn }) };
  return { entry, object, fields, settings };
}

/** SFDMU takes a parent that is not listed for read-only, and finds it by name. A migration needs a "matchOn" for that. */
function tellOfUnlisted(parts: Part[], conversion: Conversion): void {
  const listed = [...MATCHED_OBJECTS, ...parts.map(({ object }) => object)];
  for (const { entry, object, fields } of parts.filter((part) => part.entry.operation !== 'readonly')) {
    const lookups = fields.filter((field) => field.createable && field.type === 'reference');
    const names = lookups
      .filter((field) => !parentsOf(field, entry).some((parent) => listed.includes(parent)))
      .map(({ name }) => name);
    conversion.tellOf(names, object, 'look.unlistedParents');
  }
}

/** A master is a root. Any other object follows the records that it points at. */
function selectionOf(parts: Part[], conversion: Conversion): Pick<Migration, 'roots' | 'children'> {
  const lookupsTo = (from: Part, parents: Part[]): Field[] =>
    from.fields.filter(
      (field) =>
        field.createable &&
        parents.some((parent) => parent !== from && parentsOf(field, from.entry).includes(parent.object)),
    );
  const isParent = (part: Part): boolean => parts.some((other) => lookupsTo(other, [part]).length > 0);
  const written = parts.filter(({ entry }) => entry.operation !== 'readonly');
  const roots = written.filter(
    (part) => part.entry.keys.master !== false || (lookupsTo(part, parts).length === 0 && !isParent(part)),
  );
  if (written.length > 0 && roots.length === 0) conversion.refuse('objects', 'noMaster');

  // A set visits what is added to it on the way, and so reaches the children's children.
  const reached = new Set(roots);
  for (const parent of reached) for (const part of written) if (lookupsTo(part, [parent]).length > 0) reached.add(part);
  const children = written.filter((part) => reached.has(part) && !roots.includes(part));

  for (const part of written) {
    const { entry, object } = part;
    if (entry.limit !== undefined && (entry.limit === 0 || !roots.includes(part)))
      conversion.refuse(`${entry.place}.query`, 'limit');
    if (entry.isOrdered) conversion.tell(object, entry.limit ? 'look.orderWithLimit' : 'migration.order');
    if (!reached.has(part) && !isParent(part)) conversion.refuse(`${entry.place}.master`, 'noParent', object);
    else if (!roots.includes(part) && isParent(part))
      conversion.tell(object, reached.has(part) ? 'migration.alsoParent' : 'look.onlyParent');
  }
  return {
    roots: roots.map(({ object, entry: { where, limit } }) => ({ object, where, limit })),
    children: children.map((part) => ({
      object: part.object,
      via: lookupsTo(part, [...reached]).map(({ name }) => name),
      where: part.entry.where,
    })),
  };
}
