import { CREATED, RowState } from '../../model/outcome.js';
import { OutcomeWriter } from '../../store/outcomeWriter.js';
import type { RunStore } from '../../store/runStore.js';
import { StepWrites } from './writes.js';

/** Counts as created the records that an unaccounted batch made, once their rows have been sent again and saved. */
export async function markResentCreations(store: RunStore, step: number): Promise<void> {
  if (store.record.plan.steps[step].operation !== 'upsert') return;
  const outcomes = store.outcomes(step);
  if (!outcomes.commits().some((commit) => commit.outcomes.includes(RowState.unknown))) return;
  const writes = await StepWrites.of(store, step);
  const [writer, counted] = [new OutcomeWriter(outcomes), new Set<string>()];
  outcomes.byRow.forEach((outcome, row) => {
    if (!writes.mayHaveCreatedUnseen(row)) return;
    // Of several rows for one record, the first has made it.
    const id = outcomes.idOf(row);
    if (outcome === RowState.saved && !counted.has(id)) writer.settle(row, outcome | CREATED, id);
    counted.add(id);
  });
  writer.commit();
}
