import { NUMBER_TYPES } from '../../model/decimals.js';
import { isWellFormedId } from '../../model/ids.js';
import type { Field } from '../describe.js';
import { soqlText } from '../query.js';

/** How much of a request one list may fill, and how much of that a piece of SOQL takes. */
export type ListLimit = { most: number; sizeOf(soql: string): number };

/** The URI and the headers share 16,384 bytes, and a token can take two thousand. A quote is sent as %27. */
export const REST_LIMIT: ListLimit = {
  most: 13_000,
  sizeOf: (soql) => encodeURIComponent(soql).replaceAll("'", '%27').length,
};

export const BULK_LIMIT: ListLimit = { most: 99_000, sizeOf: (soql) => soql.length };

/** Far more than a field that can be filtered holds, and few enough for any list. */
const LONGEST_TEXT = 1000;
const MOST_REMEMBERED_VALUES = 250_000;

const UNQUOTED_SHAPES: Record<string, RegExp | undefined> = {
  ...Object.fromEntries([...NUMBER_TYPES].map((type) => [type, /^-?\d{1,40}(\.\d{1,40})?$/])),
  int: /^-?\d{1,10}$/,
  boolean: /^(true|false)$/,
  date: /^\d{4}-\d\d-\d\d$/,
  datetime: /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})?(Z|[+-]\d\d:?\d\d)$/,
};

/** A list would name a set of values in one order only, and is not known to take times of day. */
export const canBeListed = ({ type }: Field): boolean => type !== 'multipicklist' && type !== 'time';

/** Undefined for a value that the field cannot hold: it matches no record, and would make the org refuse its list. */
function literalOf(field: Field, keyPrefix: string, value: string): string | undefined {
  const shape = UNQUOTED_SHAPES[field.type];
  if (shape) return shape.test(value) ? value : undefined;
  if (field.type === 'id' || field.type === 'reference') {
    return isWellFormedId(value) && (field.type === 'reference' || value.startsWith(keyPrefix))
      ? `'${value}'`
      : undefined;
  }
  return value !== '' && value.length <= LONGEST_TEXT && value.isWellFormed() ? soqlText(value) : undefined;
}

/** Values as SOQL literals, without those that the org would take for one seen lately. */
export function* literalsOf(field: Field, keyPrefix: string, values: Iterable<string>): Generator<string> {
  const ignoresCase = !field.caseSensitive && field.type !== 'id' && field.type !== 'reference';
  const seen = new Set<string>();
  for (const value of values) {
    const key = ignoresCase ? value.toLowerCase() : value;
    if (seen.has(key)) continue;
    if (seen.size === MOST_REMEMBERED_VALUES) seen.clear();
    seen.add(key);
    const literal = literalOf(field, keyPrefix, value);
    if (literal !== undefined) yield literal;
  }
}

/** Cuts literals into lists that each fit the limit together with `emptyQuery`. */
export function* inLists(literals: Iterable<string>, emptyQuery: string, limit: ListLimit): Generator<string[]> {
  const room = limit.most - limit.sizeOf(emptyQuery);
  let list: string[] = [];
  let used = 0;
  for (const literal of literals) {
    const size = limit.sizeOf(`${literal},`);
    if (used + size > room && list.length > 0) {
      yield list;
      list = [];
      used = 0;
    }
    list.push(literal);
    used += size;
  }
  if (list.length > 0) yield list;
}
