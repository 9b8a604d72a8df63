import { isEmptyId } from '../../model/ids.js';
import type { Step } from '../../model/plan.js';
import { withoutExactMark } from '../../source/typedCell.js';
import { type Destination, isKey, namesRecord, valueField } from '../columns/binding.js';
import { isNullWord, isText } from './suspects.js';

const EXCEL_TEXT = /^="((?:[^"]|"")*)"$/;
/** Spaces, soft hyphens, marks of width and direction, and byte-order marks. */
const INVISIBLE = /[\s\u00AD\u200B-\u200F\u202A-\u202E\u2060-\u2069]/;

const isInvisible = (text: string, at: number): boolean => {
  const code = text.charCodeAt(at);
  return (code <= 32 || code >= 160) && INVISIBLE.test(text[at]);
};

function withoutInvisibleEdges(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isInvisible(text, start)) start++;
  while (start < end && isInvisible(text, end - 1)) end--;
  return text.slice(start, end);
}

/** Nearly every cell is no word for nothing, and has at its edges no space, mark or formula's quote. */
function isOrdinary(cell: string): boolean {
  if (cell === '') return true;
  if (isNullWord(cell)) return false;
  const first = cell.charCodeAt(0);
  const last = cell.charCodeAt(cell.length - 1);
  return first > 32 && first < 160 && last > 34 && last < 160 && (first !== 48 || !isEmptyId(cell));
}

/** Reads the cell at `place`, and calls `clean` only where it may have something to do. */
export const cellReader = (place: number, clean: (raw: string) => string, step: Step): ((cells: string[]) => string) =>
  step.nullTokens?.length
    ? (cells) => clean(cells[place])
    : (cells) => (isOrdinary(cells[place]) ? cells[place] : clean(cells[place]));

type Cleaning = {
  isVerbatim: boolean;
  /** The cell is compared or parsed, so what cannot be seen around it is no part of it. */
  trims: boolean;
  meansBlank?: (text: string) => boolean;
};

/** Gives a cell without what the program that wrote the file put around it, or in place of a blank. */
export function cleaner(
  { nullTokens = [] }: Step,
  { isVerbatim, trims, meansBlank }: Cleaning,
): (raw: string) => string {
  const tokens = nullTokens.length > 0 ? new Set(nullTokens.map((token) => token.trim())) : undefined;
  return (raw) => {
    if (!tokens && isOrdinary(raw)) return raw;
    let cell = raw;
    if (!isVerbatim) {
      if (trims) cell = withoutInvisibleEdges(cell);
      const inner = cell[0] === '=' ? EXCEL_TEXT.exec(cell)?.[1].replaceAll('""', '"') : undefined;
      if (inner !== undefined) cell = trims ? withoutInvisibleEdges(inner) : inner;
    }
    return tokens?.has(withoutExactMark(cell.trim())) || meansBlank?.(cell.trim()) ? '' : cell;
  };
}

export function cleanerFor(destination: Destination, step: Step, isVerbatim: boolean): (raw: string) => string {
  const field = valueField(destination);
  // Nothing is lost where the word cannot be a value. A row without its key is another matter.
  const refusesWords = !isText(field) || field.type === 'email' || field.restrictedPicklist;
  const nullIsBlank = !isVerbatim && refusesWords && !destination.fromSteps && !isKey(destination, step);
  const isLookup = destination.field.type === 'reference';
  const meansBlank = (text: string): boolean =>
    (nullIsBlank && isNullWord(text) && !field.picklistValues.some(({ value }) => value === text)) ||
    (isLookup && isEmptyId(text));
  return cleaner(step, {
    isVerbatim,
    trims: refusesWords || namesRecord(destination, step) || field.externalId || field.unique,
    meansBlank: nullIsBlank || isLookup ? meansBlank : undefined,
  });
}
