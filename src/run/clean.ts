import { keepRecordMap } from '../migration/history.js';
import { deleteFromOrg } from '../transport/transports.js';
import { removeFolder, runFolder } from '../store/folders.js';
import type { RunStore } from '../store/runStore.js';
import { connectToOrgOf } from './orgOfRun.js';
import { hashOlderRun, keepInsertedIds } from './repeats/remember.js';
import { allRuns, damagedRuns, statusOf, withIndex, withOtherRun } from './findRun.js';
import { messages } from './messages.js';
import { isFinished, type RunReport } from './report.js';

export type CleanResult = {
  cleaned: string[];
  /** Unfinished runs, which are never touched. */
  kept: string[];
  jobsDeleted: number;
  /** Bulk 2.0 jobs that could not be deleted now. The org purges them after seven days. */
  jobsLeft: number;
};

/** The runs that `clean` would delete, and those that it would keep. A damaged run goes only when it is named. */
export async function runsToClean(
  runId?: string,
): Promise<{ finished: RunReport[]; unfinished: RunReport[]; damaged: string[] }> {
  if (damagedRuns().some((run) => run.runId === runId))
    return { finished: [], unfinished: [], damaged: [runId as string] };
  const runs = runId ? [await statusOf(runId)] : allRuns();
  const unfinished = runs.filter(({ state }) => !isFinished(state));
  if (runId && unfinished.length > 0) throw messages.createError('error.notFinished', [runId], [runId]);
  return { finished: runs.filter(({ state }) => isFinished(state)), unfinished, damaged: [] };
}

/** Deletes the runs' folders and their own Bulk 2.0 jobs. What the guard against repeats needs of them stays. */
export const cleanRuns = async (runIds: string[]): Promise<CleanResult> =>
  withIndex(async (index) => {
    const result: CleanResult = { cleaned: [], kept: [], jobsDeleted: 0, jobsLeft: 0 };
    for (const runId of runIds) {
      let [isKept, rowsInOrg] = [false, [] as number[]];
      await withOtherRun(runId, async (store) => {
        // A retry may have started since the run was listed.
        if ((isKept = !store.tryLock() || !store.isFinished)) return;
        await keepWhatOutlives(store, result);
        rowsInOrg = store.loads.map(({ step }) => store.rowsInOrg(step));
        index.markCleaned(runId, rowsInOrg);
        store.remove();
      });
      (isKept ? result.kept : result.cleaned).push(runId);
      if (isKept) continue;
      // Of a damaged run, this is all that can be done.
      index.markCleaned(runId, rowsInOrg);
      removeFolder(runFolder(runId));
    }
    return result;
  });

async function keepWhatOutlives(store: RunStore, result: CleanResult): Promise<void> {
  const { deleted, left } = await deleteFromOrg(store.journal, async () => (await connectToOrgOf(store)).client);
  result.jobsDeleted += deleted;
  result.jobsLeft += left;
  await hashOlderRun(store, async () => (await connectToOrgOf(store)).schema).catch(() => undefined);
  keepInsertedIds(store);
  keepRecordMap(store);
}
