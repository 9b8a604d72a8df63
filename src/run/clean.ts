import { keepRecordMap } from '../migration/history.js';
import { Bulk2 } from '../transport/bulk2/bulk2Api.js';
import { RunIndex } from '../store/runIndex.js';
import { RunStore } from '../store/runStore.js';
import { connectToOrgOf } from './orgOfRun.js';
import { rowsInOrg } from './repeats.js';
import { allRuns, statusOf } from './findRun.js';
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

/** The runs that `clean` would delete, and those that it would keep. */
export async function runsToClean(runId?: string): Promise<{ finished: RunReport[]; unfinished: RunReport[] }> {
  const runs = runId ? [await statusOf(runId)] : allRuns();
  const unfinished = runs.filter(({ state }) => !isFinished(state));
  if (runId && unfinished.length > 0) throw messages.createError('error.notFinished', [runId], [runId]);
  return { finished: runs.filter(({ state }) => isFinished(state)), unfinished };
}

/** Deletes the runs' folders and their own Bulk 2.0 jobs. What each loaded stays in the index, to refuse repeats. */
export async function cleanRuns(runIds: string[]): Promise<CleanResult> {
  const result: CleanResult = { cleaned: [], kept: [], jobsDeleted: 0, jobsLeft: 0 };
  const index = new RunIndex();
  for (const runId of runIds) {
    const store = RunStore.open(runId);
    // A retry may have started since the run was listed.
    if (!store?.tryLock() || !store.isFinished) {
      store?.close();
      result.kept.push(runId);
      continue;
    }
    const jobs = store.journal.jobs().filter(({ api }) => api === 'bulk2');
    const deleted =
      jobs.length > 0
        ? await deleteJobs(
            store,
            jobs.map(({ id }) => id),
          )
        : 0;
    result.jobsDeleted += deleted;
    result.jobsLeft += jobs.length - deleted;
    keepRecordMap(store);
    index.markCleaned(
      runId,
      store.record.steps.map((_, step) => rowsInOrg(store, step)),
    );
    store.remove();
    result.cleaned.push(runId);
  }
  index.close();
  return result;
}

/** An org that is gone or logged out must not keep customer data on this computer, so it only ends the deleting. */
async function deleteJobs(store: RunStore, jobIds: string[]): Promise<number> {
  let deleted = 0;
  try {
    const bulk2 = new Bulk2((await connectToOrgOf(store)).client);
    for (const jobId of jobIds) if (await bulk2.delete(jobId)) deleted++;
    return deleted;
  } catch {
    return deleted;
  }
}
