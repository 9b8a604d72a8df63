import { SettingsError } from '../settings.js';
import type { Value } from './column.js';
import type { Database, Relationship } from './database.js';
import { sizeOfFile } from './files.js';
import type { Table } from './table.js';

type Formulas = Record<string, (row: number) => Value>;

/** Teaches every table the fields that are worked out rather than stored. */
export function addFormulas(database: Database): void {
  for (const table of database.tables) {
    for (const [name, formula] of Object.entries(formulasOf(database, table))) {
      const field = table.field(name);
      if (field) table.formulas[field.index] = formula;
    }
    for (const { rollUp, sums, index } of table.fields) {
      if (!rollUp) continue;
      const { child, field } = summarised(database, table, rollUp);
      if (sums && !child.field(sums)) throw new SettingsError(`${child.name} has no field ${sums}.`);
      table.formulas[index] = (row) =>
        child
          .matching(field, table.handle(row))
          .reduce((sum, at) => sum + (sums ? Number(child.read(at, sums)) : 1), 0);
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
  const sizeOf = (name: string) => (row: number) => sizeOfFile(table.read(row, name));
  const ofLatest = (name: string) => (row: number) => database.read(table.read(row, 'LatestPublishedVersionId'), name);
  const extension = (row: number): string | null =>
    /\.(\w+)$/.exec(String(table.read(row, 'PathOnClient')))?.[1].toLowerCase() ?? null;
  const stored = (row: number, name: string): Value => table.stored(row, table.field(name)!);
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
    ContentVersion: {
      ContentSize: sizeOf('VersionData'),
      ContentSizeLong: sizeOf('VersionData'),
      FileExtension: extension,
      FileType: (row) => extension(row)?.toUpperCase().replace('TXT', 'TEXT') ?? 'UNKNOWN',
      IsLatest: (row) =>
        database.read(table.read(row, 'ContentDocumentId'), 'LatestPublishedVersionId') === table.handle(row),
    },
    ContentDocument: Object.fromEntries(
      ['Title', 'ContentSize', 'FileExtension', 'FileType'].map((name) => [name, ofLatest(name)]),
    ),
  };
  return {
    Id: (row) => table.handle(row),
    IsDeleted: (row) => !table.isLive(row),
    // These are stored only where they differ from the usual, which spares a large load three columns.
    CreatedById: (row) => stored(row, 'CreatedById') ?? database.user,
    LastModifiedById: (row) => stored(row, 'LastModifiedById') ?? database.user,
    SystemModstamp: (row) => stored(row, 'SystemModstamp') ?? table.read(row, 'LastModifiedDate'),
    ...own[table.name],
  };
}
