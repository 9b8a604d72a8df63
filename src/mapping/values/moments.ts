import { DATE_FORMATS } from '../../model/choices.js';
import type { Step } from '../../model/plan.js';
import { BadCell, type Converter, wrongType } from './badCell.js';
import { ISO_DAY, readDate, UNKNOWN_CENTURY } from './dates.js';
import { meaningOf } from './readings.js';
import { instantsIn, readMoment } from './times.js';

export const ISO_DATE = new RegExp(`^${ISO_DAY}$`);
export const ISO_INSTANT = new RegExp(`^${ISO_DAY}T(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d{3})?(?:Z|\\+0000)$`);

function dayConverter(order: Step['dateFormat'], type: 'Date' | 'DateTime'): Converter {
  const format = order ? DATE_FORMATS.indexOf(order) : -1;
  const [notADate, serial] = [wrongType(`notA${type}`, [order ? ` (${order})` : '']), wrongType('dateSerial')];
  const [inDoubt, whichCentury] = [wrongType('twoReadings', ['--date-format']), wrongType('whichCentury')];
  return (text) => {
    const day = meaningOf(readDate(text).readings, format);
    if (day === null) return inDoubt;
    if (day === undefined) return /^\d{5}(?:[.,]\d+)?$/.test(text) ? serial : notADate;
    return day.startsWith(UNKNOWN_CENTURY) ? whichCentury : day;
  };
}

/** A calendar date is the day as written, whatever time or zone follows it. */
export function dateConverter(order: Step['dateFormat']): Converter {
  const toDay = dayConverter(order, 'Date');
  return (text) => (ISO_DATE.test(text) ? text : toDay(readMoment(text).date));
}

export function dateTimeConverter(order: Step['dateFormat'], zone: string | undefined): Converter {
  const toDay = dayConverter(order, 'DateTime');
  const instantsOf = zone === undefined ? undefined : instantsIn(zone);
  const noZone = wrongType('twoReadings', ['--time-zone']);
  const [skipped, repeated] = ['skippedTime', 'repeatedTime'].map((reason) => wrongType(reason, [zone ?? '']));

  return (text) => {
    if (ISO_INSTANT.test(text)) return text[19] === '.' ? `${text.slice(0, 23)}Z` : `${text.slice(0, 19)}.000Z`;
    const { date, time, offset } = readMoment(text);
    const day = toDay(date);
    if (day instanceof BadCell) return day;
    const wallTime = Date.parse(day) + (time ?? 0);
    const instants = offset === undefined ? instantsOf?.(wallTime) : [wallTime - offset];
    if (!instants) return noZone;
    if (instants.length !== 1) return instants.length === 0 ? skipped : repeated;
    return new Date(instants[0]).toISOString();
  };
}

/** A time field has no zone, though the API writes it with a Z. */
export function timeConverter(): Converter {
  const notATime = wrongType('notATime');
  return (text) => {
    const { date, time, offset } = readMoment(text);
    return time === undefined || date !== '' || offset ? notATime : new Date(time).toISOString().slice(11);
  };
}
