import type { Org } from '@salesforce/core';
import { claimOrgs } from '../migration/history.js';
import type { Plan, Step } from '../model/plan.js';
import { readPlan } from '../rows/readPlan.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { markReplaceable } from '../store/knownOutputs.js';
import { RunIndex } from '../store/runIndex.js';
import { newRunRecord } from '../store/runRecord.js';
import { RunStore } from '../store/runStore.js';
import { hasWorkInOrg } from '../transport/transports.js';
import { applyCorrections } from './corrections.js';
import { announcing, checkStepName, confirmDeletes } from './admit.js';
import { drive, type DriveOptions } from './drive.js';
import { withIndex, withRun } from './findRun.js';
import { messages } from './messages.js';
import { connectToOrgOf } from './orgOfRun.js';
import { RepeatGuard } from './repeats/guard.js';
import { refuseIfOvertaken } from './repeats/loads.js';
import { reportOf, type RunReport } from './report.js';

export type StartOptions = DriveOptions & { force?: boolean; noPrompt?: boolean };

/** `settings` replace those of every step. */
export type ContinueOptions = StartOptions & { runId?: string; org?: Org; settings: Partial<Step> };

export async function startRun(plan: Plan, org: ConnectedOrg, options: StartOptions): Promise<RunReport> {
  if (!plan.migration) checkStepName(plan, options.untilStep);
  const noPrompt = options.noPrompt === true;
  const consent = { repeat: options.force === true, delete: noPrompt, migration: noPrompt };
  const record = newRunRecord(plan, org.client.session, consent, options.source?.client.session);
  return withIndex(async (index) => {
    const store = RunStore.create(RunIndex.newRunId(), record);
    try {
      index.add(store.id);
    } catch (error) {
      store.remove();
      throw error;
    }
    return drive(store, org, index, { ...options, isNew: true }).finally(() => store.close());
  });
}

/** Resuming a finished run only reports it, so that a script may resume until it is done. */
export const resumeRun = async (options: ContinueOptions): Promise<RunReport> =>
  withRun(options.runId, async (store, index) => {
    lock(store);
    if (store.isFinished && !hasWorkInOrg(store.journal)) return reportOf(store, false);
    // A cancelled run only settles what it has sent.
    const force = options.force || store.record.phase === 'cancelled';
    const org = await prepareToContinue(store, index, { ...options, force }, 'resume');
    store.record.consent.delete ||= options.noPrompt === true;
    store.record.consent.migration ||= options.noPrompt === true;
    store.record.consent.repeat ||= options.force === true;
    return drive(store, org, index, options);
  });

export const retryRun = async (
  options: ContinueOptions & { fixedFolder?: string; reading: Partial<Step> },
): Promise<RunReport> =>
  withRun(options.runId, async (store, index) => {
    lock(store);
    if (!store.isFinished) throw messages.createError('error.notFinished', [store.id], [store.id]);
    if (!index.hasLoads(store.id)) throw messages.createError('error.neverStarted', [store.id]);
    const org = await prepareToContinue(store, index, options, 'retry');
    const { fixedFolder, noPrompt, events } = options;
    const taken = fixedFolder ? await applyCorrections(store, org, fixedFolder, options.reading, events) : [];
    const steps = await readPlan(store, org.schema);
    // Another run may have saved these rows since this one failed to.
    const guard = await RepeatGuard.check({ store, org }, steps, index, options.force || store.record.consent.repeat);
    // A corrected delete may name other records, so it is asked about again.
    const confirm = noPrompt ? announcing(events.onDelete) : events.confirmDelete;
    if (fixedFolder && (confirm || !noPrompt)) await confirmDeletes(steps, org, confirm);
    await guard.claim(() => {
      store.record.phase = 'loading';
      store.isCancelRequested = false;
      for (const { outcomes } of steps) outcomes.reopenFailed();
    });
    markReplaceable(taken);
    store.removeStaleRowFiles();
    return drive(store, org, index, options);
  });

function lock(store: RunStore): void {
  if (!store.tryLock()) throw messages.createError('error.alreadyDriven', [store.id], [store.id]);
}

async function prepareToContinue(
  store: RunStore,
  index: RunIndex,
  options: ContinueOptions,
  command: string,
): Promise<ConnectedOrg> {
  const { plan } = store.record;
  if (plan.steps.length > 0) checkStepName(plan, options.untilStep);
  if (plan.migration) {
    claimOrgs(store, index);
    plan.migration.tuning = { ...plan.migration.tuning, ...options.settings };
  }
  if (!options.force) refuseIfOvertaken(store, index, command);
  for (const step of plan.steps) Object.assign(step, options.settings);
  return connectToOrgOf(store, options.org);
}
