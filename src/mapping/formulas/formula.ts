import { quoted } from '../../model/quoted.js';
import { printable } from '../../model/text.js';
import { type Field, nearestNames } from '../../salesforce/describe.js';
import { EXACT } from '../../source/typedCell.js';
import type { Table } from '../columns/bindColumns.js';
import { didYouMean } from '../columns/columnFaults.js';
import type { Layout } from '../columns/layout.js';
import { columnIndex } from '../columns/mapping.js';
import { checkedText } from '../shaping/cellText.js';
import { messages } from '../shaping/shapingMessages.js';
import { BadCell } from '../values/badCell.js';
import { isNumeric } from '../values/numbers.js';
import { isText } from '../values/suspects.js';
import { copiedNumberCheck } from './copiedNumbers.js';
import { Parser } from './parser.js';
import {
  type Decimal,
  Mistake,
  nameOf,
  type Reader,
  type Scope,
  type Term,
  type Type,
  typed,
  type Value,
} from './term.js';
import { dateText, numberText } from './textFunctions.js';

const SHOWN_AROUND = 45;

export type Formula<Result> = {
  run: (cells: string[]) => Result | BadCell;
  /** The columns that it reads. */
  places: number[];
  readers: Reader[];
  usesClock?: boolean;
};

type Setting = Pick<Table, 'step' | 'header'> & Pick<Layout, 'clock' | 'formats'>;

export const compileFilter = (filter: string, setting: Setting): Formula<boolean> =>
  compile(
    messages.getMessage('info.filter'),
    filter,
    setting,
    (term) => typed(term, 'boolean').run as Formula<boolean>['run'],
  );

/** Its result is a cell for `field`. Without a field, it is only checked. */
export const compileFormula = (target: string, formula: string, setting: Setting, field?: Field): Formula<string> =>
  compile(messages.getMessage('info.formula', [target]), formula, setting, ({ type, run }, places, scope) => {
    if (field && !fits(type, field)) throw new Mistake(0, 'result', [nameOf(type), field.name, field.type]);
    const write = writerOf(type, scope, field);
    const check = field && isNumeric(field) ? copiedNumberCheck(field, places, setting.header) : undefined;
    return (cells) => {
      scope.writtenNumber = undefined;
      const value = run(cells);
      return value instanceof BadCell ? value : value === null ? '' : (check?.(value, cells) ?? write(value));
    };
  });

/** Throws the formula's first mistake, shown in its place. */
function compile<Result>(
  name: string,
  formula: string,
  { step, header, clock = { now: new Date().toISOString(), zone: 'UTC' }, formats = {} }: Setting,
  finish: (term: Term, places: Set<number>, scope: Scope) => Formula<Result>['run'],
): Formula<Result> {
  const places = new Set<number>();
  const columnNamed = (written: string, at: number): Term => {
    const place = columnIndex(header, written);
    if (place < 0) throw new Mistake(at, 'column', [quoted(written), didYouMean(columnsLike(written, header))]);
    places.add(place);
    return { type: 'text', at, run: checkedText(step, header, place), column: { name: header[place], place } };
  };
  const scope: Scope = { name, step, clock, formats, readers: [] };
  try {
    const run = finish(new Parser(formula, scope, columnNamed).whole(), places, scope);
    return { run, places: [...places], readers: scope.readers, usesClock: scope.usesClock };
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    throw messages.createError('error.formula', [
      step.name,
      printable(name),
      error.message,
      pointedAt(formula, error.at),
    ]);
  }
}

const columnsLike = (written: string, header: string[]): string[] =>
  [...new Set([...nearestNames(written, header), ...header.filter((name) => name.startsWith(`${written} `))])]
    .slice(0, 3)
    .map((name) => `[${printable(name)}]`);

function pointedAt(formula: string, at: number): string {
  const before = (at > SHOWN_AROUND ? '...' : '') + printable(formula.slice(Math.max(at - SHOWN_AROUND, 0), at));
  const after = printable(formula.slice(at, at + SHOWN_AROUND)) + (formula.length > at + SHOWN_AROUND ? '...' : '');
  return `  ${before}${after}\n  ${' '.repeat(before.length)}^`;
}

/** Text is read as a cell is, and anything can be written as text. */
const fits = (type: Type, field: Field): boolean =>
  ['text', 'null', field.type].includes(type) ||
  isText(field) ||
  (type === 'number' && isNumeric(field)) ||
  (type === 'date' && field.type === 'datetime');

function writerOf(type: Type, scope: Scope, field?: Field): (value: Value) => string {
  if (type === 'date') return (date) => dateText(date as number);
  if (type === 'datetime') return (time) => new Date(time as number).toISOString();
  const ending = field && isNumeric(field) ? EXACT : '';
  const exact = (text: string): string => (text.includes('.') ? text + ending : text);
  if (type === 'number') return (number) => exact(numberText(number as Decimal));
  // TEXT() writes a decimal point, whatever the file's separator.
  return (value) => (value === scope.writtenNumber ? exact(value) : String(value));
}
