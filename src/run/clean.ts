import type { RunStore } from '../store/runStore.js';
import { deleteFromOrg } from '../transport/deleteJobs.js';
import { listRuns, statusOf } from './findRun.js';
import type { Host } from './host.js';
import { messages } from './messages.js';
import { hashOlderRun, keepInsertedIds } from './repeats/remember.js';
import { isFinished, type RunReport } from './report.js';

const DAY_MS = 86_400_000;

export type CleanResult = {
  cleaned: string[];
  /** Unfinished runs, which are never touched, and those that are too recent. */
  kept: string[];
  jobsDeleted: number;
  /** Bulk 2.0 jobs that could not be deleted now. The org purges them after seven days. */
  jobsLeft: number;
};

/** `damaged` has a run only when that one is named. */
export type CleanQuestion = { type: 'clean'; runs: RunReport[]; damaged: string[] };

/** Deletes finished runs' folders and their own Bulk 2.0 jobs. What the guard against repeats needs of them stays. */
export async function cleanRuns(
  host: Host,
  { runId, olderThanDays = 0 }: { runId?: string; olderThanDays?: number },
  agree: (question: CleanQuestion) => Promise<void>,
): Promise<CleanResult> {
  const { state } = host;
  const all = listRuns(state);
  const damaged = all.damaged.map((run) => run.runId).filter((id) => id === runId);
  const chosen = !runId ? all.runs : damaged.length > 0 ? [] : [await statusOf(state, runId)];
  const since = Date.now() - olderThanDays * DAY_MS;
  const isRecent = ({ runId: id, createdAt }: RunReport): boolean =>
    olderThanDays > 0 &&
    (Date.parse(createdAt) > since ||
      state.lookAt(id, ({ journal }) => journal.hadBatchBetween(since, Infinity)) === true);
  const {
    finished = [],
    unfinished = [],
    recent = [],
  } = Object.groupBy(chosen, (run) => (!isFinished(run.state) ? 'unfinished' : isRecent(run) ? 'recent' : 'finished'));
  if (runId && unfinished.length > 0) throw messages.createError('error.notFinished', [runId], [runId, runId]);
  if (finished.length + damaged.length > 0) await agree({ type: 'clean', runs: finished, damaged });

  const result: CleanResult = {
    cleaned: [],
    kept: [...unfinished, ...recent].map((run) => run.runId),
    jobsDeleted: 0,
    jobsLeft: 0,
  };
  for (const run of finished) {
    const isSound = await state.visit(run.runId, async (store) => {
      // A retry may have started since the run was listed.
      if (!store.tryLock() || !store.isFinished) return result.kept.push(store.id);
      await keepWhatOutlives(host, store, result);
      state.index.markCleaned(
        store.id,
        store.loads.map(({ step }) => store.rowsInOrg(step)),
      );
      store.remove();
      return result.cleaned.push(store.id);
    });
    // Some damage shows only once the outcomes are read.
    if (!isSound && state.hasRun(run.runId)) (runId ? damaged : result.kept).push(run.runId);
  }
  for (const id of damaged) {
    state.index.markCleaned(id, []);
    state.removeRun(id);
  }
  return { ...result, cleaned: [...result.cleaned, ...damaged] };
}

async function keepWhatOutlives(host: Host, store: RunStore, result: CleanResult): Promise<void> {
  const { deleted, left } = await deleteFromOrg(store.journal, async () => (await host.orgOf(store)).client);
  result.jobsDeleted += deleted;
  result.jobsLeft += left;
  await hashOlderRun(store, async () => (await host.orgOf(store)).schema).catch(() => undefined);
  keepInsertedIds(store);
  (await host.providerOf(store.record)).beforeCleaning?.(store);
}
