import { didYouMean } from '../mapping/columns/columnFaults.js';
import { lookupNamed } from '../mapping/columns/matchColumn.js';
import { type Root, rootsOf, withRoots } from '../model/migration.js';
import type { Migration } from '../model/plan.js';
import {
  type Field,
  fieldNamed,
  isPolymorphic,
  isRequired,
  nearestNames,
  type ObjectDescribe,
  sameName,
} from '../salesforce/describe.js';
import { messages } from './messages.js';
import { type Orgs, refuseSameOrg } from './orgs.js';

/** Every org has its own, so they are matched by name and never copied. */
export const MATCHED_OBJECTS = ['User', 'Group', 'RecordType', 'BusinessHours'];

export type Child = { object: string; via: string[]; where?: string };

/** A migration whose names are spelled as the source spells them, and whose children all name their lookups. */
export type Template = Omit<Migration, 'root' | 'children'> & { roots: Root[]; children: Child[] };

export async function checkTemplate(migration: Migration, orgs: Orgs): Promise<Template> {
  const given = await withOrderItems(migration, orgs);
  const roots = await Promise.all(
    rootsOf(migration).map(async (root) => ({ ...root, object: (await copyable(root.object, orgs)).name })),
  );
  const objects = await Promise.all(given.map(async ({ object }) => copyable(object, orgs)));
  const names = [...roots.map(({ object }) => object), ...objects.map(({ name }) => name)];

  // A child may be listed before its parent, so each pass attaches those whose parent is attached.
  // A root takes all the children that it can before the next: line items follow their orders, not a list of products.
  const [first, ...laterRoots] = roots.map(({ object }) => object);
  const attached = [first];
  const children: Child[] = [];
  for (let waiting = [...objects.keys()]; waiting.length > 0;) {
    const left = waiting.filter((place) => {
      const object = objects[place];
      const via = given[place].via?.map((name) => fieldOf(object, name)) ?? usualLookups(object, attached, names);
      if (!via.some((field) => refersTo(field, attached))) return true;
      const unrelated = via.find((field) => !refersTo(field, names));
      if (unrelated)
        throw messages.createError('error.notAChild', [`${object.name}.${unrelated.name}`, names.join(', ')]);
      attached.push(object.name);
      children[place] = { ...given[place], object: object.name, via: via.map(({ name }) => name) };
      return false;
    });
    if (left.length === waiting.length && laterRoots.length > 0) attached.push(...laterRoots.splice(0, 1));
    else if (left.length === waiting.length) {
      const name = [objects[left[0]].name, ...(given[left[0]].via ?? [])].join('.');
      throw messages.createError('error.notAChild', [name, attached.join(', ')]);
    }
    waiting = left;
  }

  const settings = await Promise.all(
    Object.entries(migration.objects ?? {}).map(async ([name, setting]) => {
      const object = await orgs.source.schema.describe(name);
      const matchOn =
        setting.matchOn &&
        (await Promise.all(setting.matchOn.map(async (path) => partsOfName(orgs, object, path)))).flat();
      return [object.name, { ...setting, ...(matchOn && { matchOn }) }] as const;
    }),
  );
  return { ...migration, roots, children, objects: Object.fromEntries(settings) };
}

/** What to write to the plan file as its "migration": `migration`, with each child's lookups and each object's fields. */
export async function draftMigration(migration: Migration, orgs: Orgs): Promise<Migration> {
  refuseSameOrg(orgs);
  const template = await checkTemplate(migration, orgs);
  const objects = { ...template.objects };
  for (const { object } of [...template.roots, ...template.children]) {
    const [source, target] = await Promise.all([orgs.source, orgs.target].map(({ schema }) => schema.describe(object)));
    const writable = source.fields.filter((field) => field.createable || fieldNamed(target, field.name)?.createable);
    objects[object] = { fields: writable.map(({ name }) => name), ...objects[object] };
  }
  return { ...withRoots(migration, template.roots), children: template.children, objects };
}

export function fieldOf(object: ObjectDescribe, name: string): Field {
  const field = fieldNamed(object, name);
  if (field) return field;
  const names = object.fields.map((each) => each.name);
  throw messages.createError('error.unknownField', [object.name, name, didYouMean(nearestNames(name, names))]);
}

/** A person's whole name is made by the org, of parts that are copied, and perhaps masked. */
async function partsOfName(orgs: Orgs, object: ObjectDescribe, path: string): Promise<string[]> {
  const [first, rest] = path.split(/\.(.*)/s) as [string, string?];
  const parent = rest && lookupNamed(object, first)?.referenceTo.at(-1);
  if (parent && !MATCHED_OBJECTS.includes(parent))
    return (await partsOfName(orgs, await orgs.source.schema.describe(parent), rest)).map((part) => `${first}.${part}`);
  return sameName(path, 'Name') && fieldNamed(object, 'LastName') && !fieldNamed(object, 'Name')?.createable
    ? ['FirstName', 'LastName']
    : [path];
}

/** An order cannot be activated without its items, nor get them afterwards. */
async function withOrderItems(
  migration: Migration,
  { source, target }: Orgs,
): Promise<NonNullable<Migration['children']>> {
  const { children = [] } = migration;
  const has = (name: string): boolean =>
    [...rootsOf(migration), ...children].some(({ object }) => sameName(object, name));
  if (!has('Order') || has('OrderItem')) return children;
  const [there, here] = await Promise.all([source.schema.find('OrderItem'), target.schema.find('OrderItem')]);
  return there && here?.createable ? [...children, { object: 'OrderItem', via: ['OrderId'] }] : children;
}

async function copyable(name: string, { source, target }: Orgs): Promise<ObjectDescribe> {
  const object = await source.schema.describe(name);
  if (MATCHED_OBJECTS.includes(object.name)) throw messages.createError('error.matchedObject', [object.name]);
  if (!(await target.schema.find(object.name))?.createable)
    throw messages.createError('error.notInTarget', [object.name]);
  if (object.fields.some(({ type, name, nillable }) => type === 'base64' && (!nillable || name === 'VersionData')))
    throw messages.createError('error.holdsFiles', [object.name]);
  return object;
}

const refersTo = (field: Field, objects: string[]): boolean => field.referenceTo.some((name) => objects.includes(name));

/** Its lookups to the object nearest the root, and polymorphic ones, whose rows may each have another kind of parent. */
function usualLookups(object: ObjectDescribe, attached: string[], all: string[]): Field[] {
  const lookups = object.fields.filter((field) => field.createable && refersTo(field, all));
  const nearest = attached
    .map((name) => lookups.filter((field) => refersTo(field, [name])))
    .find((fields) => fields.length > 0);
  const owning = nearest?.filter((field) => isRequired(field) || !field.custom) ?? [];
  const chosen = owning.length > 0 ? owning : (nearest ?? []);
  return lookups.filter((field) => chosen.includes(field) || isPolymorphic(field));
}
