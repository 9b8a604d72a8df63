import { DECIMAL_SEPARATORS } from '../../model/choices.js';
import { plainDecimal, NUMBER_TYPES } from '../../model/decimals.js';
import type { Step } from '../../model/plan.js';
import type { Field } from '../../salesforce/describe.js';
import { EXACT } from '../../source/typedCell.js';
import { type Converter, wrongType } from './badCell.js';
import { isCurrencySign } from './currencies.js';
import { meaningOf, type Readings } from './readings.js';

/** Already as the API takes it, but for zeros at the end. */
export const PLAIN_NUMBER = /^(?:0|-?[1-9]\d*|-?0(?=\.0*[1-9]))(?:\.\d+)?$/;
/** A typed or computed number, which says nothing of how its column's text is written. */
export const isExact = (text: string): boolean =>
  text.endsWith(EXACT) && PLAIN_NUMBER.test(text.slice(0, -EXACT.length));
const LARGEST_EXPONENT = 400;
const DASH = /[-−–—]/;

const DECORATED = /^(?<before>\D*?)(?<digits>[.,]?\d(?:[\d.,'’\s]*\d)?[.,]?)(?:e(?<exponent>[+-]?\d+))?(?<after>\D*)$/i;
/** Groups of three, or India's lakhs and crores. */
const grouped = (mark: string): string => `[1-9]\\d{0,2}(?:${mark}\\d{3})+|[1-9]\\d?(?:${mark}\\d{2})+${mark}\\d{3}`;
const SHAPES = DECIMAL_SEPARATORS.map((point) => {
  const wholes = [point === '.' ? ',' : '\\.', '\\s', "['’]"].map(grouped).join('|');
  return new RegExp(`^(\\d*|${wholes})(?:[${point}](\\d*))?$`);
});

/** For reading a number that goes to no field in particular. */
export const ANY_NUMBER = { type: 'double' } as Field;

export const isNumeric = (field: Field): boolean => NUMBER_TYPES.has(field.type);
export const isWhole = (field: Field): boolean => field.type === 'int' || field.type === 'long';

/** `readings` are plain decimals, in the order of DECIMAL_SEPARATORS. `unit` is a currency, "%" or empty. */
export function readNumber(text: string, field: Field): { readings: Readings; unit: string } | undefined {
  const hasPoint = text.endsWith(EXACT);
  const parts = DECORATED.exec(toAscii(hasPoint ? text.slice(0, -EXACT.length) : text))?.groups;
  if (!parts) return accountingZero(text);
  const marks = readMarks(parts.before, parts.after);
  const exponent = Number(parts.exponent ?? 0);
  if (!marks || Math.abs(exponent) > LARGEST_EXPONENT) return undefined;

  let readings = SHAPES.map((shape) => {
    const [, whole, fraction = ''] = shape.exec(parts.digits) ?? [];
    if (whole === undefined || (parts.exponent && /\D/.test(whole))) return undefined;
    const number = `${whole.replace(/\D/g, '') || '0'}.${fraction || '0'}e${exponent}`;
    return plainDecimal(marks.negative ? `-${number}` : number);
  });
  if (hasPoint) readings.fill(readings[0]);
  // 1,200 employees has one reading.
  if (isWhole(field) && readings.some((reading) => reading?.includes('.') === false)) {
    readings = readings.map((reading) => (reading?.includes('.') ? undefined : reading));
  }
  return { readings, unit: marks.unit };
}

/** The accounting format shows zero as a currency's sign and a dash. */
function accountingZero(text: string): ReturnType<typeof readNumber> {
  const unit = text.replace(DASH, '').trim();
  return unit !== text && isCurrencySign(unit) ? { readings: DECIMAL_SEPARATORS.map(() => '0'), unit } : undefined;
}

/**
 * The readings of a number such as 48.858, without the one that is too large for the field. The other must look at
 * home there, or a large number that ought to fail would be stored as a small one.
 */
export function withinRange(readings: Readings, { name, precision, scale }: Field): Readings {
  const digits = /(?:Latitude|Longitude)(?:__s)?$/.test(name) ? 3 : precision - scale;
  const takesFractions = scale >= 3 || (digits <= 3 && scale !== 0);
  if (!takesFractions || !(digits > 0)) return readings;
  return readings.map((reading) => (Math.abs(Number(reading)) >= 10 ** digits ? undefined : reading));
}

const toAscii = (text: string): string =>
  text.replace(/[！-～￥−–]/g, (character) => ('−–'.includes(character) ? '-' : character.normalize('NFKC')));

/** What stands around the digits: at most one sign (accountants use brackets or a final minus) and one unit. */
function readMarks(before: string, after: string): { negative: boolean; unit: string } | undefined {
  const marks = `${before} ${after}`;
  const signs = marks.replace(/[^-+()]/g, '');
  const isBracketed = signs === '()' && before.includes('(') && after.includes(')');
  if (signs !== '' && signs !== '-' && !isBracketed && !(signs === '+' && before.includes('+'))) return undefined;
  const unit = marks.replace(/[-+()]/g, ' ').trim();
  if (unit !== '' && unit !== '%' && !isCurrencySign(unit)) return undefined;
  return { negative: signs === '-' || isBracketed, unit };
}

function withoutFinalZeros(decimal: string): string {
  let end = decimal.length;
  while (decimal[end - 1] === '0') end--;
  return decimal.slice(0, decimal[end - 1] === '.' ? end - 1 : end);
}

export function numberConverter(field: Field, separator: Step['decimalSeparator'], isLegacy = false): Converter {
  const format = separator ? DECIMAL_SEPARATORS.indexOf(separator) : -1;
  const notANumber = separator ? wrongType('notANumberWith', [separator]) : wrongType('notANumber');
  const [inDoubt, notWhole] = [wrongType('twoReadings', ['--decimal-separator']), wrongType('notWhole')];
  const wrongUnit = wrongType(field.type === 'percent' ? 'currencyInPercent' : 'percentInNumber');
  const bareDash = wrongType('bareDash');
  const wholeOnly = isWhole(field);

  return (text) => {
    if (PLAIN_NUMBER.test(text)) {
      if (!text.includes('.')) return text;
      if (separator === '.' && !wholeOnly) return withoutFinalZeros(text);
    }
    if (isExact(text)) {
      const exact = plainDecimal(text.slice(0, -EXACT.length));
      return wholeOnly && exact.includes('.') ? notWhole : exact;
    }
    if (text.length === 1 && DASH.test(text)) return bareDash;
    if (isLegacy && accountingZero(text)) return notANumber;
    const number = readNumber(text, field);
    const value = number && meaningOf(number.readings, format);
    if (value === null) return inDoubt;
    if (!number || value === undefined) return notANumber;
    if (number.unit !== '' && (number.unit === '%') !== (field.type === 'percent')) return wrongUnit;
    return wholeOnly && value.includes('.') ? notWhole : value;
  };
}
