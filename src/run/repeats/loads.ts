import { InsertedRows } from '../../store/insertedRows.js';
import type { Load } from '../../store/runIndex.js';
import type { RunStore } from '../../store/runStore.js';
import type { StateFolder } from '../../store/stateFolder.js';
import { messages } from './messages.js';

export function standingOf(state: StateFolder, load: Load): { isFinished: boolean; rowsInOrg: number } {
  const stored = state.lookAt(load.runId, (store) => ({
    isFinished: store.isFinished,
    rowsInOrg: store.rowsInOrg(load.step),
  }));
  // A folder that was deleted by hand no longer says what the run saved.
  return stored ?? { isFinished: true, rowsInOrg: load.rowsInOrg ?? 1 };
}

/** False when no run has loaded any of this one's objects, so that it can repeat nothing. */
export const hasEarlierLoads = ({ state, loads }: RunStore): boolean =>
  loads.some(
    ({ orgId, object }) =>
      state.index.loadsOf(orgId, object).length > 0 || new InsertedRows(state, orgId, object).steps().length > 0,
  );

/** Other runs' loads of the very same rows as a step's, newest first. */
export function sameLoads(store: RunStore, step: number): Load[] {
  const { orgId, object, fingerprint } = store.loads[step];
  if (!store.record.steps[step].rows?.count) return [];
  return store.state.index
    .loadsOf(orgId, object)
    .filter((load) => load.fingerprint === fingerprint && load.runId !== store.id)
    .reverse();
}

/** Whatever the operation, two runs of one file would only get in each other's way. */
export function refuseUnfinishedTwin(store: RunStore): void {
  for (const { step, object } of store.loads) {
    const { runId } = sameLoads(store, step).find((load) => !standingOf(store.state, load).isFinished) ?? {};
    if (runId)
      throw messages.createError(
        'error.unfinishedRun',
        [runId, messages.getMessage('info.sameRows'), object],
        [runId, runId],
      );
  }
}

/** Old rows must not overwrite what a later run has loaded, unless the user says so. */
export function refuseIfOvertaken(store: RunStore, command: string): void {
  for (const { orgId, object } of store.loads) {
    const later = store.state.index
      .loadsOf(orgId, object, store.id)
      .find((load) => standingOf(store.state, load).rowsInOrg > 0);
    if (later)
      throw messages.createError('error.overtaken', [store.id, later.runId, object], [command, store.id, store.id]);
  }
}
