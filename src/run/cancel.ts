import { setTimeout as sleep } from 'node:timers/promises';
import { NotLoggedIn } from '../model/errors.js';
import { messages } from '../store/faults.js';
import type { RunStore } from '../store/runStore.js';
import { hasWorkInOrg } from '../transport/jobsOfRun.js';
import { markCancelled } from './conclude.js';
import { drive } from './drive.js';
import { withRun } from './findRun.js';
import type { Host } from './host.js';
import { reportOf, type RunReport } from './report.js';

const LOOK_EVERY_MS = 200;
const QUIET_WAIT_MS = 2000;
/** A driver saves its run every second while it loads. */
const LONGEST_SILENCE_MS = 15_000;

/**
 * A process that is driving the run does the cancelling itself; otherwise this one does. A run whose org cannot be
 * reached is cancelled all the same, and its batches stay in the journal for a later command to settle.
 */
export const cancelRun = async (host: Host, runId?: string): Promise<RunReport> =>
  withRun(
    host.state,
    runId,
    async (store) => {
      const isOver = (): boolean => store.isFinished && store.journal.unsettled().length === 0;
      if (isOver()) return reportOf(store, false);
      const org = await host.orgOf(store).catch(unlessLoggedOut);
      store.isCancelRequested = true;
      await takeOver(store, host);
      if (isOver()) return reportOf(store, false);

      let obstacle: string | undefined;
      if (hasWorkInOrg(store.journal)) {
        if (!(org instanceof NotLoggedIn)) await drive(store, org, host, {});
        if (isOver()) return reportOf(store, false);
        obstacle = org instanceof NotLoggedIn ? org.message : store.record.stop?.message;
      }
      store.save(() => markCancelled(store));
      const report = reportOf(store, false);
      if (isOver()) return report;
      return { ...report, notes: [...report.notes, messages.getMessage('note.cancelledAlone', [obstacle, store.id])] };
    },
    (store) => !store.isFinished,
  );

function unlessLoggedOut(error: unknown): NotLoggedIn {
  if (error instanceof NotLoggedIn) return error;
  throw error;
}

async function takeOver(store: RunStore, { onEvent }: Host): Promise<void> {
  const startedAt = performance.now();
  let [heardAt, elapsedMs, hasWarned] = [startedAt, store.record.elapsedMs, false];
  while (!store.tryLock()) {
    await sleep(LOOK_EVERY_MS);
    const now = performance.now();
    if (store.reread().elapsedMs !== elapsedMs) [heardAt, elapsedMs] = [now, store.record.elapsedMs];
    if (now - heardAt > LONGEST_SILENCE_MS) {
      const tokens = [store.id, `pid ${store.record.pid ?? '?'}`];
      throw messages.createError('error.silentDriver', tokens, [store.id], 69);
    }
    if (hasWarned || now - startedAt < QUIET_WAIT_MS) continue;
    hasWarned = true;
    onEvent?.({ type: 'warning', message: messages.getMessage('warning.waitingForDriver', [store.id]) });
  }
}
