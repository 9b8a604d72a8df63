import { ResumableStop } from '../model/errors.js';
import { LONGEST_TIMER_MS } from '../model/timers.js';
import { mainPass } from '../rows/rounds/pass.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { readAllowances } from '../salesforce/limits.js';
import type { RunStore } from '../store/runStore.js';
import { admit, checkStepName } from './admit.js';
import { conclude, isWorthResuming, stopOf } from './conclude.js';
import { refuseUnasked } from './consent.js';
import { createContext, type RunContext } from './context.js';
import { limitFailures } from './failureLimit.js';
import type { Host } from './host.js';
import { loadSteps } from './loadSteps.js';
import { messages } from './messages.js';
import { openSteps } from './openSteps.js';
import { shortAllowance } from './preflight.js';
import { readSources } from './readSources.js';
import { forgetInsertedRows } from './repeats/remember.js';
import { reportOf, type RunReport } from './report.js';
import { chooseApi } from './sending/chooseApi.js';

export type DriveOptions = {
  /** The run stops after this long, and can be resumed. */
  waitMs?: number;
  /** The run stops once this step is in, and can be resumed. */
  untilStep?: string;
  /** A trial: the run stops, and can be resumed, after this many of each step's unsent rows. */
  first?: number;
  /** The run stops once more rows than this have failed, in all steps together. It replaces any earlier limit. */
  maxFailures?: number;
};

const SAVE_EVERY_MS = 1000;

/**
 * Takes a locked run as far as it can go: `run`, `resume`, `retry` and `cancel` are all this. It throws only for a
 * run that has sent nothing and would fail the same way again; a new one is then removed.
 */
export async function drive(
  store: RunStore,
  org: ConnectedOrg,
  host: Host,
  options: DriveOptions & { isNew?: boolean },
): Promise<RunReport> {
  const { record } = store;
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
    host.onEvent?.({ type: 'progress', report: reportOf(store) });
  };
  record.stop = record.live = undefined;
  limitFailures(record.plan, options.maxFailures);
  record.pid = process.pid;
  store.save();
  host.onEvent?.({ type: 'started', report: reportOf(store, true) });

  const stopWaiting = stopWhenTold(context, host.signal, options.waitMs);
  await readAndLoad(context, host, options, onTick).catch((error: unknown) => stop.abort(error));
  stopWaiting();

  if (stop.reason && !isWorthResuming(store, stop.reason) && (options.isNew || record.phase === 'reading')) {
    if (options.isNew) {
      forgetInsertedRows(store);
      store.state.index.forget(store.id);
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

/** Gives the function that ends the listening. */
function stopWhenTold({ stop }: RunContext, signal: AbortSignal | undefined, waitMs: number | undefined): () => void {
  const onAbort = (): void => stop.abort(new ResumableStop(messages.createError('error.aborted')));
  const onWaitOver = (): void => stop.abort(new ResumableStop(messages.createError('error.waitOver')));
  const timer = waitMs === undefined ? undefined : setTimeout(onWaitOver, Math.min(waitMs, LONGEST_TIMER_MS));
  signal?.addEventListener('abort', onAbort);
  if (signal?.aborted) onAbort();
  return () => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  };
}

async function readAndLoad(
  context: RunContext,
  host: Host,
  { untilStep, first, isNew }: DriveOptions & { isNew?: boolean },
  onTick: () => void,
): Promise<void> {
  const { store, org, stop } = context;
  const provider = await host.providerOf(store.record);
  const isReading = store.record.phase === 'reading';
  if (isReading) {
    if (store.isCancelRequested) return;
    refuseUnasked(store, host);
    await readSources({ store, org, signal: stop.signal }, provider, host.onEvent);
    checkStepName(store.record.plan, untilStep);
  }
  const steps = await openSteps(store, org.schema, provider);
  const [allowances, ...apis] = await Promise.all([
    readAllowances(org.client),
    ...steps.map(async (rows) => chooseApi(mainPass(rows), org)),
  ]);
  if (isReading) await admit(store, org, steps, host);

  const shortage = isNew ? shortAllowance(steps, apis, allowances) : undefined;
  if (shortage) return stop.drain(shortage);
  if (!store.isCancelRequested) for (const rows of steps) reopenAfterEarlyStop(store, rows);
  await loadSteps(context, steps, {
    allowances,
    onTick,
    first,
    until: steps.find(({ step }) => step.name === untilStep),
  });
}

function reopenAfterEarlyStop(store: RunStore, { index, outcomes }: StepRows): void {
  const step = store.record.steps[index];
  if (!step.reopenFailed) return;
  step.reopenFailed = false;
  store.save(() => outcomes.reopenFailed());
}
