import { DAY, zoneNamed } from '../values/times.js';
import { oneOf, signature, whole } from './signatures.js';
import { type Builder, Decimal, refuseCount, type Scope } from './term.js';

/** Gives the day on which an instant falls in the run's time zone. */
export function dayFinder({ clock }: Scope): (time: number) => number {
  const zone = zoneNamed(clock.zone);
  return (time) => Math.floor((time + zone.offset(time) * 60_000) / DAY) * DAY;
}

function dateOf(...parts: Decimal[]): number | undefined {
  const [year, month, day] = parts.map(whole);
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? date.getTime() : undefined;
}

/** As in Salesforce, the last day of a month leads to the last day of the other. */
function addMonths(time: number, months: Decimal): number {
  const from = new Date(time);
  const [year, month] = [from.getUTCFullYear(), from.getUTCMonth() + whole(months)];
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  const isLast = new Date(time + DAY).getUTCDate() === 1;
  return new Date(time).setUTCFullYear(year, month, isLast ? lastDay : Math.min(from.getUTCDate(), lastDay));
}

const part = (of: (date: Date) => number): Builder =>
  oneOf(signature(['date'], 'number', (date) => new Decimal(of(new Date(date)))));

const clockReading =
  (type: 'date' | 'datetime'): Builder =>
  (call) => {
    refuseCount(call, 0);
    call.scope.usesClock = true;
    const now = Math.floor(Date.parse(call.scope.clock.now) / 1000) * 1000;
    const value = type === 'date' ? dayFinder(call.scope)(now) : now;
    return { type, at: call.at, run: () => value };
  };

export const DATES: Record<string, Builder> = {
  ADDMONTHS: oneOf(
    signature(['date', 'number'], 'date', addMonths),
    signature(['datetime', 'number'], 'datetime', addMonths),
  ),
  DATE: oneOf(signature(['number', 'number', 'number'], 'date', dateOf)),
  DAY: part((date) => date.getUTCDate()),
  MONTH: part((date) => date.getUTCMonth() + 1),
  NOW: clockReading('datetime'),
  TODAY: clockReading('date'),
  WEEKDAY: part((date) => date.getUTCDay() + 1),
  YEAR: part((date) => date.getUTCFullYear()),
};
