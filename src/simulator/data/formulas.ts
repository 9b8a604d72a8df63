import { SettingsError } from '../settings.js';
import type { Value } from './column.js';
import type { Database, Relationship } from './database.js';
import type { Table } from './table.js';

type Formulas = Record<string, (row: number) => Value>;

/** Teaches every table the fields that are worked out rather than stored. */
export function addFormulas(database: Database): void {
  for (const table of database.tables) {
    for (const [name, formula] of Object.entries(formulasOf(database, table))) {
      const field = table.field(name);
      if (field) table.formulas[field.index] = formula;
    }
    for (const { rollUp, index } of table.fields) {
      if (!rollUp) continue;
      const { child, field } = summarised(database, table, rollUp);
      table.formulas[index] = (row) => child.matching(field, table.handle(row)).length;
      field.locks = true;
    }
  }
}

function summarised(database: Database, parent: Table, rollUp: string): Relationship {
  const found = database.childrenOf(parent).find(({ child, field }) => `${child.name}.${field.name}` === rollUp);
  if (!found) throw new SettingsError(`${rollUp} is not a lookup to ${parent.name}, so it cannot be rolled up.`);
  return found;
}

function formulasOf(database: Database, table: Table): Formulas {
  const fullName = (row: number): string =>
    [table.read(row, 'FirstName'), table.read(row, 'LastName')].filter(Boolean).join(' ');
  const sizeOf = (name: string) => (row: number) => Buffer.byteLength(String(table.read(row, name) ?? ''), 'base64');
  const own: Record<string, Formulas> = {
    Contact: { Name: fullName },
    Lead: { Name: fullName },
    User: { Name: fullName },
    Case: { CaseNumber: (row) => String(row + 1000).padStart(8, '0') },
    Task: {
      AccountId: (row) => database.accountBehind(table.read(row, 'WhatId'), table.read(row, 'WhoId')),
      IsClosed: (row) => table.read(row, 'Status') === 'Completed',
    },
    Order: { StatusCode: (row) => table.read(row, 'Status') },
    Contract: { StatusCode: (row) => table.read(row, 'Status') },
    Attachment: { BodyLength: sizeOf('Body') },
    ContentVersion: { ContentSize: sizeOf('VersionData') },
  };
  return {
    Id: (row) => table.handle(row),
    IsDeleted: (row) => !table.isLive(row),
    CreatedById: () => database.user,
    LastModifiedById: () => database.user,
    SystemModstamp: (row) => table.read(row, 'LastModifiedDate'),
    ...own[table.name],
  };
}
