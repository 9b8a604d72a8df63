import { isValue, matchKeyFor } from '../../mapping/matchKey.js';
import { RowState, stateOf, UNLINKED } from '../../model/outcome.js';
import { isSelfLink } from '../rounds/pass.js';
import type { Column, StepRows } from '../stepRows.js';
import { linkedBefore, parentStepsOf } from './linkOrder.js';

/**
 * A hierarchy names no row that only `later` has among the steps on its object. Were that step taken for a parent all the
 * same, the whole lookup would wait for it, and for whatever comes between.
 */
export async function addsNoParent(rows: StepRows, column: Column, later: Column['parents'][0]): Promise<boolean> {
  if (!column.lookup || later.rows.index <= rows.index || later.rows.object !== rows.object) return false;
  if (!isSelfLink(rows, column)) return false;
  const parents = [later, ...column.parents];
  const indexes = await Promise.all(parents.map(async (parent) => parent.rows.indexBy(parent.key)));
  const has = (place: number, value: string): boolean => indexes[place].last(parents[place].key.match(value)) >= 0;
  for (const { cells, row } of rows.file.each(rows.isKept)) {
    const value = column.valueOf(cells, row);
    if (isValue(value) && has(0, value) && !column.parents.some((_, place) => has(place + 1, value))) return false;
  }
  return true;
}

/** A second pass may come after later steps on its object, so it must leave alone the lookups that those set. */
export function yieldToLaterSteps(rows: StepRows, column: Column, order: StepRows[]): void {
  const rivals = order.flatMap((later) => {
    const setting = later.columns.filter(({ field }) => field === column.field);
    const isRival = later.index > rows.index && later.object === rows.object && later.identity && setting.length > 0;
    if (!isRival) return [];
    // What a step that goes before the pass has not sent, as in a trial, comes after it.
    const goesBefore = parentStepsOf(rows).some(({ object, index }) => object === later.object && index >= later.index);
    return [setsSame(rows, later, setting, goesBefore || linkedBefore(later, order).includes(rows))];
  });
  if (rivals.length === 0) return;
  const own = { ...column };
  column.valueOf = (cells, row) =>
    rows.outcomes.byRow[row] & UNLINKED && rivals.some((sets) => sets(cells, row)) ? '' : own.valueOf(cells, row);
}

/**
 * Tells whether a row of `later` that has not failed fills one of `setting` for the record of a row of `rows`. Where each unsent
 * row of `later` `waits` for the second pass, those do not count: they may yet fail.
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
  const own = rows.columnOf(field);
  return (cells, row) => {
    const value = field.type === 'id' ? rows.outcomes.idOf(row) : (own?.valueOf(cells, -1) ?? '');
    const key = isValue(value) ? matchKeyFor(field)(value) : '';
    return ((rowsByKey ??= index()).get(key) ?? []).some(
      (each) =>
        stateOf(later.outcomes.byRow[each]) !== RowState.failed &&
        !(waits && later.outcomes.byRow[each] === RowState.pending),
    );
  };
}
