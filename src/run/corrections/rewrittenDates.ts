import { readDate } from '../../mapping/values/dates.js';
import { DATE_FORMATS } from '../../model/choices.js';

type DateFormat = (typeof DATE_FORMATS)[number];
type Moment = { date: string; minutes?: number; seconds?: number; fraction?: number; zone?: string };

const CLOCK =
  /(?:^|[T\s]+)(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)?|(?=\s*[ap]))\s*(?:([ap])\.?m\.?)?\s*(Z|[+-]\d\d:?\d\d)?$/i;
const YEAR_LAST = /^\d\d?[-./]\d\d?[-./]\d+$/;
/** Excel's format for a time with a fraction of a second. */
const MINUTES_ONLY = /^(\d\d):(\d\d[.,]\d)$/;
const DAY_AND_MONTH = /^(\d{1,4}|\p{L}{3,})[-/. ]*(\d{1,4}|\p{L}{3,})\.?$/u;

/**
 * The orders of day and month in which a spreadsheet that took `before` for a date or time might save it as `after`.
 * `format` is how the run reads the column.
 */
export function rewritingOrders(before: string, after: string, format?: DateFormat): DateFormat[] {
  const [old, now] = [momentOf(before), momentOf(after)];
  if (isOnlyMinutes(old, after) || isCompleted(before, after)) return [...DATE_FORMATS];
  if (!isSameTime(old, now)) return [];
  if (old.date === '' && now.date === '') return old.minutes === undefined ? [] : [...DATE_FORMATS];
  // 20270304 is a number to a spreadsheet, and it writes no date so.
  if (/^\d*$/.test(old.date) || /^\d*$/.test(now.date)) return [];

  const [was, is] = [readDate(old.date), readDate(now.date)];
  const from = is.shortYear ? 2 : 0;
  const isSameDay = (one?: string, other?: string): boolean =>
    one !== undefined && one.slice(from) === other?.slice(from);
  const meant = format ? [was.readings[DATE_FORMATS.indexOf(format)]] : was.readings;
  // A spreadsheet reads and writes day and month in one order, so it never swaps them.
  if (YEAR_LAST.test(old.date) && YEAR_LAST.test(now.date)) {
    const isSame = was.readings.some((day, order) => meant.includes(day) && isSameDay(day, is.readings[order]));
    return isSame ? [...DATE_FORMATS] : [];
  }
  return DATE_FORMATS.filter((_, order) => meant.some((day) => isSameDay(day, is.readings[order])));
}

function momentOf(text: string): Moment {
  const clock = CLOCK.exec(text);
  if (!clock) return { date: text };
  const [, hours, minutes = 0, seconds, fraction, half, zone] = clock;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  return {
    date: text.slice(0, clock.index),
    minutes: hour * 60 + Number(minutes),
    seconds: seconds ? Number(seconds) : undefined,
    fraction: fraction ? Number(`0.${fraction}`) : undefined,
    zone,
  };
}

/** A spreadsheet may drop the seconds, the zone or a midnight, and adds only zeros. */
const isSameTime = (old: Moment, now: Moment): boolean =>
  (old.minutes ?? 0) === (now.minutes ?? 0) &&
  (now.seconds === undefined || now.seconds === (old.seconds ?? 0)) &&
  (now.fraction === undefined || now.fraction === (old.fraction ?? 0)) &&
  (now.zone === undefined || now.zone === old.zone);

function isOnlyMinutes({ minutes = 0, seconds = 0, fraction }: Moment, after: string): boolean {
  const shown = MINUTES_ONLY.exec(after);
  if (!shown || fraction === undefined) return false;
  const difference = (Number(shown[1]) - (minutes % 60)) * 60 + Number(shown[2].replace(',', '.')) - seconds - fraction;
  return Math.abs(difference) < 0.051;
}

/** 1-2 as 2-Jan, SEPT2 as 2-Sep and 2027-03 as Mar-27. */
function isCompleted(before: string, after: string): boolean {
  if (/^\d+$/.test(before) || !/\p{L}/u.test(after)) return false;
  return areSameParts(partsOf(before), partsOf(after));
}

/** 3/4 with this year added, and March 2027 as its first day. */
export const isMadeWholeDate = (before: string, after: string): boolean =>
  !/^\d+$/.test(before) &&
  !/^\d+$/.test(after) &&
  readDate(after).readings.some((reading) => {
    const [year, month, day] = reading?.split('-') ?? [];
    return (day === '01' ? [day, year] : day ? [day] : []).some((other) =>
      areSameParts(partsOf(before), [month, other]),
    );
  });

const partsOf = (text: string): string[] => DAY_AND_MONTH.exec(text)?.slice(1) ?? [];

function areSameParts(some: string[], others: string[]): boolean {
  const [old, now] = [some, others].map((parts) => parts.map(numberOf).sort().join());
  return old !== '' && old === now && !old.includes('NaN');
}

const numberOf = (part: string): number =>
  /^\d/.test(part) ? Number(part) % 100 : Number(readDate(`1 ${part} 2001`).readings[0]?.slice(5, 7));
