import { shortId } from '../../model/ids.js';
import { RowState, stateOf, UNLINKED } from '../../model/outcome.js';
import type { Column, StepRows } from '../stepRows.js';
import { linkedBefore } from './linkOrder.js';

/** A second pass may come after later steps on its object, so it must leave alone the lookups that those set. */
export function yieldToLaterSteps(rows: StepRows, column: Column, order: StepRows[]): void {
  const rivals = order.flatMap((later) => {
    const setting = later.columns.filter(({ field }) => field === column.field);
    const isRival = later.index > rows.index && later.object === rows.object && later.identity && setting.length > 0;
    return isRival ? [setsSame(rows, later, setting, linkedBefore(later, order).includes(rows))] : [];
  });
  if (rivals.length === 0) return;
  const own = { ...column };
  column.valueOf = (cells, row) =>
    rows.outcomes.byRow[row] & UNLINKED && rivals.some((sets) => sets(cells, row)) ? '' : own.valueOf(cells, row);
}

/**
 * Tells whether a row of `later` that has not failed fills one of `setting` for the record of a row of `rows`. Where `later`
 * `waits` for the second pass, its unsent rows do not count: they may yet fail.
 */
function setsSame(
  rows: StepRows,
  later: StepRows,
  setting: Column[],
  waits: boolean,
): (cells: string[], row: number) => boolean {
  const { field } = later.identity as Column;
  let rowsByKey: Map<string, number[]> | undefined;
  const index = (): Map<string, number[]> => {
    const found = new Map<string, number[]>();
    for (const { cells, row } of later.file.each(later.isKept)) {
      const key = later.keyOn(field)?.of(cells);
      if (key && setting.some((column) => column.valueOf(cells, -1) !== ''))
        found.set(key, [...(found.get(key) ?? []), row]);
    }
    return found;
  };
  return (cells, row) => {
    const key = field.type === 'id' ? shortId(rows.outcomes.idOf(row)) : (rows.keyOn(field)?.of(cells) ?? '');
    return ((rowsByKey ??= index()).get(key) ?? []).some(
      (each) =>
        stateOf(later.outcomes.byRow[each]) !== RowState.failed &&
        !(waits && later.outcomes.byRow[each] === RowState.pending),
    );
  };
}
