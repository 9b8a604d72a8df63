// Random tables of Memo__c rows, each written in a random form, with the values that it should arrive as.
import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';

const two = (number) => String(number).padStart(2, '0');
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

const DATES = [
  { write: (y, m, d) => `${y}-${two(m)}-${two(d)}` },
  { write: (y, m, d) => `${y}/${m}/${d}` },
  { write: (y, m, d) => `${d} ${MONTHS[m - 1]} ${y}` },
  { write: (y, m, d) => `${two(d)}.${two(m)}.${y}`, dateFormat: 'DMY' },
  { write: (y, m, d) => `${m}/${d}/${y}`, dateFormat: 'MDY' },
];
const CLOCKS = [
  { write: (h, rest) => `${two(h)}:${rest}Z`, minutesAhead: 0 },
  { write: (h, rest) => `${h}:${rest}-08:00`, minutesAhead: -480 },
  { write: (h, rest) => `${h % 12 || 12}:${rest} ${h < 12 ? 'AM' : 'PM'}`, minutesAhead: 540, timeZone: 'Asia/Tokyo' },
];
const NUMBERS = [
  { point: '.', group: '' },
  { point: '.', group: ',', before: '$' },
  { point: '.', group: "'", before: 'USD ' },
  { point: ',', group: '.', after: ' €' },
  { point: ',', group: '\u00a0' },
];
const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\uFEFF${text}`),
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
];

const text = fc
  .string({ unit: fc.constantFrom(...'ab0é東😀 ,;|\t"\'=#\\<&\n', '\r\n', '",', 'Name'), maxLength: 12 })
  .map((each) => each.trim());
const instant = fc.integer({ min: -2e9, max: 2e9 }).map((seconds) => new Date(seconds * 1000));
const row = fc.record({
  body: text,
  cents: fc.option(fc.integer({ min: -2e9, max: 2e9 })),
  day: fc.option(instant),
  moment: fc.option(instant.filter((date) => date.getUTCFullYear() > 1960)),
  done: fc.boolean(),
});

const form = fc.record({
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  endings: fc.constantFrom(['\n'], ['\r\n'], ['\r'], ['\r\n', '\n']),
  encode: fc.constantFrom(...ENCODINGS),
  spell: fc.constantFrom(
    (name) => name,
    (name) => name.toUpperCase(),
    (name) => `${name.replace('__c', '')} `,
  ),
  dates: fc.constantFrom(...DATES),
  clock: fc.constantFrom(...CLOCKS),
  numbers: fc.constantFrom(...NUMBERS),
  booleans: fc.constantFrom(['false', 'true'], ['No', 'Yes'], ['0', '1']),
  title: fc.constantFrom([], ['Memos'], ['Memos, "all"', 'As of today', '']),
  ...Object.fromEntries(
    ['quoted', 'sepLine', 'blankRows', 'emptyColumn', 'finalBreak'].map((name) => [name, fc.boolean()]),
  ),
});

function cellsOf({ body, cents, day, moment, done }, name, { dates, clock, numbers, booleans }) {
  const date = (at) => dates.write(at.getUTCFullYear(), at.getUTCMonth() + 1, at.getUTCDate());
  const { point, group, before = '', after = '' } = numbers;
  const whole = String(Math.trunc(Math.abs(cents) / 100)).replace(/\B(?=(\d{3})+$)/g, group);
  const local = moment && new Date(moment.getTime() + clock.minutesAhead * 60_000);
  return [
    name,
    body,
    cents === null ? '' : `${cents < 0 ? '-' : ''}${before}${whole}${point}${two(Math.abs(cents) % 100)}${after}`,
    day ? date(day) : '',
    local ? `${date(local)} ${clock.write(local.getUTCHours(), local.toISOString().slice(14, 19))}` : '',
    booleans[Number(done)],
  ];
}

export const FIELDS = ['Name', 'Body__c', 'Amount__c', 'Day__c', 'Moment__c', 'Done__c'];

/** `options` are the step options that settle any doubt. `values` has the Bulk API's text for each of FIELDS. */
export const writtenTable = fc.tuple(fc.array(row, { maxLength: 8 }), form).map(([rows, how]) => {
  const { delimiter, endings, quoted } = how;
  const names = rows.map((_, index) => `00${index}`);
  const write = (cells) => stringify([[...cells, ...(how.emptyColumn ? [''] : [])]], { delimiter, quoted, eof: false });
  const lines = [
    ...(how.sepLine ? [`sep=${delimiter}`] : []),
    ...how.title,
    write(FIELDS.map(how.spell)),
    ...rows.flatMap((each, index) => [
      write(cellsOf(each, names[index], how)),
      ...(how.blankRows ? ['', delimiter] : []),
    ]),
  ];
  const ending = (index) => (index < lines.length - 1 || how.finalBreak ? endings[index % endings.length] : '');
  return {
    content: how.encode(lines.map((line, index) => line + ending(index)).join('')),
    options: { dateFormat: how.dates.dateFormat, timeZone: how.clock.timeZone },
    values: rows.map(({ body, cents, day, moment, done }, index) => [
      names[index],
      body,
      cents === null ? '' : String(cents / 100),
      day?.toISOString().slice(0, 10) ?? '',
      moment?.toISOString() ?? '',
      String(done),
    ]),
  };
});
