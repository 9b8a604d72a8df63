import { format, getFormatFromId, getFormatInfo, isValidFormat, TOKEN_DURATION, tokenize } from 'numfmt';
import { plainDecimal } from '../../model/decimals.js';
import { detached } from '../../model/detached.js';
import { numberCell } from '../typedCell.js';

const DAY = 86_400_000;
/** The serial number of 1970-01-01. */
const EPOCH = 25_569;
const DAYS_TO_1904 = 1462;
const LAST_DAY = 2_958_465;
const KEPT_DIGITS = 15;
const MOST_REMEMBERED = 4000;
const LONGEST_CODE = 255;
/** What a spreadsheet shows for a date that cannot be. It fails its row. */
const NO_DATE = '########';
const SHORT_DECIMAL = /^(?=.{1,15}$)(?:0|-?[1-9]\d*|-?0(?=\.))(?:\.\d*[1-9])?$/;
const CURRENCY = /\[\$([^\]-]+)|(?<!\[)((?:\b[A-Z]{1,2})?\p{Sc})|"\s*([A-Z]{3})\s*"/u;

/** Makes a cell of a number as the workbook stores it. */
export type NumberFormat = (stored: string) => string;

/** Without a float's noise or an exponent. */
const decimalOf = (stored: string): string =>
  SHORT_DECIMAL.test(stored) ? stored : plainDecimal(Number(stored).toPrecision(KEPT_DIGITS));

const general: NumberFormat = (stored) => numberCell(decimalOf(stored));

/** These are built in for East Asian and Thai dates and times, and differ by language. */
const isLocalDate = (id: number): boolean => (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);

/** `stated` is the format's code, unless it is built in. */
export function numberFormat(id: number, stated: string, is1904: boolean): NumberFormat {
  const builtIn = isLocalDate(id) ? (id === 32 || id === 33 ? 'h:mm' : 'yyyy-mm-dd') : getFormatFromId(id);
  // The separators are the computer's, whatever language a format names.
  const code = (stated || builtIn || 'General').replace(
    /\[\$([^\]-]*)-[^\]]*\]/g,
    (_, sign: string) => sign && `[$${sign}]`,
  );
  if (code.length > LONGEST_CODE || !isValidFormat(code)) return general;
  const { type, isDate, isPercent } = getFormatInfo(code);
  if (tokenize(code).some((token) => token.type === TOKEN_DURATION))
    return (stored) => format('[hh]:mm:ss', Number(stored), { throws: false });
  if (isDate) return remembering((stored) => moment(Number(stored), type, is1904));
  if (type === 'text' || type === 'scientific' || /^general$/i.test(code)) return general;

  // The built-in formats for money have the computer's own sign, which is not known.
  const sign = stated ? CURRENCY.exec(code)?.slice(1).find(Boolean) : undefined;
  return remembering((stored) => {
    const value = decimalOf(stored);
    const shown = format(code, Number(value), { throws: false, nbsp: false }).trim();
    // A format may hide a value, and a blank could clear a field.
    return numberCell(value, shown || value, isPercent ? '%' : sign);
  });
}

/** Dates and rates repeat, and formatting is much of the work of reading a sheet. */
function remembering(cellOf: NumberFormat): NumberFormat {
  const known = new Map<string, string>();
  return (stored) => {
    if (known.size < MOST_REMEMBERED && !known.has(stored)) known.set(detached(stored), detached(cellOf(stored)));
    return known.get(stored) ?? cellOf(stored);
  };
}

/** ISO text with no zone. A time of day is kept even where the format hides it. */
function moment(serial: number, type: string, is1904: boolean): string {
  const time = Math.round(serial * DAY);
  if (time < 0 || serial > LAST_DAY - (is1904 ? DAYS_TO_1904 : 0) + 0.99999) return NO_DATE;
  if (time < DAY && (type === 'time' || !is1904)) return type === 'time' || time > 0 ? isoOf(time).slice(11) : NO_DATE;
  const day = Math.floor(time / DAY);
  // The 1900 system counts a 29 February that never was.
  if (day === 60 && !is1904) return '1900-02-29';
  const iso = isoOf(time + ((is1904 ? DAYS_TO_1904 : Number(day < 60)) - EPOCH) * DAY);
  return type === 'date' && time % DAY === 0 ? iso.slice(0, 10) : iso;
}

const isoOf = (time: number): string => new Date(time).toISOString().slice(0, time % 1000 === 0 ? 19 : 23);
