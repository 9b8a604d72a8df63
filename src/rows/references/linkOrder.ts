import type { StepRows } from '../stepRows.js';

/** The steps that must be in before the second pass of `rows`. */
export const parentStepsOf = (rows: StepRows): StepRows[] =>
  rows.columns.flatMap(({ parents }) => parents.map((parent) => parent.rows));

/**
 * The steps whose second pass comes before `rows`, which might otherwise delete or activate their records under it. A pass
 * that needs a step from `rows` on in the load's `order` cannot be waited for.
 */
export const linkedBefore = (rows: StepRows, order: StepRows[]): StepRows[] =>
  rows.waitsFor.filter(
    (earlier) =>
      earlier.object.name === rows.object.name &&
      parentStepsOf(earlier).every((parent) => order.slice(0, order.indexOf(rows)).includes(parent)),
  );
