import { DATE_FORMATS, DECIMAL_SEPARATORS } from '../../model/choices.js';
import { numberIn } from '../../source/typedCell.js';
import { messages } from '../shaping/shapingMessages.js';
import { BadCell, type Converter } from '../values/badCell.js';
import { readDate } from '../values/dates.js';
import { dateConverter, dateTimeConverter } from '../values/moments.js';
import { ANY_NUMBER, numberConverter, PLAIN_NUMBER, readNumber } from '../values/numbers.js';
import type { Readings } from '../values/readings.js';
import { readMoment } from '../values/times.js';
import { dayFinder } from './dateFunctions.js';
import { faultOf, oneOf, signature, withinLimits } from './signatures.js';
import {
  after,
  type Builder,
  type Call,
  Decimal,
  refuseCount,
  type Term,
  type Type,
  typed,
  type Value,
} from './term.js';

/** How the texts that a call reads are written: as the step says of its columns, or as all of them together show. */
function formatFor<Format extends string>(
  { at, args: [arg], scope }: Call,
  formats: readonly Format[],
  stated: Format | undefined,
  readingsOf: (text: string) => Readings | undefined,
): Format | undefined {
  if (stated && arg.column) return stated;
  const key = `${scope.name}:${at}`;
  scope.readers.push({
    key,
    formats,
    readingsOf(cells) {
      const text = arg.column && numberIn(cells[arg.column.place]) ? '' : arg.run(cells);
      return typeof text === 'string' && text !== '' ? readingsOf(text.trim()) : undefined;
    },
  });
  return (scope.formats[key] as Format | undefined) ?? stated;
}

/** Reads text with one of the loader's own converters. A blank stays blank. */
function reading(call: Call, type: Type, convert: Converter, valueOf: (converted: string) => Value): Term {
  const [arg] = call.args;
  const outOfRange = faultOf(call, messages.getMessage(`reason.no.${type}`));
  return after(arg, type, call.at, (value) => {
    const text = value as string;
    if (text.trim() === '') return null;
    const converted = convert(text.trim());
    if (typeof converted === 'string') return withinLimits(type, valueOf(converted)) ?? outOfRange;
    return faultOf(call, converted.reason).about(text, arg.column?.name);
  });
}

function withText(call: Call): Call {
  refuseCount(call, 1);
  return { ...call, args: [typed(call.args[0], 'text')] };
}

/** A plain number can have a second reading only with three decimals. */
function numberReadings(text: string): Readings | undefined {
  if (!PLAIN_NUMBER.test(text) || text.at(-4) === '.') return readNumber(text, ANY_NUMBER)?.readings;
  return text.includes('.') ? [text, undefined] : undefined;
}

/** A currency's sign is refused, since nothing would hold it against the record's currency. */
function numberReader(call: Call): Converter {
  const separator = call.args[0].isLiteral
    ? '.'
    : formatFor(call, DECIMAL_SEPARATORS, call.scope.step.decimalSeparator, numberReadings);
  const convert = numberConverter(ANY_NUMBER, separator);
  const hasUnit = new BadCell('', messages.getMessage('reason.unit'));
  return (text) => (!PLAIN_NUMBER.test(text) && readNumber(text, ANY_NUMBER)?.unit ? hasUnit : convert(text));
}

const dateOrder = (call: Call): Call['scope']['step']['dateFormat'] =>
  formatFor(call, DATE_FORMATS, call.scope.step.dateFormat, (text) => readDate(readMoment(text).date).readings);

/** A workbook's number is exact, whatever the sheet shows of it. */
function orTyped(term: Term, { column }: Term, valueOf: (number: string) => Value | BadCell): Term {
  if (!column) return term;
  const run: Term['run'] = (cells) => {
    const number = numberIn(cells[column.place]);
    return number === undefined ? term.run(cells) : valueOf(number);
  };
  return { ...term, run };
}

export const READING: Record<string, Builder> = {
  VALUE(written) {
    const call = withText(written);
    const toDecimal = (number: string): Value => new Decimal(number);
    return orTyped(reading(call, 'number', numberReader(call), toDecimal), call.args[0], toDecimal);
  },
  ISNUMBER(written) {
    const call = withText(written);
    const convert = numberReader(call);
    // A number with two readings is a number all the same, and VALUE will say what it lacks.
    const isNumber = (text: string): boolean => typeof convert(text) === 'string' || isAnyNumber(text);
    const term = after(call.args[0], 'boolean', call.at, (text) => isNumber((text as string).trim()));
    return orTyped(term, call.args[0], () => true);
  },
  DATEVALUE(written) {
    if (written.args[0]?.type === 'datetime')
      return oneOf(signature(['datetime'], 'date', dayFinder(written.scope)))(written);
    const call = withText(written);
    return reading(call, 'date', dateConverter(dateOrder(call)), Date.parse);
  },
  DATETIMEVALUE(written) {
    if (written.args[0]?.type === 'date') return oneOf(signature(['date'], 'datetime', (date) => date))(written);
    const call = withText(written);
    return reading(call, 'datetime', dateTimeConverter(dateOrder(call), call.scope.step.timeZone ?? 'UTC'), Date.parse);
  },
};

function isAnyNumber(text: string): boolean {
  const number = readNumber(text, ANY_NUMBER);
  return number?.unit === '' && number.readings.some(Boolean);
}
