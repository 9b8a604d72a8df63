import type { Database } from '../data/database.js';
import type { Table } from '../data/table.js';
import { refuse } from '../refusal.js';
import type { Field } from '../schema/schema.js';

/** A CSV column: a field, or a lookup that is given by a key of its parent. */
export type HeaderColumn = { field: Field; via?: { parent: Table; key: Field } };

const invalid = (message: string): never => refuse('InvalidBatch', message);

export function readHeader(database: Database, table: Table, names: string[]): HeaderColumn[] {
  const seen = new Set<string>();
  return names.map((name) => {
    if (seen.has(name.toLowerCase())) invalid(`Duplicate field name : ${name}`);
    seen.add(name.toLowerCase());
    const field = table.field(name);
    return field ? { field, via: undefined } : relationshipColumn(database, table, name);
  });
}

function relationshipColumn(database: Database, table: Table, name: string): HeaderColumn {
  const unknown = (): never => invalid(`Field name not found : ${name}`);
  const [, type, relationship, keyName] = /^(?:(\w+):)?(\w+)\.(\w+)$/.exec(name) ?? unknown();
  const field = table.relationship(relationship) ?? unknown();
  const { polymorphic } = field;
  if (type && !polymorphic) invalid(`Relationship is not polymorphic, so it takes no object type : ${name}`);
  if (!type && polymorphic && field.name !== 'OwnerId') {
    invalid(`Relationship is polymorphic, so it needs an object type : ${name}`);
  }
  const parent = database.find(type ?? field.referenceTo.at(-1)) ?? unknown();
  if (!field.referenceTo.includes(parent.name)) unknown();
  const key = parent.field(keyName) ?? unknown();
  if (!key.idLookup) {
    invalid(`Field name provided, ${key.name} is not an External ID or indexed field for ${parent.name}`);
  }
  return { field, via: { parent, key } };
}
