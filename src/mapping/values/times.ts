import { FixedOffsetZone, IANAZone, type Zone } from 'luxon';
import { quoted } from '../../model/quoted.js';
import { messages } from './valueMessages.js';

const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
const LONGEST_MOMENT = 80;

const CLOCK =
  /(?:^|(?<=\d)T|,?\s+(?:at\s+)?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?=\s*[ap]\.?m))\s*(?:([ap])\.?\s?m\.?)?\s*(z|utc|gmt)?\s*(?:([+-])(\d\d?)(?::?(\d\d))?)?$/i;

export type Moment = {
  /** The text before the time of day. */
  date: string;
  /** Milliseconds since midnight, if a time is given. */
  time?: number;
  /** Milliseconds ahead of UTC, if a zone is given. */
  offset?: number;
};

/** Splits off the time of day. One that no clock shows is left in `date`, which then reads as no date. */
export function readMoment(text: string): Moment {
  if (text.length > LONGEST_MOMENT) return { date: '' };
  const clock = CLOCK.exec(text);
  if (!clock) return { date: text };
  const [, hours, minutes = '0', seconds = '0', fraction = '', half, utc, sign, zoneHours = '0', zoneMinutes = '0'] =
    clock;
  if (+hours > (half ? 12 : 23) || +minutes > 59 || +seconds > 59 || +zoneHours > 14 || +zoneMinutes > 59)
    return { date: text };
  const hour = half ? (+hours % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : +hours;
  return {
    date: text.slice(0, clock.index),
    time: (hour * 60 + +minutes) * MINUTE + +seconds * 1000 + +fraction.slice(0, 3).padEnd(3, '0'),
    offset: (utc ?? sign) ? (sign === '-' ? -1 : 1) * (+zoneHours * 60 + +zoneMinutes) * MINUTE : undefined,
  };
}

export function zoneNamed(name: string): Zone {
  const zone = FixedOffsetZone.parseSpecifier(name.replace(/^(?=[+-])/, 'UTC')) ?? IANAZone.create(name);
  if (!zone.isValid) throw messages.createError('error.unknownTimeZone', [quoted(name)]);
  return zone;
}

/**
 * Gives the instants at which a zone's clocks show a time: none in the hour that is skipped in spring, and two in the
 * hour that autumn repeats. The time is given as if it were UTC.
 */
export function instantsIn(zoneName: string): (wallTime: number) => number[] {
  const zone = zoneNamed(zoneName);
  const offsetAt = (instant: number): number => Math.round(zone.offset(instant) * MINUTE);

  // Asking for an offset costs microseconds, so it is done once a day, and for each value only around a change.
  const daily = new Map<number, number>();
  const offsetOn = (day: number): number => {
    if (!daily.has(day)) daily.set(day, offsetAt(day * DAY));
    return daily.get(day) ?? 0;
  };
  return (wallTime) => {
    const day = Math.floor(wallTime / DAY);
    const [before, after] = [offsetOn(day - 1), offsetOn(day + 2)];
    if (before === after) return [wallTime - before];
    return [before, after]
      .filter((offset) => offsetAt(wallTime - offset) === offset)
      .map((offset) => wallTime - offset);
  };
}
