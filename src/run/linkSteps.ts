import { lockRules } from '../locks/rules.js';
import { isDelete } from '../model/plan.js';
import { type Need, orderSteps } from '../plan/stepOrder.js';
import { masterFields } from '../rows/current/leftToCascade.js';
import { addsNoParent, yieldToLaterSteps } from '../rows/references/laterSteps.js';
import { canWait } from '../rows/rounds/pass.js';
import type { Column, RowKey, StepRows } from '../rows/stepRows.js';
import { sameName } from '../salesforce/describe.js';

/** Works out which steps each column refers to, and gives the steps in an order that loads parents first. */
export async function linkSteps(steps: StepRows[]): Promise<StepRows[]> {
  const needs: Array<Need & { column?: Column }> = [];
  const objects = steps.map(({ object }) => object);
  for (const child of steps) {
    const locking = lockRules(child.object, 'update', objects).map(({ field }) => field.name);
    for (const column of child.columns) {
      for (const rows of steps) {
        const key = keyNamedBy(column, rows);
        if (!key || (await addsNoParent(child, column, { rows, key }))) continue;
        column.parents.push({ rows, key });
        const strength = !canWait(column)
          ? 0
          : locking.includes(column.field.name)
            ? 1
            : rows.index < child.index
              ? 2
              : 3;
        if (rows !== child) needs.push({ step: child.index, on: rows.index, strength, column });
      }
    }
    for (const earlier of steps.slice(0, child.index)) needs.push(...needsBetween(earlier, child));
  }

  // What must be deleted before a detail must be deleted before the master that takes it along.
  for (const { step, on } of needs) {
    if (!isDelete(steps[on].step.operation) || masterFields(steps[step], steps[on]).length > 0) continue;
    if (steps[step].object.name === steps[on].object.name) continue;
    for (const master of steps.filter((each) => masterFields(steps[step], each).length > 0))
      if (master.index !== on && !needs.some((need) => need.step === master.index && need.on === on))
        needs.push({ step: master.index, on, strength: 3 });
  }

  const { order, waitsFor, broken } = orderSteps(
    steps.map(({ step }) => step.name),
    needs,
  );
  for (const { column } of broken) if (column) column.isDeferred = true;
  const ordered = order.map((index) => steps[index]);
  for (const rows of steps) rows.waitsFor = waitsFor[rows.index].map((index) => steps[index]);
  for (const rows of steps)
    for (const column of rows.columns.filter(({ parents }) => parents.length > 0))
      yieldToLaterSteps(rows, column, ordered);
  return ordered;
}

/** The key of `parent` by which `column` may name its rows. */
function keyNamedBy({ field, lookup, fromSteps }: Column, parent: StepRows): RowKey | undefined {
  const { step, object } = parent;
  if (fromSteps) return fromSteps.includes(step.name) ? parent.sourceKey : undefined;
  if (isDelete(step.operation) || step.operation === 'undelete' || !field.referenceTo.includes(object.name))
    return undefined;
  if (lookup) return lookup.object.name === object.name ? parent.keyOn(lookup.by) : undefined;
  // The files were exported from another org, and name each other by its Ids.
  return step.operation !== 'update' && sameName(step.key ?? '', 'Id') ? parent.sourceKey : undefined;
}

/** An activated order takes no items, and an order is activated only under an activated contract. */
const mayActivate = ({ object, identity, columns }: StepRows): boolean =>
  /^(Order|Contract)$/.test(object.name) &&
  identity !== undefined &&
  columns.some(({ field }) => field.name === 'Status');

/**
 * Steps on one object keep the plan's order, as do those on related objects where one deletes or activates. Of two
 * deletes, the children's goes first, unless they are details that can be left to the cascade.
 */
function needsBetween(earlier: StepRows, later: StepRows): Need[] {
  const asWritten = { step: later.index, on: earlier.index, strength: 0 };
  if (earlier.object.name === later.object.name) return [asWritten];

  if (masterFields(earlier, later).length > 0) return [{ step: earlier.index, on: later.index, strength: 1 }];
  if (masterFields(later, earlier).length > 0) return [{ ...asWritten, strength: 1 }];

  const deletes = [earlier, later].filter(({ step }) => isDelete(step.operation)).length;
  const childFirst = [
    [earlier, later],
    [later, earlier],
  ].flatMap(([child, parent]) => {
    const locking = lockRules(child.object, 'update', [parent.object]).map(({ field }) => field);
    return child.object.fields
      .filter(({ referenceTo }) => referenceTo.includes(parent.object.name))
      .map((field) => ({ step: parent.index, on: child.index, strength: locking.includes(field) ? 1 : 3 }));
  });
  if (deletes === 2) return childFirst;
  if (childFirst.length === 0) return [];
  if (deletes === 1) return [{ ...asWritten, strength: 2 }];
  // It gives way to every lookup, so that a child written before its parent still follows it.
  return [earlier, later].some(mayActivate) ? [{ ...asWritten, strength: 4 }] : [];
}
