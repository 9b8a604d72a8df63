import { CREATED, hasRecord, ID_LENGTH, RowState, SKIPPED, stateOf } from '../../model/outcome.js';
import type { InsertedRows, StepOfRun } from '../../store/insertedRows.js';
import type { RunStore } from '../../store/runStore.js';
import type { StateFolder } from '../../store/stateFolder.js';

/** In place of an Id: the row may have been saved, or its run may yet save it. */
const MAY_BE_SAVED = '?';
export const STILL_TO_COME = '>';

/** What became of the rows of an earlier insert. `idOf` is '' for a row that made no record. */
export type EarlierStep = { rows: number; idOf(row: number): string };

export function earlierStep(state: StateFolder, inserted: InsertedRows, step: StepOfRun): EarlierStep {
  const ids = state.lookAt(step.runId, (store) => insertedIds(store, step.step)) ?? inserted.idsOf(step);
  // A folder that is damaged, or was deleted by hand, no longer says what the run saved.
  if (!ids) return { rows: inserted.countOf(step), idOf: () => MAY_BE_SAVED };
  return {
    rows: ids.length / ID_LENGTH,
    idOf: (row) => ids.toString('latin1', row * ID_LENGTH, (row + 1) * ID_LENGTH).trimEnd(),
  };
}

/** For each row, in a fixed width, the Id of the record that it made. */
export function insertedIds(store: RunStore, step: number): Buffer {
  const outcomes = store.outcomes(step);
  const inFlight = store.rowsInFlight(step);
  const ids = Buffer.alloc(outcomes.byRow.length * ID_LENGTH, ' ');
  const idOf = (outcome: number, row: number): string => {
    if (outcome & SKIPPED) return '';
    if (hasRecord(outcome)) return (outcome & CREATED && outcomes.idOf(row)) || MAY_BE_SAVED;
    if (stateOf(outcome) === RowState.pending && !store.isFinished) return STILL_TO_COME;
    return stateOf(outcome) === RowState.unknown || inFlight[row] ? MAY_BE_SAVED : '';
  };
  outcomes.byRow.forEach((outcome, row) => ids.write(idOf(outcome, row), row * ID_LENGTH, 'latin1'));
  return ids;
}
