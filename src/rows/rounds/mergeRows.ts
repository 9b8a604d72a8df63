import type { StepRows } from '../stepRows.js';
import type { LineMaker } from './lineMaker.js';
import type { Selection } from './roundPicker.js';

export type Line = { values: string[]; /** The input rows that it carries. */ rows: number[]; isUnlinked: boolean };

/**
 * One line with the effect that a record's rows would have one after another: field by field, the last value wins and a
 * blank changes nothing. A field that a later row has already saved is left alone.
 */
export function mergeRows(
  { file, identity }: StepRows,
  maker: LineMaker,
  record: NonNullable<ReturnType<Selection['repeats']['get']>>,
  isCut: boolean,
  fail: (row: number, error: string) => void,
): Line | undefined {
  const merged: Line = { values: maker.slots.map(() => ''), rows: [], isUnlinked: false };
  const isKey = maker.slots.map(({ field }) => field.name === 'Id' || field === identity?.field);
  const savedLater = new Set(record.savedLater);
  for (const row of [...record.rows, ...record.savedLater].sort((one, other) => one - other)) {
    const { cells, line } = file.at(row);
    if (savedLater.has(row)) {
      maker.slots.forEach(({ sources }, place) => {
        if (!isKey[place] && sources.some(({ column }) => column.valueOf(cells, row) !== '')) merged.values[place] = '';
      });
      continue;
    }
    const values = maker.valuesOf(cells, row, line, isCut);
    if (typeof values === 'string') {
      fail(row, values);
      continue;
    }
    values.forEach((value, place) => value !== '' && (merged.values[place] = value));
    merged.rows.push(row);
    merged.isUnlinked ||= maker.leftUnlinked;
  }
  return merged.rows.length > 0 ? merged : undefined;
}
