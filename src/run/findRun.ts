import { RunIndex } from '../store/runIndex.js';
import { RunStore } from '../store/runStore.js';
import { messages } from './messages.js';
import { reportOf, type RunReport } from './report.js';

/** Calls `use` with the run of that Id, or else the newest that `isPreferred`, or else the newest. */
export async function withRun<T>(
  runId: string | undefined,
  use: (store: RunStore, index: RunIndex) => T | Promise<T>,
  isPreferred?: (store: RunStore) => boolean,
): Promise<T> {
  const index = new RunIndex();
  let store: RunStore | undefined;
  try {
    const runIds = index.runIds();
    const preferred = isPreferred && runIds.find((id) => lookAt(id, isPreferred));
    const id = runId ?? preferred ?? runIds.at(0);
    if (id === undefined) throw messages.createError('error.noRuns');
    store = runIds.includes(id) ? RunStore.open(id) : undefined;
    if (!store) throw messages.createError('error.unknownRun', [id]);
    return await use(store, index);
  } finally {
    store?.close();
    index.close();
  }
}

/** Undefined for a run whose folder is gone. */
export function lookAt<T>(runId: string, look: (store: RunStore) => T): T | undefined {
  const store = RunStore.open(runId);
  try {
    return store && look(store);
  } finally {
    store?.close();
  }
}

export async function statusOf(runId?: string, orgId?: string): Promise<RunReport> {
  const newestOfOrg = orgId && !runId ? allRuns(orgId).at(0) : undefined;
  if (orgId && !runId && !newestOfOrg) throw messages.createError('error.noRuns');
  return newestOfOrg ?? withRun(runId, async (store) => store.atOneMoment(() => reportOf(store)));
}

/** Newest first. */
export function allRuns(orgId?: string): RunReport[] {
  const index = new RunIndex();
  try {
    return index
      .runIds()
      .flatMap((runId) => lookAt(runId, (store) => reportOf(store)) ?? [])
      .filter(({ org }) => org.id === (orgId ?? org.id));
  } finally {
    index.close();
  }
}
