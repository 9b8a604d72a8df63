import type { Binding } from '../../mapping/columns/binding.js';
import { asStored } from '../../mapping/comparing/sameValue.js';
import { matchKeyFor, mayMindCase } from '../../mapping/matchKey.js';
import { unlessRefused } from '../../model/errors.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../../salesforce/describe.js';
import { fetchRecords } from '../../salesforce/query/fetchRecords.js';
import { query, soqlText } from '../../salesforce/query.js';

/** Gives the Ids of the records that a value names. */
export type Matches = (value: string) => string[];

type Lookup = NonNullable<Binding['lookup']>;

/** Asks the org which records `values` name, for the lookup `field` of `child`. */
export async function findInOrg(
  org: ConnectedOrg,
  child: ObjectDescribe,
  field: Field,
  lookup: Lookup,
  values: Set<string>,
): Promise<Matches> {
  const { object, by } = lookup;
  if (object.name === 'RecordType') return findRecordTypes(org, child, lookup);

  // As in a query, case counts only where the field says so.
  const keyOf = matchKeyFor(by, !by.caseSensitive);
  const wanted = new Map<string, string>();
  for (const value of values) {
    wanted.set(keyOf(value), value);
    const stored = asStored(by, value);
    if (stored !== value) wanted.set(keyOf(stored), stored);
  }
  // A space-separated string for each key, as there may be millions and nearly all have one Id.
  const found = new Map<string, string>();
  const exact = new Map<string, string>();
  const add = (ids: Map<string, string>, key: string, id: string): unknown =>
    ids.set(key, ids.has(key) ? `${ids.get(key)} ${id}` : id);
  const where = object.name === 'Group' && field.name === 'OwnerId' ? "Type = 'Queue'" : undefined;
  const request = {
    object: object.name,
    by,
    fields: [by.name, 'Id'],
    where,
    count: wanted.size,
    values: () => wanted.values(),
  };
  await fetchRecords(org, request, ([value, id]) => {
    if (!wanted.has(keyOf(value))) return;
    add(found, keyOf(value), id);
    if (mayMindCase(by)) add(exact, value, id);
  });
  const spelled = (value: string): string | undefined => exact.get(value) ?? found.get(keyOf(value));
  const idsOf = (value: string): string | undefined => spelled(value) ?? spelled(asStored(by, value));
  const unmatched = lookup.orQueue ? [...values].filter((value) => !idsOf(value)) : [];
  const queues = unmatched.length > 0 ? await findQueues(org, child, field, unmatched) : undefined;
  return (value) => idsOf(value)?.split(' ') ?? queues?.(value) ?? [];
}

/** Undefined for a user who may not see queues. */
async function findQueues(
  org: ConnectedOrg,
  child: ObjectDescribe,
  field: Field,
  names: string[],
): Promise<Matches | undefined> {
  const object = await org.schema.find('Group');
  const by = object && fieldNamed(object, 'Name');
  return by && unlessRefused(findInOrg(org, child, field, { object, by }, new Set(names)));
}

/** Several objects may have a record type of one name, and so may a package: "namespace.Name" picks that one. */
async function findRecordTypes(
  { client }: ConnectedOrg,
  child: ObjectDescribe,
  { object, by }: Lookup,
): Promise<Matches> {
  const fields = ['Id', by.name, ...(fieldNamed(object, 'NamespacePrefix') ? ['NamespacePrefix'] : [])];
  const types = await query<Record<string, string | null>>(
    client,
    `SELECT ${fields.join(', ')} FROM RecordType WHERE SobjectType = ${soqlText(child.name)}`,
  );
  const byName = Map.groupBy(types, (type) => type[by.name]?.toLowerCase());
  const byFullName = Map.groupBy(types, (type) =>
    [type.NamespacePrefix, type[by.name]].filter(Boolean).join('.').toLowerCase(),
  );
  return (value) => {
    const name = value.trim().toLowerCase();
    return (byFullName.get(name) ?? byName.get(name) ?? []).map((type) => type.Id as string);
  };
}
