import { parseBoolean } from '../../mapping/values/booleans.js';
import type { ColumnFormat } from '../../mapping/values/formats.js';
import { readNumber } from '../../mapping/values/numbers.js';
import { DATE_FORMATS } from '../../model/choices.js';
import type { Field } from '../../salesforce/describe.js';
import { isMadeWholeDate, rewritingOrders } from './rewrittenDates.js';
import { hasLostDecimalMark, isReadingOf, isRewrittenNumber } from './rewrittenNumbers.js';

const LONGEST_CELL = 32_767;
/** No number or date is longer. */
const LONGEST_VALUE = 60;
/** Those that a spreadsheet takes for a boolean, as it does not "yes". */
const BOOLEAN_WORD = /^(?:true|false|wahr|falsch|vrai|faux|waar|onwaar|verdadero|verdadeiro|vero|falso)$/i;

/** What the run knows of a column. */
export type ColumnFacts = ColumnFormat & { field?: Field };

/** A cell that differs in a corrected file. `typed` is its value, if that file is a workbook. */
export type Change = { line: number; before: string; after: string; typed?: string; facts: ColumnFacts };

/**
 * The changes that a spreadsheet makes by itself, on opening and saving a file. It writes all dates in one order, which
 * is `order` if the user has named it, and else the one that explains most of them.
 */
export function rewritesAmong<T extends Change>(changes: T[], order?: ColumnFormat['dateFormat']): T[] {
  const explained = changes.map(ordersOf);
  const votes = DATE_FORMATS.map((each) => explained.filter((orders) => orders.includes(each)).length);
  const likely = order ? [order] : DATE_FORMATS.filter((_, place) => votes[place] === Math.max(...votes));
  const isRewrite = explained.map((orders) => orders.some((each) => likely.includes(each)));

  // A doubtful loss is the person's own where it is all that they did to mend the row, and nothing shows such a spreadsheet.
  const losses = changes.map(lossOf);
  const mendedLines = new Set(changes.flatMap(({ line }, place) => (isRewrite[place] || losses[place] ? [] : line)));
  const losesMarks = losses.some((loss, place) => loss === true || (loss && mendedLines.has(changes[place].line)));
  return changes.filter((_, place) => isRewrite[place] || (losesMarks && losses[place]));
}

const lossOf = ({ before, after, facts: { field } }: Change): ReturnType<typeof hasLostDecimalMark> =>
  !isMended(field, before.trim(), after.trim()) && hasLostDecimalMark(before.trim(), after.trim());

/** None for a real correction, and all for a rewrite in which the order of a date plays no part. */
function ordersOf({ before, after, typed, facts }: Change): ReadonlyArray<(typeof DATE_FORMATS)[number]> {
  const { field, dateFormat, decimalSeparator } = facts;
  const [old, now] = [before.trim(), after.trim()];
  if (isMended(field, old, now)) return [];
  if (isRewrittenText(before, after) || isRewrittenBoolean(old, now)) return DATE_FORMATS;
  if (old === now || old.length > LONGEST_VALUE || now.length > LONGEST_VALUE) return [];
  if (isRewrittenNumber(old, now, field, decimalSeparator)) return DATE_FORMATS;
  // A date field needs what was added.
  if (!field?.type.startsWith('date') && isMadeWholeDate(old, now)) return DATE_FORMATS;
  if (typed === undefined) return rewritingOrders(old, now, dateFormat);
  // A workbook holds what the spreadsheet took the text for, by its own language and not by the run's formats.
  return isReadingOf(old, now, typed) ? DATE_FORMATS : rewritingOrders(old, now);
}

/** The field cannot take the first value even now, so a change that mends this is meant. */
const isMended = (field: Field | undefined, old: string, now: string): boolean =>
  field !== undefined && isRefused(field, old) && !isRefused(field, now) && !/e\+/i.test(now);

const isRefused = (field: Field, text: string): boolean =>
  (field.type === 'int' && readNumber(text, field)?.readings.some((each) => each?.includes('.')) === true) ||
  (field.type === 'string' && text.length > field.length) ||
  (field.type === 'picklist' &&
    field.restrictedPicklist &&
    !field.picklistValues.some(({ value }) => value.toLowerCase() === text.toLowerCase()));

/** As a workbook's TRUE, or the same in the spreadsheet's language. */
const isRewrittenBoolean = (old: string, now: string): boolean =>
  BOOLEAN_WORD.test(old) && /^[A-Z]{4,}$/.test(now) && parseBoolean(old) === parseBoolean(now);

/** Other line breaks, a cut at the longest cell, or question marks for the letters that a code page lacks. */
function isRewrittenText(before: string, after: string): boolean {
  const [old, now] = [before, after].map((text) => text.replace(/\r\n?/g, '\n'));
  if (old === now || (now.length === LONGEST_CELL && old.startsWith(now))) return true;
  if (old.length !== now.length || !now.includes('?')) return false;
  return old.split('').every((unit, at) => unit === now[at] || (now[at] === '?' && unit > '\x7f'));
}
