import { SfError } from '@salesforce/core';
import { ResumableStop } from '../model/errors.js';
import { awaitsLinks, RowState } from '../model/outcome.js';
import { linkingError } from '../rows/rounds/roundOutcomes.js';
import { isDiskFull } from '../store/faults.js';
import type { Stop } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import type { RunContext } from './context.js';
import { messages } from './messages.js';
import { pendingRows } from './rowsLeft.js';

export const isWorthResuming = (store: RunStore, reason: Error): boolean =>
  store.record.steps.some((_, step) => store.journal.totals(step).batches > 0) ||
  reason instanceof ResumableStop ||
  isDiskFull(reason);

/** Decides what state the run is left in. */
export function conclude({ store, stop }: RunContext): void {
  const { record } = store;
  const isSettled = store.journal.unsettled().length === 0;
  const isLoaded =
    record.phase === 'loading' &&
    pendingRows(store) === 0 &&
    !record.steps.some((_, step) => store.tally(step).unlinked > 0);
  const isHolding = store.journal.held().length > 0;
  const note = messages.getMessage('note.held', [store.id]);
  record.notes = record.notes.filter((text) => text !== note).concat(isHolding ? note : []);
  // A stop stands while there is something to ask the org, so that scripts resume.
  if (isSettled && isLoaded && !(isHolding && stop.reason)) record.phase = 'finished';
  else if (isSettled && store.isCancelRequested) markCancelled(store);
  else record.stop = stopOf(stop.reason as Error);
}

/** A record whose lookups were still to be set is reported as failed, so that nobody takes it for complete. */
export function markCancelled(store: RunStore): void {
  const error = linkingError(messages.getMessage('row.cancelled'));
  store.record.steps.forEach((_, step) => {
    if (store.tally(step).unlinked === 0) return;
    store.outcomes(step).revise((outcome) => (awaitsLinks(outcome) ? outcome | RowState.failed : undefined), error);
  });
  store.record.phase = 'cancelled';
}

export function stopOf(error: Error): Stop {
  const {
    name,
    message,
    actions = [],
  } = isDiskFull(error) ? messages.createError('error.diskFull') : SfError.wrap(error);
  return { reason: name.replace(/(?<=.)Error$/, ''), message, actions };
}
