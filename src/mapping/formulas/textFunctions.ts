import { longId, looksLikeId } from '../../model/ids.js';
import { LONGEST_CELL } from '../values/limits.js';
import { oneOf, signature, whole } from './signatures.js';
import { type Builder, Decimal, DECIMALS_KEPT, settled } from './term.js';

const SURROGATE = /[\uD800-\uDFFF]/;

export function numberText(number: Decimal): string {
  const text = number.toFixed();
  return text.length > DECIMALS_KEPT ? settled(number).toFixed() : text;
}

export function dateText(time: number): string {
  const date = new Date(time);
  const [month, day] = [date.getUTCMonth() + 1, date.getUTCDate()];
  return `${date.getUTCFullYear()}-${month < 10 ? '0' : ''}${month}-${day < 10 ? '0' : ''}${day}`;
}

// An emoji is one character, and is never cut in two.
const lengthOf = (text: string): number => (SURROGATE.test(text) ? [...text].length : text.length);
const slice = (text: string, start: number, end?: number): string =>
  SURROGATE.test(text) ? [...text].slice(start, end).join('') : text.slice(start, end);

const size = (number: Decimal): number => Math.max(whole(number), 0);

function find(wanted: string, text: string, start = 1): Decimal {
  const found = wanted === '' || start < 1 ? -1 : text.indexOf(wanted, slice(text, 0, start - 1).length);
  return new Decimal(found < 0 ? 0 : lengthOf(text.slice(0, found)) + 1);
}

function substitute(text: string, old: string, replacement: string): string | undefined {
  const parts = old === '' ? [text] : text.split(old);
  const length = text.length + (parts.length - 1) * (replacement.length - old.length);
  return length <= LONGEST_CELL ? parts.join(replacement) : undefined;
}

/** As in Salesforce, longer text is cut, and a blank stays blank. */
function padding(join: (text: string, pad: string) => string): Builder {
  const padded = (text: string, length: Decimal, pad = ' '): string | undefined => {
    const missing = size(length) - lengthOf(text);
    if (missing <= 0 || text === '' || pad === '') return slice(text, 0, size(length));
    if (missing > LONGEST_CELL) return undefined;
    return join(text, slice(pad.repeat(Math.ceil(missing / lengthOf(pad))), 0, missing));
  };
  return oneOf(signature(['text', 'number'], 'text', padded), signature(['text', 'number', 'text'], 'text', padded));
}

const changing = (change: (text: string) => string): Builder => oneOf(signature(['text'], 'text', change));
const testing = (test: (text: string, other: string) => boolean): Builder =>
  oneOf(signature(['text', 'text'], 'boolean', test));

export const TEXT: Record<string, Builder> = {
  BEGINS: testing((text, start) => text.startsWith(start)),
  BR: oneOf(signature([], 'text', () => '\n')),
  CASESAFEID: changing((id) => (id.length === 15 && looksLikeId(id) ? longId(id) : id)),
  CONTAINS: testing((text, part) => text.includes(part)),
  FIND: oneOf(
    signature(['text', 'text'], 'number', find),
    signature(['text', 'text', 'number'], 'number', (wanted, text, start) => find(wanted, text, whole(start))),
  ),
  INCLUDES: testing((values, value) => values.split(';').some((each) => each.trim() === value)),
  INITCAP: changing((text) =>
    text.toLowerCase().replace(/(?<![\p{L}\p{M}\p{N}])\p{L}/gu, (first) => first.toUpperCase()),
  ),
  ISPICKVAL: testing((text, value) => text === value),
  LEFT: oneOf(signature(['text', 'number'], 'text', (text, count) => slice(text, 0, size(count)))),
  LEN: oneOf(signature(['text'], 'number', (text) => new Decimal(lengthOf(text)))),
  LOWER: changing((text) => text.toLowerCase()),
  LPAD: padding((text, pad) => pad + text),
  MID: oneOf(
    signature(['text', 'number', 'number'], 'text', (text, start, count) => {
      const first = Math.max(whole(start) - 1, 0);
      return slice(text, first, first + size(count));
    }),
  ),
  REVERSE: changing((text) => [...text].reverse().join('')),
  RIGHT: oneOf(
    signature(['text', 'number'], 'text', (text, count) => (size(count) > 0 ? slice(text, -size(count)) : '')),
  ),
  RPAD: padding((text, pad) => text + pad),
  SUBSTITUTE: oneOf(signature(['text', 'text', 'text'], 'text', substitute)),
  TEXT: (call) =>
    oneOf(
      signature(['number'], 'text', (number) => (call.scope.writtenNumber = numberText(number))),
      signature(['text'], 'text', (text) => text),
      signature(['date'], 'text', dateText),
      signature(['datetime'], 'text', (time) => `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')}Z`),
    )(call),
  TRIM: changing((text) => text.trim()),
  UPPER: changing((text) => text.toUpperCase()),
};
