import { RowState, stateOf } from '../model/outcome.js';
import type { RunStore } from '../store/runStore.js';
import { conflict } from './judge.js';
import type { Change, RecordStore } from './recordStore.js';

/** A row that restored only some fields is tried again. Whatever those hold by then is not the run's, even the sent value. */
export function settleRestoredFields(records: RecordStore, undo: RunStore): void {
  const partly = conflict('fieldsKept', ['']).trimEnd();
  undo.record.steps.forEach(({ rows }, step) => {
    if (!rows) return;
    const outcomes = undo.outcomes(step);
    const isPartlySaved = (row: number): boolean =>
      stateOf(outcomes.byRow[row]) === RowState.failed &&
      outcomes.idOf(row) !== '' &&
      outcomes.errorOf(row).startsWith(partly);
    for (const { row, cells } of undo.rowFile(rows).each(isPartlySaved)) {
      const kept = outcomes.errorOf(row).slice(partly.length).trim().split(', ');
      const restored = rows.header.filter((field, place) => cells[place] !== '' && !kept.includes(field));
      const stored = records.get<{ changes: string }>('SELECT changes FROM record WHERE id = ?', cells[0]);
      const changes = JSON.parse(stored?.changes ?? '[]') as Change[];
      for (const change of changes) if (restored.includes(change.field)) change.isSettled = true;
      records.run('UPDATE record SET changes = ? WHERE id = ?', JSON.stringify(changes), cells[0]);
    }
  });
}
