import { Messages } from '@salesforce/core';
import { planLocks } from '../locks/lockPlan.js';
import { RowState } from '../model/outcome.js';
import type { Step } from '../model/plan.js';
import { mainPass } from '../rows/rounds/pass.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { KnownOutputs } from '../store/knownOutputs.js';
import type { RunRecord } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { checkStepName } from './admit.js';
import { confirmChanges } from './consent.js';
import { applyCorrections } from './corrections/applyCorrections.js';
import { takeCompletedTables } from './corrections/completedTables.js';
import { drive, type DriveOptions } from './drive.js';
import { confirmResumingDespiteEdits, warnOfEditsBeforeRetry } from './editedInputs.js';
import { undoOf, withRun } from './findRun.js';
import type { Host } from './host.js';
import { messages } from './messages.js';
import { openSteps } from './openSteps.js';
import { RepeatGuard } from './repeats/guard.js';
import { refuseIfOvertaken } from './repeats/loads.js';
import { reportOf, type RunReport } from './report.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const undoMessages = Messages.loadMessages('sf-plugin-bulkload', 'undo');

export type RunOptions = DriveOptions & {
  /** Loads rows that earlier runs have inserted, and goes on although a later run has loaded the same object. */
  force?: boolean;
  /** Agrees beforehand to whatever would be asked. */
  noPrompt?: boolean;
};

export type ResumeOptions = RunOptions & {
  /** Default: the newest run. */
  runId?: string;
  /** They replace those of every step. */
  settings?: Partial<Step>;
};

export type RetryOptions = ResumeOptions & {
  /** Holds corrected result files. */
  fixedFolder?: string;
  /** How those files are read. */
  reading?: Partial<Step>;
};

export async function startRun(
  host: Host,
  record: RunRecord,
  org: ConnectedOrg,
  options: RunOptions,
): Promise<RunReport> {
  checkPlannedStep(record, options);
  agree(record, options);
  const store = host.state.createRun(record);
  return drive(store, org, host, { ...options, isNew: true }).finally(() => store.close());
}

/** Resuming a finished run only reports it, so that a script may resume until it is done. */
export const resumeRun = async (host: Host, options: ResumeOptions): Promise<RunReport> =>
  withRun(host.state, options.runId, async (store) => {
    lock(store);
    if (store.isFinished && !store.journal.hasOpenAttempts) return reportOf(store, false);
    // A cancelled run only settles what it has sent.
    const force = options.force || store.record.phase === 'cancelled';
    const org = await prepareToContinue(host, store, { ...options, force }, 'resume');
    await confirmResumingDespiteEdits(store, host, options.noPrompt);
    agree(store.record, options);
    return drive(store, org, host, options);
  });

export const retryRun = async (host: Host, options: RetryOptions): Promise<RunReport> =>
  withRun(host.state, options.runId, async (store) => {
    lock(store);
    if (!store.isFinished) throw messages.createError('error.notFinished', [store.id], [store.id, store.id]);
    if (!host.state.index.hasLoads(store.id)) throw messages.createError('error.neverStarted', [store.id]);
    const org = await prepareToContinue(host, store, options, 'retry');
    const { fixedFolder, reading = {}, noPrompt = false } = options;
    if (!fixedFolder && Object.keys(reading).length > 0)
      host.onEvent?.({ type: 'warning', message: messages.getMessage('warning.nothingToRead') });
    if (!fixedFolder) warnOfEditsBeforeRetry(store, host);
    const provider = await host.providerOf(store.record);
    await provider.beforeRetrying?.({ store, org, signal: host.signal }, options);
    await takeCompletedTables(store);
    const taken = fixedFolder ? await applyCorrections(store, org, fixedFolder, reading, host.onEvent) : [];
    const steps = await openSteps(store, org.schema, provider);
    // Another run may have saved these rows since this one failed to.
    const guard = await RepeatGuard.check(store, org, steps, options.force);
    // A corrected delete may name other records, so it is asked about again.
    if (fixedFolder) await confirmChanges(steps, org, host, noPrompt);
    await guard.claim(() => {
      store.record.phase = 'loading';
      store.isCancelRequested = false;
      for (const { outcomes } of steps) outcomes.reopenFailed();
    });
    new KnownOutputs(host.state).markReplaceable(taken);
    store.removeStaleRowFiles();
    return drive(store, org, host, options);
  });

function agree({ consent }: RunRecord, { force = false, noPrompt = false }: RunOptions): void {
  consent.force ||= force;
  consent.noPrompt ||= noPrompt;
}

/** A provider may give its steps only once it has read its source. */
function checkPlannedStep({ plan }: RunRecord, { untilStep }: RunOptions): void {
  if (plan.steps.length > 0) checkStepName(plan, untilStep);
}

function lock(store: RunStore): void {
  if (!store.tryLock()) throw messages.createError('error.alreadyDriven', [store.id], [store.id]);
  const undoId = undoOf(store);
  if (undoId) throw undoMessages.createError('error.undone', [store.id, undoId]);
}

async function prepareToContinue(
  host: Host,
  store: RunStore,
  options: ResumeOptions,
  command: string,
): Promise<ConnectedOrg> {
  const { settings = {} } = options;
  checkPlannedStep(store.record, options);
  (await host.providerOf(store.record)).beforeContinuing?.(store, settings);
  if (!options.force) refuseIfOvertaken(store, command);
  for (const step of store.record.plan.steps) Object.assign(step, settings);
  const org = await host.orgOf(store);
  if (settings.lockOn && store.record.phase !== 'reading') await refuseUnknownLocks(store, org, command);
  return org;
}

/** Before the run keeps them, since no flag takes them back. */
async function refuseUnknownLocks(store: RunStore, org: ConnectedOrg, command: string): Promise<void> {
  const due: number[] = [RowState.pending, ...(command === 'retry' ? [RowState.failed] : [])];
  for (const rows of await openSteps(store, org.schema))
    if (rows.outcomes.byRow.some((outcome) => due.includes(outcome))) await planLocks(mainPass(rows), org, false);
}
