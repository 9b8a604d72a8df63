import type { Step } from '../model/plan.js';
import { RunIndex } from './runIndex.js';
import type { StoredRows } from './runRecord.js';
import { RunStore } from './runStore.js';

export type StoredStep = { store: RunStore; index: number; step: Step; stored: StoredRows };

/** Looks at the steps of all runs, newest first, until `look` gives an answer. A damaged run can give none. */
export async function findInSteps<T>(
  look: (step: StoredStep) => T | undefined | Promise<T | undefined>,
): Promise<T | undefined> {
  const runs = new RunIndex();
  const runIds = runs.runIds();
  runs.close();
  for (const runId of runIds) {
    const found = await findInRun(runId, look).catch(() => undefined);
    if (found !== undefined) return found;
  }
  return undefined;
}

async function findInRun<T>(runId: string, look: Parameters<typeof findInSteps<T>>[0]): Promise<T | undefined> {
  const store = RunStore.open(runId);
  if (!store) return undefined;
  try {
    for (const [index, { rows }] of store.record.steps.entries()) {
      const found = rows && (await look({ store, index, step: store.record.plan.steps[index], stored: rows }));
      if (found !== undefined) return found;
    }
    return undefined;
  } finally {
    store.close();
  }
}
