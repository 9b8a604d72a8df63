import type { Value } from '../data/column.js';
import type { Field } from '../schema/schema.js';
import type { Settings } from '../settings.js';
import { joinChoices, picklistValue, storedText, valueOf } from './storedText.js';

/** Why a row fails. It is returned, not thrown, since a load may have millions. */
export class RowError {
  public readonly text: string;

  public constructor(code: string, message: string, field?: string) {
    this.text = `${code}:${message}:${field ? `${field} ` : ''}--`;
  }
}

export const ROLLED_BACK = new RowError(
  'ALL_OR_NONE_OPERATION_ROLLED_BACK',
  'Record rolled back because not all records were valid and the request was using AllOrNone header',
);

/** An error's text as the APIs that answer at once give it. */
export function errorParts(text: string): { statusCode: string; message: string; fields: string[] } {
  const [, statusCode = 'UNKNOWN_EXCEPTION', message = text, fields = ''] = /^(\w+):(.*):([\w ]*)--$/s.exec(text) ?? [];
  return { statusCode, message, fields: fields.split(' ').filter(Boolean) };
}

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$/;
const DATE = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])$/;
const CLOCK = /(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?/.source;
const DATETIME = new RegExp(`^.{10}T${CLOCK}(?:Z|[+-]\\d\\d:?\\d\\d)$`);
const TIME = new RegExp(`^${CLOCK}Z?$`);
const EMAIL = /^[^\s@,;<>]+@[^\s@,;<>.]+(?:\.[^\s@,;<>.]+)+$/;

/** The value of a cell that is not blank, for any field but a lookup. */
export function parseCell(field: Field, cell: string, column: number, quirks: Settings['quirks']): Value | RowError {
  switch (field.type) {
    case 'boolean':
      if (/^(?:true|false)$/i.test(cell)) return cell.length === 4;
      return quirks.digitBooleans && /^[01]$/.test(cell) ? cell === '1' : wrongType(field, cell, column, 'boolean');
    case 'int':
      return /^[+-]?\d+$/.test(cell) && Math.abs(+cell) < 2 ** 31 ? +cell : wrongType(field, cell, column, 'int');
    case 'double':
    case 'currency':
    case 'percent':
      if (!NUMBER.test(cell)) return wrongType(field, cell, column, 'double');
      if (Math.abs(+cell) < 10 ** (field.precision - field.scale)) return +cell;
      return fieldError('NUMBER_OUTSIDE_VALID_RANGE', field, `value outside of valid range on numeric field: ${cell}`);
    case 'date':
      return isDate(cell) ? (outOfRange(field, cell) ?? cell) : wrongType(field, cell, column, 'date');
    case 'datetime': {
      const ms = DATETIME.test(cell) && isDate(cell.slice(0, 10)) ? Date.parse(cell) : NaN;
      if (Number.isNaN(ms)) return wrongType(field, cell, column, 'dateTime');
      return outOfRange(field, cell) ?? (quirks.roundDatetimes ? Math.round : Math.floor)(ms / 1000) * 1000;
    }
    case 'time':
      if (!TIME.test(cell)) return wrongType(field, cell, column, 'time');
      return `${cell.slice(0, 8)}.${cell.slice(9, 12) || '000'}Z`;
    case 'base64':
      if (/^[\w+/]*={0,2}$/.test(cell)) return cell;
      return wrongType(field, cell, column, 'base64Binary');
    default:
      return parseText(field, storedText(field, cell, quirks), quirks);
  }
}

function parseText(field: Field, text: string, quirks: Settings['quirks']): Value | RowError {
  if (text === '') return null;
  if (text.length > field.length) {
    return fieldError('STRING_TOO_LONG', field, `data value too large: ${text} (max length=${field.length})`);
  }
  if (field.type === 'email' && !EMAIL.test(text)) {
    return fieldError('INVALID_EMAIL_ADDRESS', field, `invalid email address: ${text}`);
  }
  if (field.type !== 'picklist' && field.type !== 'multipicklist') return text;
  if (field.picklist?.some((entry) => valueOf(entry) === text)) return text;
  const chosen = field.type === 'multipicklist' ? text.split(';') : [text];
  const values = chosen.map((choice) => picklistValue(field, choice.trim()));
  if (!values.includes(undefined)) return joinChoices(field, values as string[], quirks);
  const bad = chosen[values.indexOf(undefined)];
  return fieldError(
    'INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST',
    field,
    `bad value for restricted picklist field: ${bad}`,
  );
}

function isDate(text: string): boolean {
  if (!DATE.test(text)) return false;
  const day = +text.slice(8);
  return day <= 28 || new Date(text).getUTCDate() === day;
}

const outOfRange = (field: Field, date: string): RowError | undefined =>
  date < '1700' || date >= '4001' ? fieldError('FIELD_INTEGRITY_EXCEPTION', field, `invalid date: ${date}`) : undefined;

export const fieldError = (code: string, field: Field, message: string): RowError =>
  new RowError(code, `${field.label}: ${message}`, field.name);

export const duplicateValue = (field: Field, otherId: string): RowError =>
  new RowError(
    'DUPLICATE_VALUE',
    `duplicate value found: ${field.name} duplicates value on record with id: ${otherId.slice(0, 15)}`,
  );

const wrongType = (field: Field, cell: string, column: number, type: string): RowError =>
  new RowError(
    'INVALID_FIELD',
    `Failed to deserialize field at col ${column}. Due to, '${cell}' is not a valid value for the type xsd:${type}`,
    field.name,
  );
