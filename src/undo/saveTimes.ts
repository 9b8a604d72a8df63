import { setImmediate as nextTurn } from 'node:timers/promises';
import { hasRecord, SKIPPED, UNCHANGED } from '../model/outcome.js';
import { isDelete } from '../model/plan.js';
import type { RunStore } from '../store/runStore.js';
import type { RecordStore } from './recordStore.js';

const ROWS_IN_A_TURN = 20_000;

/** A time that is cut to the second stands for all of that second, since a record's stamp may be finer. */
export const atTheLatest = (time: number): number => (time > 0 && time % 1000 === 0 ? time + 999 : time);

/** For each row of a step, the time of the org's clock by which it had been saved for the last time, or 0. */
export function timesOfRows(store: RunStore, step: number): (row: number) => number {
  const times = [0];
  const places = new Uint32Array(store.record.steps[step].rows?.count ?? 0);
  for (const { rows, orgTime } of store.journal.saveTimes(step)) {
    const place = times.push(atTheLatest(orgTime)) - 1;
    for (const row of rows) if (times[place] > times[places[row]]) places[row] = place;
  }
  return (row) => times[places[row]];
}

/** Notes when `store` last saved each record. */
export async function addSaveTimes(records: RecordStore, store: RunStore): Promise<void> {
  for (const step of store.record.steps.keys()) {
    const timeOf = timesOfRows(store, step);
    await eachSavedRow(store, step, (id, row) =>
      records.run('UPDATE record SET savedAt = ?1 WHERE id = ?2 AND savedAt < ?1', timeOf(row), id),
    );
  }
}

/** Stamps cannot tell a later run's save from this one's, when one user made both within a second. */
export async function addLaterRuns(records: RecordStore, undo: RunStore, runId: string): Promise<void> {
  const runIds = undo.state.index.runIds();
  for (const id of runIds
    .slice(0, Math.max(runIds.indexOf(runId), runIds.indexOf(undo.id)))
    .filter((each) => each !== undo.id)) {
    await undo.state.visit(id, async (later) => {
      if (later.record.org.id !== undo.record.org.id) return;
      // A delete also succeeds on a record that is deleted already, and one that came back has been saved since.
      for (const [step, { operation }] of later.record.plan.steps.entries())
        if (!isDelete(operation))
          await eachSavedRow(later, step, (saved) => records.run('INSERT OR IGNORE INTO later VALUES (?)', saved));
    });
  }
}

async function eachSavedRow(store: RunStore, step: number, visit: (id: string, row: number) => unknown): Promise<void> {
  const outcomes = store.outcomes(step);
  for (let row = 0; row < outcomes.byRow.length; row++) {
    const outcome = outcomes.byRow[row];
    // A row of an undo that has restored only some fields is failed, but has its Id.
    const isSaved = !(outcome & (SKIPPED | UNCHANGED)) && (hasRecord(outcome) || store.record.undo !== undefined);
    if (isSaved && outcomes.idOf(row)) visit(outcomes.idOf(row), row);
    if (row % ROWS_IN_A_TURN === 0) await nextTurn();
  }
}
