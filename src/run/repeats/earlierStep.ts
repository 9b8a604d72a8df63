import { CREATED, hasRecord, ID_LENGTH, RowState, SKIPPED, stateOf } from '../../model/outcome.js';
import type { InsertedRows, StepOfRun } from '../../store/insertedRows.js';
import type { RunStore } from '../../store/runStore.js';
import type { StateFolder } from '../../store/stateFolder.js';

/** In place of an Id: the row may have been saved, or its run may yet save it. */
const MAY_BE_SAVED = '?';
export const STILL_TO_COME = '>';

const ROWS_IN_A_PIECE = 10_000;

/** What became of the rows of an earlier insert. `idOf` is '' for a row that made no record. */
export type EarlierStep = { rows: number; idOf(row: number): string };

export function earlierStep(state: StateFolder, inserted: InsertedRows, step: StepOfRun): EarlierStep {
  const ids =
    state.lookAt(step.runId, (store) => Buffer.concat([...insertedIds(store, step.step)])) ?? inserted.idsOf(step);
  // A folder that is damaged, or was deleted by hand, no longer says what the run saved.
  if (!ids) return { rows: inserted.countOf(step), idOf: () => MAY_BE_SAVED };
  return {
    rows: ids.length / ID_LENGTH,
    idOf: (row) => ids.toString('latin1', row * ID_LENGTH, (row + 1) * ID_LENGTH).trimEnd(),
  };
}

/** For each row, in a fixed width, the Id of the record that it made. They come in pieces. */
export function* insertedIds(store: RunStore, step: number): Generator<Buffer> {
  const outcomes = store.outcomes(step);
  const inFlight = store.rowsInFlight(step);
  const idOf = (outcome: number, row: number): string => {
    if (outcome & SKIPPED) return '';
    if (hasRecord(outcome)) return (outcome & CREATED && outcomes.idOf(row)) || MAY_BE_SAVED;
    if (stateOf(outcome) === RowState.pending && !store.isFinished) return STILL_TO_COME;
    return stateOf(outcome) === RowState.unknown || inFlight[row] ? MAY_BE_SAVED : '';
  };
  for (let first = 0; first < outcomes.byRow.length; first += ROWS_IN_A_PIECE) {
    const piece = outcomes.byRow.subarray(first, first + ROWS_IN_A_PIECE);
    const ids = Buffer.alloc(piece.length * ID_LENGTH, ' ');
    piece.forEach((outcome, place) => ids.write(idOf(outcome, first + place), place * ID_LENGTH, 'latin1'));
    yield ids;
  }
}
