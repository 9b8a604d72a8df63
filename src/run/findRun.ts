import { isDamage, messages as storeMessages } from '../store/faults.js';
import type { RunStore } from '../store/runStore.js';
import type { StateFolder } from '../store/stateFolder.js';
import { messages } from './messages.js';
import { reportOf, type RunReport } from './report.js';

export type RunList = { runs: RunReport[]; damaged: Array<{ runId: string; reason: string }> };

/** The run of that Id, or else the newest that `isPreferred`, or else the newest. The caller closes it. */
export function findRun(state: StateFolder, runId?: string, isPreferred?: (store: RunStore) => boolean): RunStore {
  const runIds = state.index.runIds();
  const id = runId ?? (isPreferred && runIds.find((each) => state.lookAt(each, isPreferred))) ?? runIds.at(0);
  if (id === undefined) throw messages.createError('error.noRuns');
  let store: RunStore | undefined;
  try {
    store = runIds.includes(id) ? state.openRun(id) : undefined;
  } catch (error) {
    throw aboutRun(state, id, error);
  }
  if (!store) throw messages.createError('error.unknownRun', [id]);
  return store;
}

export async function withRun<T>(
  state: StateFolder,
  runId: string | undefined,
  use: (store: RunStore) => T | Promise<T>,
  isPreferred?: (store: RunStore) => boolean,
): Promise<T> {
  const store = findRun(state, runId, isPreferred);
  try {
    return await use(store);
  } catch (error) {
    throw aboutRun(state, store.id, error);
  } finally {
    store.close();
  }
}

/** Any error may come of a run's being damaged, or of a `clean` that has taken it away meanwhile. */
function aboutRun(state: StateFolder, id: string, error: unknown): unknown {
  if (isDamage(error)) return storeMessages.createError('error.damagedRun', [id, error.message], [id]);
  return state.hasRun(id) && state.index.runIds().includes(id) ? error : messages.createError('error.unknownRun', [id]);
}

/** Without a `runId`, the newest run, or the newest in that org. */
export async function statusOf(state: StateFolder, runId?: string, orgId?: string): Promise<RunReport> {
  const newestOfOrg = orgId && !runId ? listRuns(state, orgId).runs.at(0) : undefined;
  if (orgId && !runId && !newestOfOrg) throw messages.createError('error.noRuns');
  return newestOfOrg ?? withRun(state, runId, async (store) => store.atOneMoment(() => reportOf(store)));
}

/** Newest first. */
export function listRuns(state: StateFolder, orgId?: string): RunList {
  const list: RunList = { runs: [], damaged: [] };
  for (const runId of state.index.runIds()) {
    state.lookAt(
      runId,
      (store) => store.record.org.id === (orgId ?? store.record.org.id) && list.runs.push(reportOf(store)),
      ({ message }) => list.damaged.push({ runId, reason: message }),
    );
  }
  return list;
}

/** The run that has begun to reverse this one. One that ended before it passed its checks does not count. */
export function undoOf({ record: { undoneBy }, state }: RunStore): string | undefined {
  const counts =
    undoneBy && (state.index.hasLoads(undoneBy) || state.lookAt(undoneBy, ({ isFinished }) => !isFinished));
  return counts ? undoneBy : undefined;
}
