import { CREATED } from '../../model/outcome.js';
import { InsertedRows } from '../../store/insertedRows.js';
import type { RunStore } from '../../store/runStore.js';
import type { Maker } from '../../transport/transport.js';
import { earlierStep } from '../repeats/earlierStep.js';

/** A batch that its run has lost sight of may have gone on for this long. */
export const LONGEST_BATCH_MS = 15 * 60_000;
/** The org tells its time, and stamps its records, to the second. */
const GRAIN_MS = 1000;

/** What the runs of the state folder know of some new records. `createdAt` is by Id, on this computer's clock. */
export function makersOf(
  own: RunStore,
  { step: ownStep, object }: { step: number; object: string },
  createdAt: Map<string, number>,
): Map<string, Maker> {
  const makers = new Map<string, Maker>();
  if (createdAt.size === 0) return makers;
  const { state, record } = own;
  const claim = (id: string): unknown => createdAt.has(id) && makers.set(id, 'savedRow');
  const claimAll = (store: RunStore, step: number): void => {
    const outcomes = store.outcomes(step);
    outcomes.byRow.forEach((outcome, row) => outcome & CREATED && claim(outcomes.idOf(row)));
  };

  claimAll(own, ownStep);
  const inserted = new InsertedRows(state, record.org.id, object);
  for (const load of state.index.loadsOf(record.org.id, object)) {
    if (!/^(in|up)sert$/.test(load.operation) || (load.runId === own.id && load.step === ownStep)) continue;
    const isKept = state.lookAt(load.runId, (store) => {
      claimAll(store, load.step);
      if (store.tally(load.step).unknown + store.journal.totals(load.step).rowsInFlight === 0) return true;
      for (const [id, at] of createdAt) {
        if (!makers.has(id) && store.journal.hadBatchBetween(at - LONGEST_BATCH_MS, at + 2 * GRAIN_MS))
          makers.set(id, 'perhapsUnknownRow');
      }
      return true;
    });
    if (isKept || !inserted.has(load)) continue;
    const cleaned = earlierStep(state, inserted, load);
    for (let row = 0; row < cleaned.rows; row++) claim(cleaned.idOf(row));
  }
  // A record that the step read before it sent its rows is not their work, however new it is.
  for (const kept of own.oldValues.filter(({ step }) => step === ownStep && makers.size < createdAt.size)) {
    const file = own.rowFile(kept);
    for (let place = 0; place < kept.count; place++) claim(file.at(place).cells[0]);
  }
  return makers;
}
