import { ResumableStop } from '../model/errors.js';
import { conclude } from '../run/conclude.js';
import { createContext } from '../run/context.js';
import type { Host } from '../run/host.js';
import { loadSteps } from '../run/loadSteps.js';
import { openSteps } from '../run/openSteps.js';
import type { ReadingRun } from '../run/planProvider.js';
import type { RunStore } from '../store/runStore.js';
import { hasWorkInOrg } from '../transport/jobsOfRun.js';
import { LONGEST_BATCH_MS } from '../transport/landing.js';
import { messages } from './messages.js';

/**
 * Waits for the batches that a stopped run has left in the org, and sends nothing more. They are not aborted: the
 * user has yet to agree, and an abort can leave rows unknown.
 */
export async function settleRun(
  run: RunStore,
  { org, signal }: ReadingRun,
  host: Pick<Host, 'providerOf'>,
): Promise<void> {
  if (!hasWorkInOrg(run.journal) || run.record.phase === 'reading') return;
  const earlierStop = run.record.stop;
  const context = createContext(run, org);
  const onlySettling = new ResumableStop(messages.createError('error.onlySettled'));
  const abort = (): void => context.stop.abort(signal?.reason);
  signal?.addEventListener('abort', abort);
  context.stop.drain(onlySettling);

  const steps = await openSteps(run, org.schema, await host.providerOf(run.record));
  await loadSteps(context, steps, { allowances: {}, onTick: () => {} });
  signal?.removeEventListener('abort', abort);
  conclude(context);
  run.record.stop &&= earlierStop ?? run.record.stop;
  run.save();
  if (context.stop.isAborted) throw new ResumableStop(messages.createError('error.notSettled', [run.id]));
  if (run.journal.held().some(({ hold }) => Date.now() - (hold?.since ?? 0) < LONGEST_BATCH_MS))
    throw messages.createError('error.mayStillSave', [run.id]);
}
