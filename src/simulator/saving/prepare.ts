import type { Value } from '../data/column.js';
import { isId } from '../data/ids.js';
import { folded, rowOf } from '../data/table.js';
import type { Org } from '../org.js';
import type { Field } from '../schema/schema.js';
import { fieldError, parseCell, RowError } from './cells.js';
import { JSON_NULL, type Change, type Load } from './change.js';
import type { HeaderColumn } from './header.js';

const MOST_UPDATES_OF_ONE_ID = 12;
export const BAD_REFERENCE = new RowError('INVALID_CROSS_REFERENCE_KEY', 'invalid cross reference id');
export const DELETED = new RowError('ENTITY_IS_DELETED', 'entity is deleted');

/** Reads a chunk's rows against the org as it is before any of them is saved. */
export function prepareChunk(org: Org, load: Load, rows: string[][]): Change[] {
  const changes = rows.map((cells) => prepareRow(org, load, cells));
  if (load.operation !== 'insert') failRepeats(org, load, changes);
  return changes;
}

export function prepareRow(org: Org, load: Load, cells: string[]): Change {
  const event = load.operation === 'upsert' ? 'insert' : load.operation === 'hardDelete' ? 'delete' : load.operation;
  const values = new Array<Value | undefined>(load.table.fields.length);
  const change: Change = { event, row: -1, values, error: undefined };
  const error = readCells(org, load, cells, change) ?? findRecord(org, load, change) ?? checkWritable(load, change);
  change.error = error?.text;
  return change;
}

function readCells(org: Org, load: Load, cells: string[], { event, values }: Change): RowError | undefined {
  const { columns, synchronous } = load;
  const nothing = synchronous ? JSON_NULL : '#N/A';
  if (cells.length !== columns.length) {
    return new RowError('INVALID_FIELD', `Found ${cells.length} values for ${columns.length} columns`);
  }
  for (let at = 0; at < cells.length; at++) {
    const { field, via } = columns[at];
    const cell = cells[at];
    if (event === 'delete' && field.type !== 'id') continue;
    if (cell === '') {
      if (load.operation === 'insert' && !org.settings.quirks.blankTakesDefault && !synchronous && !field.required) {
        values[field.index] ??= null;
      }
      continue;
    }
    // Through a relationship column, #N/A clears nothing and reports nothing.
    if (cell === nothing && via) continue;
    const value = cell === nothing ? null : readCell(org, load, columns[at], cell, at);
    if (value instanceof RowError) return value;
    if (values[field.index] !== undefined) {
      return new RowError(
        'INVALID_FIELD',
        'Cannot specify both an external ID reference and a salesforce id',
        field.name,
      );
    }
    values[field.index] = value ?? (field.type === 'boolean' ? false : null);
  }
  return undefined;
}

function readCell(org: Org, load: Load, { field, via }: HeaderColumn, cell: string, at: number): Value | RowError {
  if (field.type === 'id') return readId(org, field, [load.table.name], cell);
  if (field.type === 'base64') return readFile(org, load, field, cell, at);
  if (field.type !== 'reference') return parseCell(field, cell, at, org.settings.quirks);
  if (!via) return readId(org, field, field.referenceTo, cell);
  const { parent, key } = via;
  if (key.type === 'id') return readId(org, field, [parent.name], cell);
  const value = parseCell(key, cell, at, org.settings.quirks);
  const rows = value instanceof RowError ? [] : parent.matching(key, value);
  if (rows.length === 1) return parent.handle(rows[0]);
  const where = `for field ${key.name} in entity ${parent.name}`;
  const finding = rows.length === 0 ? 'not found' : 'matches more than one record';
  return new RowError('INVALID_FIELD', `Foreign key external ID: ${cell.toLowerCase()} ${finding} ${where}`);
}

function readFile(
  { database, settings }: Org,
  { files }: Load,
  field: Field,
  cell: string,
  at: number,
): Value | RowError {
  if (files && cell.startsWith('#')) {
    const name = cell.slice(1);
    if (Object.hasOwn(files, name)) return database.files.keep(files[name]);
    return new RowError('INVALID_FIELD', `Unable to find file in the zip: ${name}`, field.name);
  }
  const parsed = parseCell(field, cell, at, settings.quirks);
  return parsed instanceof RowError ? parsed : database.files.keep(Buffer.from(cell, 'base64'));
}

function readId({ database, settings }: Org, field: Field, objects: string[], cell: string): Value | RowError {
  if (settings.quirks.emptyIdIsBlank && /^0{15}(?:AAA)?$/.test(cell)) return null;
  if (!isId(cell) || !objects.includes(database.tableOfId(cell)?.name ?? '')) {
    return fieldError('MALFORMED_ID', field, `id value of incorrect type: ${cell}`);
  }
  return database.handleOf(cell) ?? BAD_REFERENCE;
}

function findRecord({ database }: Org, { table, operation, key }: Load, change: Change): RowError | undefined {
  const named = change.values[0] as number | null | undefined;
  change.values[0] = undefined;
  if (key && key.type !== 'id') {
    const value = change.values[key.index] ?? null;
    if (value === null) return new RowError('MISSING_ARGUMENT', `${key.name} not specified`);
    const rows = table.matching(key, value);
    if (rows.length > 1) {
      const ids = rows.map((row) => database.idOf(table.handle(row))).join(', ');
      return fieldError('DUPLICATE_EXTERNAL_ID', key, `more than one record found for external id field: [${ids}]`);
    }
    change.row = rows[0] ?? -1;
  } else if (operation !== 'insert' && typeof named === 'number') {
    change.row = rowOf(named);
  }
  if (change.row >= 0) {
    if (operation === 'upsert') change.event = 'update';
    return undefined;
  }
  if (change.event !== 'insert') {
    return new RowError(
      'MISSING_ARGUMENT',
      `Id not specified in ${operation === 'update' ? 'an update' : 'a delete'} call`,
    );
  }
  if (typeof named !== 'number') return undefined;
  return new RowError('INVALID_FIELD_FOR_INSERT_UPDATE', 'cannot specify Id in an insert call', 'Id');
}

function checkWritable({ table, columns, key, seeding }: Load, { event, row, values }: Change): RowError | undefined {
  if (seeding) return undefined;
  for (const { field } of columns) {
    const value = values[field.index];
    if (value === undefined || (event === 'insert' ? field.createable : field.updateable)) continue;
    if (event === 'update' && (field === key || (field.masterDetail && value === table.get(row, field)))) continue;
    const advice = 'Please check the security settings of this field and verify that it is read/write for your profile';
    const message = `Unable to create/update fields: ${field.name}. ${advice} or permission set.`;
    return new RowError('INVALID_FIELD_FOR_INSERT_UPDATE', message, field.name);
  }
  return undefined;
}

function failRepeats(org: Org, { key }: Load, changes: Change[]): void {
  const byKey = key && key.type !== 'id';
  const identity = ({ row, values }: Change): Value => {
    if (!byKey) return row;
    const value = values[key.index] ?? null;
    return key.unique && !key.caseSensitive ? folded(value) : value;
  };
  const candidates = changes.filter(({ error, row }) => !error && (byKey || row >= 0));
  for (const [value, repeats] of Map.groupBy(candidates, identity)) {
    if (repeats.length === 1) continue;
    if (byKey && org.settings.quirks.repeatedKeysInChunkFail) {
      const { text } = new RowError('DUPLICATE_VALUE', `Duplicate external id specified: ${String(value)}`, key.name);
      for (const change of repeats) change.error = text;
    }
    const tooMany = `Maximum number of duplicate updates in one batch (${MOST_UPDATES_OF_ONE_ID} allowed).`;
    for (const change of repeats.slice(MOST_UPDATES_OF_ONE_ID)) {
      change.error ??= new RowError('DUPLICATE_VALUE', tooMany).text;
    }
  }
}
