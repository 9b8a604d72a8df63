import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import { assigneeOf, isAssignmentRuleOf } from '../saving/assignment.js';
import type { Rows } from '../saving/call.js';
import { parseCell, RowError } from '../saving/cells.js';
import { JSON_NULL, type Load } from '../saving/change.js';
import type { HeaderColumn } from '../saving/header.js';
import { isDecimal, type Field } from '../schema/schema.js';
import type { Request } from './route.js';

export type JsonRecord = { attributes?: Record<string, string | undefined>; [field: string]: unknown };
export type Saving = Pick<Load, 'table' | 'operation' | 'key' | 'files'>;

const TYPED = ['boolean', 'int', 'date', 'datetime', 'time'];

export const isRecord = (value: unknown): value is JsonRecord =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function writableTable({ database }: Org, name: string | undefined): Table {
  const table = database.find(name ?? '') ?? refuse('INVALID_TYPE', `sObject type '${name}' is not supported.`);
  return table.type.access ? refuse('INVALID_TYPE_FOR_OPERATION', `entity type ${table.name} cannot be saved`) : table;
}

/** Lays JSON records out as rows, with a column for each key that any of them has. */
export function rowsOf(org: Org, request: Request, saving: Saving, records: JsonRecord[]): Rows {
  const columns = new Map<string, HeaderColumn>();
  const rows = records.map((record) => {
    const cells = new Map<string, string>();
    for (const [name, given] of Object.entries(record)) {
      if (name === 'attributes') continue;
      const [column, value] = columnOf(org, saving.table, name, given);
      const heading = [column.field.name, column.via?.parent.name, column.via?.key.name].join();
      columns.set(heading, column);
      cells.set(heading, cellOf(org, column.via?.key ?? column.field, value));
    }
    return cells;
  });
  const load = {
    ...saving,
    columns: [...columns.values()],
    synchronous: true,
    assignee: assignee(org, request, saving.table),
    allowDuplicates:
      /allowSave\s*=\s*true/i.test(String(request.headers['sforce-duplicate-rule-header'])) &&
      Number(request.version) >= 52,
  };
  return { load, cells: rows.map((cells) => [...columns.keys()].map((heading) => cells.get(heading) ?? '')) };
}

function assignee(org: Org, { headers }: Request, table: Table): number | undefined {
  const asked = String(headers['sforce-auto-assign'] ?? 'true');
  if (/^false$/i.test(asked)) return undefined;
  if (/^true$/i.test(asked) || isAssignmentRuleOf(org, table, asked)) return assigneeOf(org, table);
  return refuse('INVALID_ASSIGNMENT_RULE', `Invalid assignment rule id: ${asked}`);
}

const noSuchColumn = (name: string, { name: object }: Table): never =>
  refuse('INVALID_FIELD', `No such column '${name}' on sobject of type ${object}`);

function columnOf({ database, settings }: Org, table: Table, name: string, given: unknown): [HeaderColumn, unknown] {
  const own = table.field(name);
  if (own) return [{ field: own }, given];
  const field = table.relationship(name) ?? noSuchColumn(name, table);
  if (!isRecord(given))
    refuse('INVALID_FIELD', `The value provided for foreign key reference ${name} is not a nested SObject`);
  const { attributes, ...keys } = given;
  const needsType = field.polymorphic || settings.quirks.everyParentNeedsType;
  const parent = database.find(attributes?.type ?? (needsType ? '' : field.referenceTo[0]));
  if (!parent || !field.referenceTo.includes(parent.name))
    refuse('INVALID_FIELD', `Missing or invalid type for foreign key reference ${name}`);
  const [keyName, ...others] = Object.keys(keys);
  if (!keyName || others.length > 0)
    refuse(
      'INVALID_FIELD',
      `Exactly one field must be provided in an external foreign key reference in entity: ${parent.name}`,
    );
  const key = parent.field(keyName) ?? noSuchColumn(keyName, parent);
  if (!key.idLookup)
    refuse(
      'INVALID_FIELD',
      `Field name provided, ${key.name} is not an External ID or indexed field for ${parent.name}`,
    );
  return [{ field, via: { parent, key } }, keys[keyName]];
}

function cellOf({ settings: { quirks } }: Org, field: Field, value: unknown): string {
  if (value === null || (value === '#N/A' && !quirks.restTakesNaAsText)) return JSON_NULL;
  if (value === '') return quirks.emptyTextClears ? JSON_NULL : '';
  const cell = typeof value === 'string' ? value : JSON.stringify(value);
  if (typeof value === 'object' || (quirks.badValueFailsRequest && isOfWrongType(field, cell, quirks))) {
    const found = `${typeof value === 'string' ? 'VALUE_STRING' : typeof value === 'object' ? 'START_OBJECT' : 'VALUE_NUMBER_INT'} value ${cell}`;
    refuse(
      'JSON_PARSER_ERROR',
      `Cannot deserialize instance of ${field.type} from ${found} or request may be missing a required field at [line:1, column:1]`,
    );
  }
  return cell;
}

function isOfWrongType(field: Field, cell: string, quirks: Org['settings']['quirks']): boolean {
  if (!TYPED.includes(field.type) && !isDecimal(field)) return false;
  if (field.type === 'boolean') return !/^(?:true|false)$/i.test(cell);
  const parsed = parseCell(field, cell, 0, quirks);
  return parsed instanceof RowError && parsed.text.startsWith('INVALID_FIELD:');
}
