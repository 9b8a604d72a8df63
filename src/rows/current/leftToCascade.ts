import { isValue } from '../../mapping/matchKey.js';
import { shortId } from '../../model/ids.js';
import { hasRecord, RowState, SKIPPED } from '../../model/outcome.js';
import { deletedAmong } from '../../salesforce/deletedRecords.js';
import type { Field } from '../../salesforce/describe.js';
import type { RoundScope, RoundStage } from '../rounds/roundStage.js';
import type { StepRows } from '../stepRows.js';
import { recordIdsOf } from './eachRecord.js';
import { messages } from './messages.js';
import type { RoundRecords } from './roundRecords.js';

const canBeUndone = ({ step }: StepRows): boolean => step.operation === 'delete' && step.undo !== false;

/**
 * The fields by which `parent`'s deletes take `child`'s records along. A detail that is deleted before its master is gone for
 * good, while one that goes with its master comes back with it.
 */
export const masterFields = (child: StepRows, parent: StepRows): Field[] =>
  canBeUndone(child) && canBeUndone(parent) && child.object.name !== parent.object.name
    ? child.object.fields.filter(
        ({ referenceTo, relationshipOrder, cascadeDelete, nillable }) =>
          referenceTo.includes(parent.object.name) &&
          (typeof relationshipOrder === 'number' || (cascadeDelete && !nillable)),
      )
    : [];

export const masterFieldsOf = (rows: StepRows): string[] =>
  rows.waitsFor.flatMap((parent) => masterFields(rows, parent)).map(({ name }) => name);

/** After the step that deletes their masters: settles the details that went along, and holds back those whose master stayed. */
export async function leavingToCascade(
  { pass: { rows }, org, outcomes, isFirst }: RoundScope,
  records: RoundRecords,
): Promise<RoundStage | undefined> {
  const fields = masterFieldsOf(rows);
  if (fields.length === 0) return undefined;
  const staying = new Map<string, { step: StepRows; row: number }>();
  for (const step of rows.waitsFor.filter((parent) => masterFields(rows, parent).length > 0)) {
    const isLeft = (row: number): boolean =>
      !hasRecord(step.outcomes.byRow[row]) && !(step.outcomes.byRow[row] & SKIPPED);
    for (const [row, id] of await recordIdsOf(step, isLeft, org)) staying.set(id, { step, row });
  }
  const ids = rows.file.each(isFirst).map(({ cells, row }) => rows.identity?.valueOf(cells, row) ?? '');
  const isDeleted = await deletedAmong(org.client, rows.object, ids.filter(isValue));

  return {
    take(line) {
      const { record, values, row, carried = [row] } = line;
      if (!record) {
        if (!isDeleted(values[0])) return true;
        for (const each of carried) outcomes.settle(each, RowState.saved, values[0]);
        return false;
      }
      const master = fields.map((name) => staying.get(shortId(records.valueOf(line, name) ?? ''))).find(Boolean);
      if (!master) return true;
      const error = messages.getMessage('row.masterStays', [
        master.step.step.name,
        master.step.file.at(master.row).line,
      ]);
      for (const each of carried) outcomes.fail(each, error);
      return false;
    },
  };
}
