import { explained, isDamage, messages as storeMessages } from '../store/faults.js';
import { statePath } from '../store/folders.js';
import { RunIndex } from '../store/runIndex.js';
import { RunStore } from '../store/runStore.js';
import { messages } from './messages.js';
import { reportOf, type RunReport } from './report.js';

/** Calls `use` with the state folder's index, and explains the folder's faults. */
export async function withIndex<T>(use: (index: RunIndex) => T | Promise<T>): Promise<T> {
  let index: RunIndex | undefined;
  try {
    return await use((index = new RunIndex()));
  } catch (error) {
    throw explained(error, statePath());
  } finally {
    index?.close();
  }
}

/** Calls `use` with the run of that Id, or else the newest that `isPreferred`, or else the newest. */
export const withRun = async <T>(
  runId: string | undefined,
  use: (store: RunStore, index: RunIndex) => T | Promise<T>,
  isPreferred?: (store: RunStore) => boolean,
): Promise<T> =>
  withIndex(async (index) => {
    const runIds = index.runIds();
    const id = runId ?? (isPreferred && runIds.find((each) => lookAt(each, isPreferred))) ?? runIds.at(0);
    if (id === undefined) throw messages.createError('error.noRuns');
    let store: RunStore | undefined;
    try {
      store = runIds.includes(id) ? RunStore.open(id) : undefined;
      if (store) return await use(store, index);
    } catch (error) {
      if (isDamage(error)) throw storeMessages.createError('error.damagedRun', [id, error.message], [id]);
      // Otherwise `clean` has taken it away meanwhile.
      if (RunStore.exists(id) && index.runIds().includes(id)) throw error;
    } finally {
      store?.close();
    }
    throw messages.createError('error.unknownRun', [id]);
  });

const unlessUnreadable = (runId: string, error: unknown): undefined => {
  if (!isDamage(error) && RunStore.exists(runId)) throw error;
};

/** Undefined for a run whose folder is gone or damaged. */
export function lookAt<T>(runId: string, look: (store: RunStore) => T): T | undefined {
  let store: RunStore | undefined;
  try {
    store = RunStore.open(runId);
    return store && look(store);
  } catch (error) {
    return unlessUnreadable(runId, error);
  } finally {
    store?.close();
  }
}

/** The same, for work that waits. */
export async function withOtherRun(runId: string, use: (store: RunStore) => Promise<void>): Promise<void> {
  let store: RunStore | undefined;
  try {
    if ((store = RunStore.open(runId))) await use(store);
  } catch (error) {
    unlessUnreadable(runId, error);
  } finally {
    store?.close();
  }
}

export async function statusOf(runId?: string, orgId?: string): Promise<RunReport> {
  const newestOfOrg = orgId && !runId ? allRuns(orgId).at(0) : undefined;
  if (orgId && !runId && !newestOfOrg) throw messages.createError('error.noRuns');
  return newestOfOrg ?? withRun(runId, async (store) => store.atOneMoment(() => reportOf(store)));
}

function runIds(): string[] {
  let index: RunIndex | undefined;
  try {
    return (index = new RunIndex()).runIds();
  } catch (error) {
    throw explained(error, statePath());
  } finally {
    index?.close();
  }
}

/** Newest first, without the damaged ones. */
export const allRuns = (orgId?: string): RunReport[] =>
  runIds()
    .flatMap((runId) => lookAt(runId, (store) => reportOf(store)) ?? [])
    .filter(({ org }) => org.id === (orgId ?? org.id));

export const damagedRuns = (): Array<{ runId: string; reason: string }> =>
  runIds().flatMap((runId) => {
    let store: RunStore | undefined;
    try {
      if ((store = RunStore.open(runId))) reportOf(store);
      return [];
    } catch (error) {
      return isDamage(error) ? { runId, reason: error.message } : [];
    } finally {
      store?.close();
    }
  });
