import type { Step } from '../model/plan.js';
import type { StoredRows } from './runRecord.js';
import { RunStore } from './runStore.js';
import type { StateFolder } from './stateFolder.js';

export type StoredStep = { store: RunStore; index: number; step: Step; stored: StoredRows };

/** Looks at the steps of all runs, newest first, until `look` gives an answer. A damaged run can give none. */
export async function findInSteps<T>(
  state: StateFolder,
  look: (step: StoredStep) => T | undefined | Promise<T | undefined>,
): Promise<T | undefined> {
  const findInRun = async (store: RunStore): Promise<T | undefined> => {
    for (const [index, { rows }] of store.record.steps.entries()) {
      const found = rows && (await look({ store, index, step: store.record.plan.steps[index], stored: rows }));
      if (found !== undefined) return found;
    }
    return undefined;
  };
  for (const runId of state.index.runIds()) {
    const found = await state.visit(runId, findInRun).catch(() => undefined);
    if (found !== undefined) return found;
  }
  return undefined;
}
