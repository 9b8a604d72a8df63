import type { MigrationEvents } from '../migration/expand.js';
import { ResumableStop } from '../model/errors.js';
import { readPlan } from '../rows/readPlan.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { readAllowances } from '../salesforce/limits.js';
import type { RunIndex } from '../store/runIndex.js';
import type { RunStore } from '../store/runStore.js';
import {
  admit,
  announcing,
  checkStepName,
  type ConfirmDelete,
  type DeleteQuestion,
  refuseUnaskedDelete,
} from './admit.js';
import { conclude, isWorthResuming, stopOf } from './conclude.js';
import { createContext, type RunContext } from './context.js';
import { loadSteps } from './loadSteps.js';
import { messages } from './messages.js';
import { connectToOrgOf } from './orgOfRun.js';
import { shortAllowance } from './preflight.js';
import { forgetInsertedRows } from './repeats/remember.js';
import { reportOf, type RunReport } from './report.js';

/** How the engine speaks to whoever started it. It never prints. */
export type RunEvents = MigrationEvents & {
  onStart?(runId: string): void;
  onProgress?(report: RunReport): void;
  onTrouble?(reason: string): void;
  confirmDelete?: ConfirmDelete;
  /** Tells of a delete that needs no answer. */
  onDelete?: (question: DeleteQuestion) => void;
};

export type DriveOptions = {
  events: RunEvents;
  waitMs?: number;
  untilStep?: string;
  /** The org that a new migration reads. */
  source?: ConnectedOrg;
};

const SAVE_EVERY_MS = 1000;

/**
 * Takes a locked run as far as it can go: `run`, `resume`, `retry` and `cancel` are all this. It throws only for a
 * run that has sent nothing and would fail the same way again; a new one is then removed.
 */
export async function drive(
  store: RunStore,
  org: ConnectedOrg,
  index: RunIndex,
  options: DriveOptions & { isNew?: boolean },
): Promise<RunReport> {
  const { record } = store;
  const { events, waitMs } = options;
  const context = createContext(store, org);
  const { stop } = context;

  const before = { elapsedMs: record.elapsedMs - performance.now(), apiCalls: record.apiCalls };
  let savedAt = 0;
  const save = (): void => {
    savedAt = performance.now();
    record.elapsedMs = before.elapsedMs + savedAt;
    record.apiCalls = before.apiCalls + org.client.apiCalls;
    store.save();
  };
  const onTick = (): void => {
    if (performance.now() - savedAt < SAVE_EVERY_MS) return;
    save();
    events.onProgress?.(reportOf(store));
  };

  record.stop = record.live = undefined;
  record.pid = process.pid;
  save();
  org.client.onTrouble = (reason) => events.onTrouble?.(reason);
  events.onStart?.(store.id);
  const timer =
    waitMs === undefined
      ? undefined
      : setTimeout(
          () => stop.abort(new ResumableStop(messages.createError('error.waitOver'))),
          Math.min(waitMs, 2 ** 31 - 1),
        );
  await readAndLoad(context, index, options, onTick).catch((error: unknown) => stop.abort(error));
  clearTimeout(timer);

  if (stop.reason && !isWorthResuming(store, stop.reason) && (options.isNew || record.phase === 'reading')) {
    if (options.isNew) {
      forgetInsertedRows(store);
      index.forget(store.id);
      store.remove();
    }
    throw stop.reason;
  }
  try {
    conclude(context);
    save();
  } catch (error) {
    // With a full disk the journal is still right, and only these last figures are lost.
    record.stop ??= stopOf(error as Error);
  }
  return reportOf(store, false);
}

async function readAndLoad(
  context: RunContext,
  index: RunIndex,
  options: DriveOptions & { isNew?: boolean },
  onTick: () => void,
): Promise<void> {
  const { store, org, stop } = context;
  const { record } = store;
  const { events, untilStep } = options;
  if (record.phase === 'reading') {
    if (store.isCancelRequested) return;
    refuseUnaskedDelete(context, events.confirmDelete);
    if (record.plan.migration) {
      const { expandMigration } = await import('../migration/expand.js');
      const source = options.source ?? (await connectToOrgOf(store, undefined, record.source));
      await expandMigration(context, source, index, events);
      checkStepName(record.plan, untilStep);
    }
  }

  const steps = await readPlan(store, org.schema, events);
  const allowances = await readAllowances(org.client);
  if (record.phase === 'reading')
    await admit(context, steps, index, record.consent.delete ? announcing(events.onDelete) : events.confirmDelete);
  const shortage = options.isNew ? shortAllowance(steps, allowances) : undefined;
  if (shortage) return stop.drain(shortage);

  if (!store.isCancelRequested) for (const rows of steps) reopenAfterEarlyStop(store, rows);
  await loadSteps(context, steps, {
    allowances,
    index,
    onTick,
    until: steps.find(({ step }) => step.name === untilStep),
  });
}

function reopenAfterEarlyStop(store: RunStore, { index, outcomes }: StepRows): void {
  const step = store.record.steps[index];
  if (!step.reopenFailed) return;
  step.reopenFailed = false;
  store.save(() => outcomes.reopenFailed());
}
