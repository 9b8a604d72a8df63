import type { Load, RunIndex } from '../store/runIndex.js';
import type { RunStore } from '../store/runStore.js';
import { lookAt } from './findRun.js';
import { messages } from './messages.js';

/** Rows of a run's step that the org has, or may have. */
export const rowsInOrg = (store: RunStore, step: number): number => {
  const { unknown, withRecord } = store.tally(step);
  return withRecord + unknown + store.journal.totals(step).rowsInFlight;
};

function standingOf(load: Load): { isFinished: boolean; rowsInOrg: number } {
  const stored = lookAt(load.runId, (store) => ({
    isFinished: store.isFinished,
    rowsInOrg: rowsInOrg(store, load.step),
  }));
  // A folder that was deleted by hand no longer says what the run saved.
  return stored ?? { isFinished: true, rowsInOrg: load.rowsInOrg ?? 1 };
}

const loadsOf = ({ id, record }: RunStore): Array<Omit<Load, 'rowsInOrg'>> =>
  record.plan.steps.map(({ object, operation }, step) => ({
    runId: id,
    step,
    orgId: record.org.id,
    object,
    operation,
    fingerprint: record.steps[step].rows?.fingerprint ?? '',
  }));

/** Refuses a load that an earlier run is still making, or an insert that one has made. */
export function refuseRepeats(store: RunStore, index: RunIndex): void {
  // A migration inserts only what the target lacks, and `claimOrgs` keeps it apart from others.
  if (store.record.plan.migration) return;
  for (const { orgId, object, operation, fingerprint, step } of loadsOf(store)) {
    const same = index
      .loadsOf(orgId, object)
      .filter((load) => load.fingerprint === fingerprint && load.runId !== store.id);
    for (const earlier of store.record.steps[step].rows?.count ? same.reverse() : []) {
      const standing = standingOf(earlier);
      if (!standing.isFinished)
        throw messages.createError('error.unfinishedRun', [earlier.runId, object], [earlier.runId, earlier.runId]);
      const makesRecords = operation === 'insert' || store.record.plan.steps[step].externalId?.toLowerCase() === 'id';
      if (makesRecords && standing.rowsInOrg > 0 && !store.record.consent.repeat) {
        throw messages.createError('error.repeatedInsert', [earlier.runId, object], [earlier.runId]);
      }
    }
  }
}

/** Records the run's loads. Of two processes that start one load together, only one gets past this. */
export function claimLoads(store: RunStore, index: RunIndex): void {
  index.atomically(() => {
    refuseRepeats(store, index);
    if (!index.hasLoads(store.id)) for (const load of loadsOf(store)) index.addLoad(load);
  });
}

/** Old rows must not overwrite what a later run has loaded, unless the user says so. */
export function refuseIfOvertaken(store: RunStore, index: RunIndex, command: string): void {
  for (const { orgId, object } of loadsOf(store)) {
    const later = index.loadsOf(orgId, object, store.id).find((load) => standingOf(load).rowsInOrg > 0);
    if (later)
      throw messages.createError('error.overtaken', [store.id, later.runId, object], [command, store.id, store.id]);
  }
}
