import type { Value } from '../data/column.js';
import type { Database } from '../data/database.js';
import { rowOf, type Table } from '../data/table.js';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import { isFilterable, type Field } from '../schema/schema.js';

/** A field of the queried object or of one of its ancestors. */
export type Path = {
  field: Field;
  /** The lookups that lead to the field, each as a path of its own. */
  hops: Path[];
  get: (row: number) => Value;
};

/** All that can be read through a lookup with several target objects. */
const POLYMORPHIC_FIELDS = /^(Id|Type|Name|FirstName|LastName|Email|Alias|Username|IsActive|UserRoleId)$/i;

function resolvePath(database: Database, table: Table, dotted: string): Path {
  const names = dotted.split('.');
  if (names.length > 1 && names[0].toLowerCase() === table.name.toLowerCase()) names.shift();
  const last = names.pop()!;
  const hops: Path[] = [];
  const step = (field: Field): Path => {
    if (!field.readable) noSuchColumn(field.name, table.name);
    const from = hops.at(-1)?.get;
    return {
      field,
      hops: [...hops],
      get: from ? (row) => readThrough(database, from(row), field) : (row) => table.get(row, field),
    };
  };

  let current = table;
  for (const name of names) {
    const lookup =
      current.relationship(name) ?? refuse('INVALID_FIELD', `Didn't understand relationship '${name}' in field path.`);
    hops.push(step(lookup));
    current = database.table(lookup.referenceTo.length > 1 ? 'User' : lookup.referenceTo[0]);
  }
  const via = hops.at(-1);
  if (!via || via.field.referenceTo.length === 1) return step(current.field(last) ?? noSuchColumn(last, current.name));
  if (!POLYMORPHIC_FIELDS.test(last)) noSuchColumn(last, 'Name');
  if (last.toLowerCase() !== 'type') return step(current.field(last)!);
  const typeOf = (handle: Value): Value =>
    typeof handle !== 'number'
      ? null
      : database.tableOf(handle).name === 'Group'
        ? 'Queue'
        : database.tableOf(handle).name;
  return { field: { ...current.field('LastName')!, name: 'Type' }, hops, get: (row) => typeOf(via.get(row)) };
}

/** The path as the user reads it. */
export function readablePath({ database, settings }: Org, table: Table, dotted: string): Path {
  const path = resolvePath(database, table, dotted);
  if (path.field.type !== 'encryptedstring' || settings.permissions.viewEncryptedData) return path;
  return { ...path, get: (row) => (path.get(row) as string | null)?.replace(/./gs, '*') ?? null };
}

export function filterablePath(database: Database, table: Table, dotted: string): Path {
  const path = resolvePath(database, table, dotted);
  if (isFilterable(path.field)) return path;
  return refuse('INVALID_FIELD', `field '${path.field.name}' can not be filtered in a query call`);
}

export const pathName = ({ field, hops }: Path): string =>
  [...hops.map((hop) => hop.field.relationshipName), field.name].join('.');

function readThrough(database: Database, handle: Value, field: Field): Value {
  if (typeof handle !== 'number') return null;
  const table = database.tableOf(handle);
  return table.fields[field.index] === field ? table.get(rowOf(handle), field) : table.read(rowOf(handle), field.name);
}

const noSuchColumn = (name: string, object: string): never =>
  refuse('INVALID_FIELD', `No such column '${name}' on entity '${object}'.`);
