import type { StepRows } from '../stepRows.js';

/** The steps that must be in before the second pass of `rows`. */
export const parentStepsOf = (rows: StepRows): StepRows[] =>
  rows.columns.flatMap(({ parents }) => parents.map((parent) => parent.rows));

/** The objects whose records the second pass of `rows` writes or looks for. */
const objectsLinkedBy = (rows: StepRows): string[] =>
  [
    rows,
    ...rows.columns.flatMap(({ isDeferred, parents }) => (isDeferred ? parents.map((each) => each.rows) : [])),
  ].map(({ object }) => object.name);

/**
 * The steps whose second pass comes before `rows`, which might otherwise make, delete or activate records under it. A pass
 * that needs a step from `rows` on in the load's `order` cannot be waited for.
 */
export function linkedBefore(rows: StepRows, order: StepRows[]): StepRows[] {
  const before = order.slice(0, order.indexOf(rows));
  return before.filter(
    (earlier) =>
      objectsLinkedBy(earlier).includes(rows.object.name) &&
      parentStepsOf(earlier).every((parent) => before.includes(parent)),
  );
}
