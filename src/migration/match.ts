import { matchKeyFor } from '../mapping/matchKey.js';
import { unlessRefused } from '../model/errors.js';
import { countRecords } from '../salesforce/archived.js';
import { type Field, fieldNamed, type ObjectDescribe, sameName } from '../salesforce/describe.js';
import { fetchBy, type MigrationContext } from './context.js';
import { isMatchKey, type Layout } from './layout.js';
import { refuseOtherKey } from './maskHistory.js';
import { matchByFields, partsOf, UNMATCHED } from './matchFields.js';
import { matchByParents, PARENT_KEYS } from './parentKeys.js';
import { matchStandardBook } from './priceBooks.js';
import { MATCHED_OBJECTS } from './template.js';

/** Finds the subset's records in the target, and gives for each object how many there may be duplicated. */
export async function matchRecords(context: MigrationContext, isMapInDoubt: boolean): Promise<Map<string, number>> {
  const { source, target, subset } = context;
  await matchStandardBook(context);
  const objects = subset
    .all<{ object: string }>('SELECT DISTINCT object FROM record')
    .map(({ object }) => object)
    .filter((object) => !MATCHED_OBJECTS.includes(object))
    .sort((one, other) => Number(one in PARENT_KEYS) - Number(other in PARENT_KEYS));

  const unlinked = new Map<string, number>();
  for (const object of await parentsFirst(context, objects)) {
    const [here, there] = await Promise.all([target.schema.find(object), source.schema.find(object)]);
    if (!here?.queryable || !there) continue;
    const mapped = await matchByMap(context, here);
    if (mapped > 0) refuseOtherKey(context, object);
    const unmatched = (): number => subset.ids('object = ? AND target IS NULL', object).count;
    const before = unmatched();
    if (before === 0) continue;
    const inTarget = await countOwnRecords(context, here);
    // The copy of a record that the source has deleted may be found by a key, so only the subset's own are ruled out.
    if (inTarget <= subset.targets(object, 'isMapped').count) continue;

    // Masked records that come back to their own org must not overwrite the real ones.
    if (!source.held) await matchBySameId(context, object);
    const layout = await context.layouts.of(object);
    const isMasked = (name: string): boolean =>
      source.held?.masks.has(object, fieldNamed(there, name)?.name ?? name) ??
      layout.masks.listing.maskedFields.some(({ field }) => sameName(field, name));
    for (const field of layout.copied.filter(isMatchKey))
      await (isMasked(field.name)
        ? matchByFields(context, layout, [field.name], inTarget)
        : matchByKey(context, layout, field));
    const matchOn = context.template.objects?.[object]?.matchOn;
    if (PARENT_KEYS[object]?.lookups.includes('ContactId') ?? matchOn) await matchPersonContacts(context);
    if (matchOn) await matchByFields(context, layout, matchOn, inTarget);
    await matchByParents(context, object);
    // Where there is a map, the user has already been asked about the records that it lacks.
    // "matchOn" is an answer too, unless it is blind to copies that were masked with another key.
    const isAnswered = matchOn && !matchOn.some(isMasked);
    if (!isAnswered && (mapped === 0 || isMapInDoubt))
      unlinked.set(object, Math.max(inTarget - mapped - (before - unmatched()), 0));
  }
  await matchPersonContacts(context);
  return unlinked;
}

/** An object that is matched on a lookup comes after the objects that the lookup names. */
async function parentsFirst(context: MigrationContext, objects: string[]): Promise<string[]> {
  const [seen, ordered] = [new Set<string>(), [] as string[]];
  const place = async (object: string): Promise<void> => {
    if (seen.has(object) || !objects.includes(object)) return;
    seen.add(object);
    const parts = await partsOf(context, object, context.template.objects?.[object]?.matchOn ?? []);
    for (const parent of parts.flatMap(({ field }) => field.referenceTo)) await place(parent);
    ordered.push(object);
  };
  for (const object of objects) await place(object);
  return ordered;
}

/** Gives the number of mapped records that the target still has. One that was deleted there is left to be made again. */
async function matchByMap({ target, subset, map }: MigrationContext, object: ObjectDescribe): Promise<number> {
  let alive = 0;
  const request = { object: object.name, by: 'Id', fields: ['Id'] };
  await fetchBy(target, request, map.targets(object.keyPrefix ?? ''), ([id]) => {
    const source = map.sourceOf(id);
    if (source === undefined) return;
    alive++;
    subset.setMappedTarget(source, id);
  });
  return alive;
}

const MADE_BY_ORG: Record<string, string | undefined> = {
  AccountContactRelation: 'IsDirect',
  Contact: 'IsPersonAccount',
  Pricebook2: 'IsStandard',
};

/** Leaves out what an org makes by itself. A count fails by taking too long, so that means a great many. */
async function countOwnRecords({ target }: MigrationContext, object: ObjectDescribe): Promise<number> {
  const flag = fieldNamed(object, MADE_BY_ORG[object.name] ?? '');
  return (
    (await unlessRefused(countRecords(target.client, object.name, flag && `${flag.name} = false`))) ??
    Number.MAX_SAFE_INTEGER
  );
}

/** A full or partial sandbox has production's Ids. */
async function matchBySameId({ target, subset, map }: MigrationContext, object: string): Promise<void> {
  await fetchBy(target, { object, by: 'Id', fields: ['Id'] }, subset.ids(UNMATCHED, object), ([id]) => {
    if (map.sourceOf(id) === undefined) subset.setTarget(id, id);
  });
}

async function matchByKey({ source, target, subset }: MigrationContext, layout: Layout, field: Field): Promise<void> {
  const object = layout.source.name;
  const keyOf = matchKeyFor(field);
  const place = layout.copied.indexOf(field) + 1;
  const fields = ['Id', field.name];
  subset.clearPicks();
  for (const { cells } of subset.rows(UNMATCHED, object)) if (cells[place]) subset.pick(keyOf(cells[place]), cells[0]);
  // A lookup to a record outside the subset can be kept if the target has that record.
  const request = { object, by: 'Id', fields };
  await fetchBy(source, request, subset.ids(`${UNMATCHED} AND NOT isCopied`, object), ([id, value]) => {
    if (value && subset.find(id)) subset.pick(keyOf(value), id);
  });
  await fetchBy(target, { object, by: field.name, fields }, subset.picked(), ([id, value]) => {
    const sourceId = subset.detailOf(keyOf(value));
    if (sourceId) subset.setTarget(sourceId, id);
  });
}

/** A person's contact is known wherever its account is. */
async function matchPersonContacts({ target, subset }: MigrationContext): Promise<void> {
  subset.clearPicks();
  subset.run(`INSERT OR IGNORE INTO pick SELECT owner.target, contact FROM person
    CROSS JOIN record owner ON owner.id = account CROSS JOIN record ON record.id = contact WHERE owner.target NOT NULL`);
  const request = { object: 'Account', by: 'Id', fields: ['Id', 'PersonContactId'] };
  await fetchBy(target, request, subset.picked(), ([id, contact]) => {
    const source = subset.detailOf(id);
    if (source && contact) subset.setTarget(source, contact);
  });
}
