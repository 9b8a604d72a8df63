import { plainDecimal } from '../../model/decimals.js';
import { looksLikeId, shortId } from '../../model/ids.js';
import type { Field } from '../../salesforce/describe.js';
import { CLEAR } from '../columns/binding.js';
import { isNumeric } from '../values/numbers.js';
import { isText } from '../values/suspects.js';

/** `sent` is a value as the Bulk API takes it, and `stored` one as a query gives it, where '' is null. */
export type SameValue = (sent: string, stored: string) => boolean;

/** Encrypted text may read as asterisks, and a file reads as a link to itself. */
export const isReadable = ({ type }: Field): boolean => type !== 'encryptedstring' && type !== 'base64';

/** Tells whether sending a value would leave `field` as it is. In doubt it would not. */
export function sameValueFor(field: Field): SameValue {
  if (!isReadable(field)) return (sent) => sent === '';
  const empty = field.type === 'boolean' ? 'false' : '';
  const spell = spellingOf(field);
  // The org rewrites text only as it saves it, so older text that it would rewrite is changed by any save.
  const spellStored = isText(field) && field.type !== 'multipicklist' ? (stored: string): string => stored : spell;
  return (sent, stored) => {
    if (sent === '') return true;
    if (sent === CLEAR) return stored === empty;
    if (sent === stored || (stored !== '' && spell(sent) === spellStored(stored))) return true;
    // The org may keep CRLF.
    return field.type === 'textarea' && stored !== '' && trimmed(sent) === stored;
  };
}

/** Gives one text for all spellings of a value, and leaves alone what it does not understand. */
function spellingOf(field: Field): (value: string) => string {
  if (isNumeric(field)) return plainDecimal;
  switch (field.type) {
    case 'id':
    case 'reference':
      return (value) => (looksLikeId(value) ? shortId(value) : value);
    case 'datetime':
      return toTheSecond;
    case 'time':
      return (value) => value.replace(/^(\d\d:\d\d:\d\d)(?:\.000)?Z?$/, '$1.000Z');
    case 'multipicklist':
      return (value) => [...new Set(value.split(';').map(trimmed))].sort().join(';');
    case 'email':
      // The org saves addresses in lower case.
      return (value) => trimmed(value).replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    case 'textarea':
      return (value) => trimmed(value).replaceAll('\r\n', '\n');
    default:
      return trimmed;
  }
}

/** The org drops these from the ends of text. It is not known to drop other spaces, such as the no-break one. */
const trimmed = (value: string): string =>
  value.trim() === value ? value : value.replace(/^[ \t\r\n]+|(?<![ \t\r\n])[ \t\r\n]+$/g, '');

/** The org keeps no fraction of a second. From a half on it is not known which way it goes. */
function toTheSecond(value: string): string {
  const moment = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:?\d\d)$/.test(value) ? new Date(value) : undefined;
  return moment && moment.getUTCMilliseconds() < 500 ? `${moment.toISOString().slice(0, 19)}Z` : value;
}

/** Gives the text by which a query takes two values of `field` for the same. */
export function searchKeyFor(field: Field): (value: string) => string {
  const spell = spellingOf(field);
  if (field.type === 'boolean') return (value) => value || 'false';
  const keepsCase = field.caseSensitive || field.type === 'id' || field.type === 'reference';
  const key = (value: string): string => spell(asStored(field, value));
  return keepsCase ? key : (value) => key(value).toLowerCase();
}

/** A value as a query must ask for it, once the org has saved it. */
export const asStored = (field: Field, value: string): string =>
  field.type === 'datetime' ? withoutFraction(value) : withStoredBreaks(field, value);

export const withoutFraction = (moment: string): string => moment.replace(/\.\d{3}/, '.000');

const LINE_BREAK = /[\r\n]/;

/** The org is said to keep line breaks only in text areas, and there as LF. */
export const withStoredBreaks = ({ type }: Field, value: string): string =>
  LINE_BREAK.test(value) ? value.replace(/\r\n?|\n/g, type === 'textarea' ? '\n' : ' ') : value;
