import { NUMBER_TYPES } from '../model/decimals.js';

/**
 * A cell is a string, so that it is stored, hashed and compared like any other. Dates, booleans and whole numbers have a
 * text that can be read in only one way. Other numbers, and null, have not, so their cells are marked and hold both
 * the value and the text: MARK value UNIT unit SHOWN text.
 */
const [MARK, UNIT, SHOWN] = ['\x01', '\x02', '\x03'];

/** JSON's null. It clears a field, and reads as a blank. */
export const NULL_CELL = `${MARK}${UNIT}${SHOWN}`;

/** A workbook's failed lookup. The text #N/A would clear a field, also when a result file is loaded. */
export const FAILED_LOOKUP = '#N/A!';

/** `value` is a plain decimal, and `unit` is "%", a currency's sign or empty. */
export function numberCell(value: string, shown = value, unit = ''): string {
  if (shown !== value) return `${MARK}${value}${UNIT}${unit}${SHOWN}${shown}`;
  return value.includes('.') ? `${MARK}${value}${UNIT}${SHOWN}${value}` : value;
}

/** Text that looks like a marked cell is marked as text. */
export const textCell = (text: string): string => (isMarked(text) ? `${MARK}${UNIT}${SHOWN}${text}` : text);

const isMarked = (cell: string): boolean => cell[0] === MARK && cell.includes(UNIT) && cell.includes(SHOWN);

/** The text that a person sees. For text fields, keys, formulas, tables of values and messages. */
export const shownText = (cell: string): string => (isMarked(cell) ? cell.slice(cell.indexOf(SHOWN) + 1) : cell);

/** The plain decimal of a marked number: 0.15 for 15%. */
export const numberIn = (cell: string): string | undefined =>
  (isMarked(cell) && cell.slice(1, cell.indexOf(UNIT))) || undefined;

const unitOf = (cell: string): string => cell.slice(cell.indexOf(UNIT) + 1, cell.indexOf(SHOWN));

/** Ends a plain decimal whose point is a point, whatever the separator of its column's text. Nobody types it. */
export const EXACT = '\x04';

/** The text from which a field of `type` takes its value. */
export function textFor(type: string, cell: string): string {
  if (!isMarked(cell)) return cell;
  const value = numberIn(cell);
  if (value === undefined) return shownText(cell) || '#N/A';
  if (type === 'boolean') return value;
  if (!NUMBER_TYPES.has(type)) return shownText(cell);
  const unit = unitOf(cell);
  // The sign is checked against the org's currency.
  if (type === 'currency' && unit !== '' && unit !== '%') return `${unit} ${value}${EXACT}`;
  const number = type === 'percent' && unit === '%' ? hundredfold(value) : value;
  return number.includes('.') ? number + EXACT : number;
}

/** For a message. */
export const withoutExactMark = (text: string): string => text.replace(EXACT, '');

/** No digit, as some formats show zero, or a dash in place of the cents, which would be read as a minus. */
const MISLEADING = /^\D*$|\d[.,]?\s?[-−–]\s*$/;

/**
 * For a result file, which may be loaded in its turn: as shown, unless that would be read as another number.
 * `separator` is that of the column's text.
 */
export function keptText(cell: string, separator = '.'): string {
  const value = numberIn(cell);
  if (value === undefined) return textFor('string', cell);
  const [shown, unit] = [shownText(cell), unitOf(cell)];
  const whole = unit === '%' ? hundredfold(value) : value;
  const misleads = value.startsWith('-') ? !/[-(]/.test(shown) : MISLEADING.test(shown);
  if (separator === '.' && !misleads && digitsOf(shown) === digitsOf(whole)) return shown;
  const text = whole.replace('.', separator);
  return unit === '%' ? `${text}%` : `${unit} ${text}`.trim();
}

const digitsOf = (text: string): string =>
  text
    .replace(/[^\d.]/g, '')
    .replace(/\.0*$|(?<=\.\d*[1-9])0+$/, '')
    .replace(/^0+/, '');

/** Moves the point as text, since 0.07 * 100 is 7.000000000000001. */
function hundredfold(value: string): string {
  const [whole, fraction = ''] = value.split('.');
  const moved = (whole + fraction.slice(0, 2).padEnd(2, '0')).replace(/(?<=^-?)0+(?=\d)/, '');
  return fraction.length > 2 ? `${moved}.${fraction.slice(2)}` : moved;
}
