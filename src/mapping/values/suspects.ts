import type { Step } from '../../model/plan.js';
import type { Field } from '../../salesforce/describe.js';
import { type Binding, namesRecord, valueField } from '../columns/binding.js';
import { BadCell } from './badCell.js';
import { isGarbled } from './garbled.js';
import { isNumeric } from './numbers.js';
import { messages } from './valueMessages.js';

/** A cell that the org would take, but that is probably not what its writer meant. It is cleared by more knowledge. */
export class SuspectCell extends BadCell {
  public constructor(
    public readonly kind: 'nullWord' | 'shortened' | 'errorCode' | 'garbled' | 'uncheckedCurrency',
    tokens: string[] = [],
  ) {
    super('SUSPECT_VALUE', messages.getMessage(`suspect.${kind}`, tokens));
  }
}

/** What Excel leaves of a long number: 1.23457E+13. Python and R write a small e, and LibreOffice E+016. */
const SHORTENED_NUMBER = /^-?\d(?:[.,]\d+)?E\+0?\d\d$/i;
const PLUS = 43;
const COLON = 58;
const NULL_WORDS = ['NULL', 'null', '\\N', 'NaN'];
const NOT_TEXT = ['id', 'reference', 'boolean', 'date', 'datetime', 'time'];

/** How databases and pandas write nothing. Null and Nan are names. */
export const isNullWord = (text: string): boolean => text.length <= 4 && NULL_WORDS.includes(text);

export const isText = (field: Field): boolean => !isNumeric(field) && !NOT_TEXT.includes(field.type);

/** For cells, which are mostly short, a loop is twice as fast as a pattern. */
function isAscii(text: string): boolean {
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 127) return false;
  return true;
}

const mayEndInExponent = (text: string): boolean =>
  text.length > 4 && (text.charCodeAt(text.length - 3) === PLUS || text.charCodeAt(text.length - 4) === PLUS);

/** What LibreOffice shows for most failed formulas. Unlike #REF!, it may well be someone's text. */
const isErrorCode = (text: string): boolean =>
  text.length === 7 && text.charCodeAt(3) === COLON && /^Err:5\d\d$/.test(text);

/** False for text that no rule could object to, as is nearly all. */
export const mayBeSuspect = (text: string, isKnownAscii = false): boolean =>
  isNullWord(text) || mayEndInExponent(text) || isErrorCode(text) || !(isKnownAscii || isAscii(text));

export function suspicionOfText(): (text: string) => SuspectCell | undefined {
  const nullWords = NULL_WORDS.map((word) => new SuspectCell('nullWord', [word === '\\N' ? "'\\N'" : word]));
  const [shortened, errorCode, garbled] = (['shortened', 'errorCode', 'garbled'] as const).map(
    (kind) => new SuspectCell(kind),
  );
  return (text) => {
    if (isNullWord(text)) return nullWords[NULL_WORDS.indexOf(text)];
    if (mayEndInExponent(text) && SHORTENED_NUMBER.test(text)) return shortened;
    if (isErrorCode(text)) return errorCode;
    return isGarbled(text) ? garbled : undefined;
  };
}

/** Judges a column's trimmed cells. Undefined where none can be suspect. */
export function suspicionOf(binding: Binding, step: Step): ((text: string) => SuspectCell | undefined) | undefined {
  const field = valueField(binding);
  if (binding.isVerbatim || !(isText(field) || namesRecord(binding, step))) return undefined;
  const judge = suspicionOfText();
  if (field.picklistValues.length === 0) return judge;
  const listed = new Set(field.picklistValues.flatMap(({ value, label }) => [value, label]));
  return (text) => (listed.has(text) ? undefined : judge(text));
}
