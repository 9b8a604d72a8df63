import pLimit from 'p-limit';
import type { StepRows } from '../rows/stepRows.js';
import { unlessRefused } from '../model/errors.js';
import type { Attempt } from '../store/journal.js';
import type { RunContext } from './context.js';
import { kindOf } from './outcomes/rowErrors.js';
import { fetchResults, settle, type WillResend } from './outcomes/settle.js';
import type { Dispatcher } from './sending/dispatcher.js';
import { fence } from './sending/fence.js';

/** Learns what became of every batch that an earlier process left in the org. Nothing new is sent until it has. */
export async function reconcile(context: RunContext, dispatcher: Dispatcher, steps: StepRows[]): Promise<void> {
  const attempts = context.store.journal.unsettled();
  const doubted = attempts.filter(({ batchId }) => !batchId);
  for (const ofJob of Map.groupBy(doubted, ({ jobId }) => jobId).values()) await fence(context, ofJob);
  if (context.store.isCancelRequested) await abortJobs(context, attempts);

  const settling = attempts
    .filter(({ batchId }) => batchId)
    .map(async (attempt) => {
      const rows = steps.find(({ index }) => index === attempt.step) as StepRows;
      const { merged, rows: lines } = attempt.manifest;
      // Whatever stays pending is picked up by the next round, which has the retry policy.
      const staysPending: WillResend = (line, result) =>
        result.state !== 'failed' || kindOf(result.error) !== 'final' || (merged[lines[line]]?.length ?? 1) > 1;
      const status = await dispatcher.watcher.untilEnded(attempt);
      await dispatcher.downloads(async () =>
        settle(context, rows, attempt, status, await fetchResults(context, rows, attempt, status), staysPending),
      );
    });
  dispatcher.wake();
  await Promise.all(settling.map(async (each) => each.catch((error) => context.stop.abort(error))));
}

/** Stops the batches among `attempts` that have not started. */
export async function abortJobs({ apis }: RunContext, attempts: Attempt[]): Promise<void> {
  const jobs = new Map(attempts.map(({ jobId, api }) => [jobId, api]));
  await pLimit(4).map(jobs, async ([jobId, api]) => unlessRefused(apis[api].abort(jobId)));
}

/** An open job would sit in the org's list for a day. */
export async function closeJobs({ apis, store }: RunContext): Promise<void> {
  for (const { id, api, isOpen } of store.journal.jobs()) {
    if (!isOpen) continue;
    await unlessRefused(apis[api].close(id));
    store.journal.markClosed(id);
  }
}
