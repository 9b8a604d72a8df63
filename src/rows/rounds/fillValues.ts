import { Messages } from '@salesforce/core';
import { isValue } from '../../mapping/matchKey.js';
import { BadCell } from '../../mapping/values/badCell.js';
import { withoutExactMark } from '../../source/typedCell.js';
import type { RoundRecords } from '../current/roundRecords.js';
import { besideRecord } from '../current/suspects.js';
import type { Resolver } from '../references/resolver.js';
import type { Column, StepRows } from '../stepRows.js';
import type { Line, RoundScope, RoundStage } from './roundStage.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

const LONGEST_QUOTED_VALUE = 80;

/** A reason that is about the row's record, so that naming a cell would only mislead. */
export class BadRecord extends BadCell {}

export function badCellError(
  { sheet, header }: StepRows,
  { cells, fileLine }: Line,
  column: Column,
  bad: BadCell,
): string {
  const { code, reason, cell } = bad;
  if (bad instanceof BadRecord) return `${code}:${reason}`;
  const raw = cell?.value ?? withoutExactMark(column.read(cells));
  const value = raw.length > LONGEST_QUOTED_VALUE ? `${raw.slice(0, LONGEST_QUOTED_VALUE).toWellFormed()}...` : raw;
  const name = cell?.column ?? column.column;
  const letters = sheet?.letters[header.indexOf(name)];
  const place = letters ? messages.getMessage('row.inSheet', [name, sheet.name, letters + fileLine]) : name;
  return `${code}:${messages.getMessage('row.badCell', [fileLine, place, value, reason])}`;
}

/** Turns a row's cells into a line's values, with what `resolvers` make of the parents and files that they name. */
export function fillingValues(
  { pass, slots, selection, outcomes }: RoundScope,
  resolvers: Map<Column, Resolver>,
  records?: RoundRecords,
): RoundStage {
  const sources = slots.map(({ columns }) =>
    columns.map((column) => ({ column, resolve: resolvers.get(column), waits: pass.waiting.get(column) })),
  );
  // For most slots one converted cell is all that it takes.
  const plainColumns = sources.map(([{ column, resolve, waits }, ...others]) =>
    resolve || waits || others.length > 0 ? undefined : column,
  );
  // eslint-disable-next-line @typescript-eslint/unbound-method -- a column's own function, not Object's method
  const plainValues = plainColumns.map((column) => column?.valueOf);

  const fail = (line: Line, column: Column, cell: BadCell): false => {
    outcomes.fail(line.row, badCellError(pass.rows, line, column, cell));
    return false;
  };

  const blank = slots.map(() => '');
  const take = (line: Line): boolean => {
    const { row, cells } = line;
    const values = (line.values = blank.slice());
    for (let place = 0; place < values.length; place++) {
      const valueOf = plainValues[place];
      if (valueOf) {
        const plain = plainColumns[place] as Column;
        let value = valueOf(cells, row);
        if (typeof value !== 'string' && records) value = besideRecord(value, plain, line, records);
        if (typeof value !== 'string') return fail(line, plain, value);
        values[place] = value;
        continue;
      }
      let chosen = '';
      for (const { column, resolve, waits } of sources[place]) {
        let value = column.valueOf(cells, row);
        if (waits && isValue(value) && (waits === 'always' || selection.isCut(row)))
          [value, line.isUnlinked] = ['', true];
        if (resolve && isValue(value)) value = resolve(value, cells, row);
        if (isValue(chosen) && isValue(value) && value !== chosen)
          value = new BadCell('INVALID_FIELD', messages.getMessage('row.twoParents', [column.field.name]));
        if (typeof value !== 'string') return fail(line, column, value);
        if (chosen === '' || isValue(value)) chosen = value;
      }
      values[place] = chosen;
    }
    return true;
  };
  return { take };
}
