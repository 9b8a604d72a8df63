import { RowState, stateOf } from '../model/outcome.js';
import { OutcomeWriter } from '../store/outcomeWriter.js';
import type { RunStore } from '../store/runStore.js';
import { conflict } from './judge.js';
import { type Change, COMES_BACK, type RecordStore } from './recordStore.js';
import { kindOf, RESTORING_KINDS } from './steps.js';

/**
 * Before a retry, notes the fields that the undo has restored: whatever those hold by then is not the run's, even the sent
 * value. Gives a function that reopens the rows which an undelete that is still to come would spoil.
 */
export function settleRestoredFields(records: RecordStore, undo: RunStore): () => void {
  const partly = conflict('fieldsKept', ['']).trimEnd();
  const undeletes = undo.record.plan.steps.flatMap(({ operation }, step) =>
    operation === 'undelete' ? [undo.outcomes(step).byRow] : [],
  );
  const isSaved = (outcome: number): boolean => stateOf(outcome) === RowState.saved;
  const hasUndeleted = undeletes.some((byRow) => byRow.some(isSaved));
  const willUndelete = !undeletes.every((byRow) => byRow.every(isSaved));
  const spoiled = new Map<number, number[]>();

  undo.record.steps.forEach(({ rows }, step) => {
    const kind = kindOf(undo.record.plan.steps[step]);
    if (!rows || !RESTORING_KINDS.includes(kind)) return;
    const outcomes = undo.outcomes(step);
    // A row that is failed but has its Id was saved, and fell short.
    const wasSent = (row: number): boolean =>
      isSaved(outcomes.byRow[row]) || (outcomes.idOf(row) !== '' && outcomes.errorOf(row).startsWith('UNDO_'));
    const isTooLate = kind === 'unlink' && hasUndeleted;
    const again: number[] = [];
    for (const { row, cells } of undo.rowFile(rows).each((each) => isTooLate || wasSent(each))) {
      const error = outcomes.errorOf(row);
      const kept = error.startsWith(partly) ? error.slice(partly.length).trim().split(', ') : [];
      const stored = records.get<{ changes: string }>('SELECT changes FROM record WHERE id = ?', cells[0]);
      const changes = JSON.parse(stored?.changes ?? '[]') as Change[];
      for (const change of changes.filter(({ field, isSettled }) => !isSettled && cells[rows.header.indexOf(field)])) {
        if (!wasSent(row) || kept.includes(change.field)) change.isDoubted ||= isTooLate;
        else if (change.mayReturn && change.old === '' && willUndelete) again.push(row);
        else change.isSettled = true;
      }
      const json = JSON.stringify(changes);
      if (json !== stored?.changes) records.run('UPDATE record SET changes = ? WHERE id = ?', json, cells[0]);
    }
    spoiled.set(step, again);
  });

  return () => {
    // A created record has counted as deleted while it lay in the Recycle Bin with its parent.
    undo.record.steps.forEach(({ rows }, step) => {
      if (!rows || !willUndelete || undo.record.plan.steps[step].operation !== 'delete') return;
      const back = undo
        .rowFile(rows)
        .each(() => true)
        .filter(({ cells }) => records.has(`id = ? AND ${COMES_BACK}`, cells[0]));
      spoiled.set(step, back.map(({ row }) => row).toArray());
    });
    for (const [step, rows] of spoiled) {
      const writer = new OutcomeWriter(undo.outcomes(step));
      for (const row of new Set(rows)) writer.settle(row, RowState.pending);
      writer.commit();
    }
  };
}
