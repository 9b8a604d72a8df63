import { DATE_FORMATS } from '../../model/choices.js';
import { remembering } from '../../model/remembering.js';
import type { Readings } from './readings.js';

const LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl'];
const FILLERS = ['st', 'nd', 'rd', 'th', 'er', 'of', 'de', '年', '月', '日', '년', '월', '일'];
const MOST_REMEMBERED = 50_000;

/** Stands for the century of a year from 30 to 68, which is 19xx to Excel and 20xx to most else. */
export const UNKNOWN_CENTURY = '??';

export type WrittenDate = {
  /** As yyyy-MM-dd, in the order of DATE_FORMATS. */
  readings: Readings;
  shortYear: boolean;
};

/** Days that every month has, or that this one does. The 29th of February takes the slow path. */
export const ISO_DAY =
  '(?:1[7-9]|[23]\\d)\\d\\d-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)';

// A column has few different days, however many rows it has.
export const readDate = remembering(MOST_REMEMBERED, parseDate);

function parseDate(text: string): WrittenDate {
  const parts =
    /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.toLowerCase().match(/\d+|[\p{L}\p{M}]+|[^\s,./-]/gu) ?? [];
  const numbers = parts.filter((part) => /^\d/.test(part));
  const months = parts
    .filter((part) => !/^\d/.test(part))
    .map((word) => calendarWords().get(word))
    .filter((month) => month !== 0);
  const shortYear = numbers.every((number) => number.length <= 2);
  const [first, second, third] = numbers;

  if (months.length === 0 && numbers.length === 3) {
    const yearFirst = isoDate(first, second, third);
    if (first.length === 4) return { readings: DATE_FORMATS.map(() => yearFirst), shortYear };
    return { readings: [isoDate(third, second, first), isoDate(third, first, second), yearFirst], shortYear };
  }
  if (months.length === 1 && months[0] !== undefined && numbers.length === 2) {
    // With the month in words, as in 25-Mar-24, the year is last unless it has four digits.
    const [year, day] = first.length === 4 ? [first, second] : [second, first];
    return { readings: DATE_FORMATS.map(() => isoDate(year, String(months[0]), day)), shortYear };
  }
  return { readings: DATE_FORMATS.map(() => undefined), shortYear };
}

function isoDate(yearText: string, month: string, day: string): string | undefined {
  if ((yearText.length !== 2 && yearText.length !== 4) || month.length > 2 || day.length > 2) return undefined;
  const written = Number(yearText);
  const year = yearText.length === 4 ? written : written + (written < 69 ? 2000 : 1900);
  const exists = new Date(Date.UTC(year, Number(month) - 1, Number(day))).getUTCMonth() === Number(month) - 1;
  if (!exists || year < 1700 || year > 4000) return undefined;
  const inDoubt = written >= 30 && written < 69;
  return `${inDoubt ? UNKNOWN_CENTURY + yearText : year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
}

let words: Map<string, number> | undefined;

/** Each month's names and its number, and 0 for words that add nothing, such as weekdays. */
function calendarWords(): Map<string, number> {
  if (words) return words;
  words = new Map(FILLERS.map((word) => [word, 0]));
  for (const part of ['weekday', 'month'] as const) {
    for (const format of LANGUAGES.flatMap((language) =>
      (['long', 'short'] as const).map(
        (style) => new Intl.DateTimeFormat(language, { [part]: style, timeZone: 'UTC' }),
      ),
    )) {
      for (let index = 0; index < 12; index++) {
        const name = format.format(part === 'month' ? Date.UTC(2001, index) : Date.UTC(2001, 0, index));
        words.set(name.toLowerCase().replace('.', ''), part === 'month' ? index + 1 : 0);
      }
    }
  }
  // German Excel's March.
  return words.set('mrz', 3);
}
