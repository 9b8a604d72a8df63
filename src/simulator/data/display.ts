import { isDecimal, type Field } from '../schema/schema.js';
import type { Value } from './column.js';
import type { Database } from './database.js';
import type { Table } from './table.js';

export const isoDate = (ms: number): string => new Date(ms).toISOString();
export const restDate = (ms: number): string => isoDate(ms).replace('Z', '+0000');
export const holdsId = ({ type }: Field): boolean => type === 'id' || type === 'reference';

export function asJson(database: Database, field: Field, value: Value): Value {
  if (field.type === 'base64' && value !== null) return database.files.read(value).toString('base64');
  if (typeof value !== 'number') return value;
  return holdsId(field) ? database.idOf(value) : field.type === 'datetime' ? restDate(value) : value;
}

export function asCsv(database: Database, field: Field, value: Value): string {
  if (typeof value !== 'number') return String(value ?? '');
  if (holdsId(field)) return database.idOf(value);
  return field.type === 'datetime' ? isoDate(value) : isDecimal(field) ? javaDouble(value) : String(value);
}

export const recordAsJson = (database: Database, table: Table, row: number): Record<string, Value> =>
  Object.fromEntries(table.fields.map((field) => [field.name, asJson(database, field, table.get(row, field))]));

/** As Java prints it: always with a fraction, and with an exponent from ten million up. */
function javaDouble(value: number): string {
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-3 && size < 1e7)) return Number.isInteger(value) ? `${value}.0` : String(value);
  const [digits, exponent] = value.toExponential().split('e');
  return `${digits.includes('.') ? digits : `${digits}.0`}E${Number(exponent)}`;
}
