import { type Binding, valueField } from '../../mapping/columns/binding.js';
import { readDate } from '../../mapping/values/dates.js';
import type { ColumnFormat, ColumnFormats } from '../../mapping/values/formats.js';
import { isNumeric, readNumber } from '../../mapping/values/numbers.js';
import { meaningOf, type Readings } from '../../mapping/values/readings.js';
import { readMoment } from '../../mapping/values/times.js';
import { DATE_FORMATS, DECIMAL_SEPARATORS } from '../../model/choices.js';
import { quoted } from '../../model/quoted.js';
import type { Field } from '../../salesforce/describe.js';
import type { Corrections, Edit } from './correction.js';
import { messages } from './messages.js';

/** Numbers or dates: the formats that they may have, and how a text is put into another. */
type Kind = {
  option: keyof ColumnFormat;
  flag: string;
  formats: readonly string[];
  readingsOf(text: string, field: Field): Readings;
  /** Where only one format fits the text, that shows which is meant. */
  isTelling(text: string): boolean;
  respell(text: string, meaning: string): string;
};

const NUMBERS: Kind = {
  option: 'decimalSeparator',
  flag: '--decimal-separator',
  formats: DECIMAL_SEPARATORS,
  readingsOf: (text, field) => readNumber(text, field)?.readings ?? [],
  isTelling: () => true,
  // The point in "kr." is no separator.
  respell: (text) => text.replace(/(?<!\p{L})[.,]/gu, (mark) => (mark === '.' ? ',' : '.')),
};

const DATES: Kind = {
  option: 'dateFormat',
  flag: '--date-format',
  formats: DATE_FORMATS,
  readingsOf: (text) => readDate(readMoment(text).date).readings,
  // 29/02/27 is a slip, and not a day in 2029.
  isTelling: (text) => !readDate(readMoment(text).date).shortYear,
  respell: (text, day) => text.replace(readMoment(text).date, day),
};

/** A column of numbers or dates, and the format in which the run has read it. */
export type FormattedColumn = { binding: Binding; place: number; kind: Kind; format: string };

/** Leaves out a column that something else reads too, which would see its cells respelled. */
export function formattedColumns(bindings: Binding[], formatOf: (column: string) => ColumnFormat): FormattedColumn[] {
  const { layout, shaping } = bindings[0] ?? {};
  const fills = layout?.fills ?? [];
  const read = [...fills.flatMap(({ places }) => places), ...(shaping?.inputs() ?? [])];
  return fills.flatMap(({ column, places: [place, ...joined], isFormula }) => {
    const binding = bindings.find((each) => each.column === column);
    if (!binding || isFormula || joined.length > 0 || read.filter((each) => each === place).length !== 1) return [];
    const field = valueField(binding);
    const kind = isNumeric(field) ? NUMBERS : field.type.startsWith('date') ? DATES : undefined;
    const format = kind && formatOf(column)[kind.option];
    return format ? { binding, place, kind, format } : [];
  });
}

export const formatsOf = (columns: FormattedColumn[]): ColumnFormats =>
  Object.fromEntries(columns.map(({ binding, kind, format }) => [binding.column, { [kind.option]: format }]));

type Cell = { column: FormattedColumn; line: number; cells: string[]; text: string; readings: Readings; edit?: Edit };

/**
 * A column keeps its format, since its saved rows were read by it. So the cells that are meant in another are respelled:
 * those of the corrected files where `stated` names their format, and else the corrections that fit only one.
 */
export function respellOtherFormats(columns: FormattedColumn[], corrections: Corrections, stated: ColumnFormat): void {
  for (const kind of [NUMBERS, DATES]) {
    const cells = cellsOf(
      columns.filter((column) => column.kind === kind),
      corrections,
    );
    const format = stated[kind.option];
    if (format) {
      // A number that was put back has the run's separator. A date has the same order either way.
      for (const cell of cells)
        if (!cell.edit?.isUndone || kind === DATES) respell(cell, cell.readings[kind.formats.indexOf(format)]);
      continue;
    }
    // What a spreadsheet has written shows, too, how the person at it writes.
    const changed = [
      ...cells.flatMap((cell) => (cell.edit ? [cell.edit.isUndone ? withText(cell, cell.edit.text) : cell] : [])),
    ];
    const others = changed.filter((cell) => !asItStands(cell) && onlyMeaning(cell) && kind.isTelling(cell.text));
    const unclear = changed.find((cell) => !cell.edit?.isUndone && onlyMeaning(cell) === null);
    if (unclear && others.length > 0) throw twoFormats(unclear, others[0]);
    for (const cell of others) if (!cell.edit?.isUndone) respell(cell, onlyMeaning(cell) as string);
  }
}

function* cellsOf(columns: FormattedColumn[], corrections: Corrections): Generator<Cell> {
  for (const [line, { cells, edits }] of corrections) {
    for (const column of columns) {
      const { binding, place } = column;
      // Any other value comes from a table or a typed cell, or is a word for a blank.
      if (cells[place].trim() !== binding.read(cells).trim()) continue;
      yield withText({ column, line, cells, edit: edits[place] }, cells[place].trim());
    }
  }
}

const withText = (cell: Omit<Cell, 'text' | 'readings'>, text: string): Cell => ({
  ...cell,
  text,
  readings: cell.column.kind.readingsOf(text, valueField(cell.column.binding)),
});

const asItStands = ({ column: { kind, format }, readings }: Cell): string | undefined =>
  readings[kind.formats.indexOf(format)];

const onlyMeaning = ({ readings }: Cell): ReturnType<typeof meaningOf> => meaningOf(readings, -1);

function respell(cell: Cell, meaning: string | undefined): void {
  const { column, cells, text } = cell;
  if (meaning !== undefined && meaning !== asItStands(cell)) cells[column.place] = column.kind.respell(text, meaning);
}

function twoFormats(unclear: Cell, other: Cell): Error {
  const [first, second] = [unclear, other].map(({ text, line, column }) => [quoted(text), line, column.binding.column]);
  const meanings = [...new Set(unclear.readings.filter(Boolean))].join(' or ');
  return messages.createError('error.twoFormats', [...first, meanings, ...second], [unclear.column.kind.flag]);
}
