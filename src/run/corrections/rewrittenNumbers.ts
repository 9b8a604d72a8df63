import { ANY_NUMBER, isNumeric, readNumber } from '../../mapping/values/numbers.js';
import { DECIMAL_SEPARATORS } from '../../model/choices.js';
import type { Field } from '../../salesforce/describe.js';

const EXPONENT = /^-?(\d(?:[.,]\d+)?)e[+-]\d+$/i;
/** No plus, and no zeros that say nothing. */
const BARE = /^-?(?:0|[1-9]\d*)(?:[.,]\d*[1-9])?$/;
const KEPT_DIGITS = 15;
/** Excel's General format shows, and saves, this many characters. */
const SHOWN_CHARACTERS = 11;

/** Whether a spreadsheet that took `before` for a number might save it as `after`. */
export function isRewrittenNumber(before: string, after: string, field?: Field, separator?: '.' | ','): boolean {
  const [old, now] = [readNumber(before, ANY_NUMBER), readNumber(after, ANY_NUMBER)];
  if (!old || !now || old.unit !== now.unit) return false;
  const isAmount = field !== undefined && isNumeric(field);
  const values = (isAmount && separator ? [old.readings[DECIMAL_SEPARATORS.indexOf(separator)]] : old.readings).filter(
    (value) => value !== undefined,
  );
  // Money and percentages are saved in the spreadsheet's own format.
  if (old.unit !== '') return values.some((value) => value === now.readings[old.readings.indexOf(value)]);

  const mantissa = EXPONENT.exec(after)?.[1];
  const value = after.replace(',', '.');
  if (mantissa) {
    const digits = Math.min(Math.max(mantissa.length - 1, 3), KEPT_DIGITS);
    return values.some((each) => isRounded(Number(each), Number(value), digits));
  }
  // Digits in place of an exponent are what such a row was asked for, and no spreadsheet closes up a phone number.
  if (!BARE.test(after) || (!isAmount && /e\+|\s/i.test(before))) return false;
  // It may have taken the thousands separator for its decimal one.
  if (values.length > 0 && /^\d+[.,]\d+$/.test(before) && before.replace(/[.,]?0+$/, '') === after) return true;
  return values.some((each) => each === value || isShortened(each, value));
}

/** Whether a workbook's number is what `before` means with either separator, as 1500 is of 1.500. */
export function isReadingOf(before: string, shown: string, value: string): boolean {
  const old = /^[^+]*\d[.,]\d/.test(before) ? readNumber(before, ANY_NUMBER) : undefined;
  return old?.unit === readNumber(shown, ANY_NUMBER)?.unit && old?.readings.includes(value) === true;
}

/**
 * 52.520008 as 52520008 or 52.520.008, from a spreadsheet in whose language the decimal mark separates thousands. It is
 * "perhaps" for 1.500 as 1500, which a person may have meant from the start.
 */
export function hasLostDecimalMark(before: string, after: string): boolean | 'perhaps' {
  const [, whole, mark, fraction] = /^(-?\d+)([.,])(\d{3,})$/.exec(before) ?? [];
  if (!mark) return false;
  const bare = `${BigInt(whole + fraction)}`;
  const grouped = bare.replace(/(?<=\d)(?=(?:\d{3})+$)/g, mark);
  if (after !== bare && after !== grouped) return false;
  return before === grouped ? 'perhaps' : true;
}

const isRounded = (exact: number, shown: number, digits: number): boolean =>
  Math.abs(exact - shown) <= 0.500001 * 10 ** (Math.floor(Math.log10(Math.abs(exact))) - digits + 1);

function isShortened(exact: string, shown: string): boolean {
  const whole = exact.replace('-', '').split('.')[0].length;
  if (whole > KEPT_DIGITS) {
    const cut = exact.slice(0, KEPT_DIGITS + Number(exact.startsWith('-')));
    const zeros = '0'.repeat(whole - KEPT_DIGITS);
    return [0n, exact.startsWith('-') ? -1n : 1n].some((carry) => `${BigInt(cut) + carry}${zeros}` === shown);
  }
  const [number, places] = [Number(exact), Math.max(SHOWN_CHARACTERS - whole - 1, 0)];
  const asShown = [number.toFixed(places), number.toFixed(Math.max(places - 1, 0)), number.toPrecision(KEPT_DIGITS)];
  const cut = exact.slice(0, KEPT_DIGITS + 1);
  return (
    exact.includes('.') && exact.length > SHOWN_CHARACTERS && [...asShown, cut].map(Number).includes(Number(shown))
  );
}
