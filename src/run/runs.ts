import { setTimeout as sleep } from 'node:timers/promises';
import type { Org } from '@salesforce/core';
import { claimOrgs } from '../migration/history.js';
import type { Plan, Step } from '../model/plan.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { RunIndex } from '../store/runIndex.js';
import { newRunRecord } from '../store/runRecord.js';
import { RunStore } from '../store/runStore.js';
import { applyCorrections } from './corrections.js';
import { checkStepName, confirmCorrectedDeletes } from './admit.js';
import { markCancelled } from './conclude.js';
import { drive, type DriveOptions } from './drive.js';
import { withRun } from './findRun.js';
import { messages } from './messages.js';
import { connectToOrgOf } from './orgOfRun.js';
import { refuseIfOvertaken, refuseRepeats } from './repeats.js';
import { reportOf, type RunReport } from './report.js';

export type StartOptions = DriveOptions & { force?: boolean; noPrompt?: boolean };

/** `settings` replace those of every step. */
export type ContinueOptions = StartOptions & { runId?: string; org?: Org; settings: Partial<Step> };

export async function startRun(plan: Plan, org: ConnectedOrg, options: StartOptions): Promise<RunReport> {
  if (!plan.migration) checkStepName(plan, options.untilStep);
  const index = new RunIndex();
  const noPrompt = options.noPrompt === true;
  const consent = { repeat: options.force === true, delete: noPrompt, migration: noPrompt };
  const record = newRunRecord(plan, org.client.session, consent, options.source?.client.session);
  const store = RunStore.create(RunIndex.newRunId(), record);
  try {
    index.add(store.id);
    return await drive(store, org, index, { ...options, isNew: true });
  } finally {
    store.close();
    index.close();
  }
}

/** Resuming a finished run only reports it, so that a script may resume until it is done. */
export const resumeRun = async (options: ContinueOptions): Promise<RunReport> =>
  withRun(options.runId, async (store, index) => {
    lock(store);
    if (store.isFinished) return reportOf(store, false);
    const org = await prepareToContinue(store, index, options, 'resume');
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
    if (options.fixedFolder) await applyCorrections(store, org, options.fixedFolder, options.reading, options.events);
    // A corrected delete may name other records, so it is asked about again.
    if (options.fixedFolder && !options.noPrompt)
      await confirmCorrectedDeletes(store, org, options.events.confirmDelete);
    store.record.phase = 'loading';
    index.atomically(() => {
      // Another run of the same rows may have saved them since this one failed to.
      if (!options.force) refuseRepeats(store, index);
      store.save(() => {
        store.isCancelRequested = false;
        store.record.steps.forEach((_, step) => store.outcomes(step).reopenFailed());
      });
    });
    store.removeStaleRowFiles();
    return drive(store, org, index, options);
  });

/** A process that is driving the run does the cancelling itself; otherwise this one does. */
export const cancelRun = async (options: DriveOptions & { runId?: string; org?: Org }): Promise<RunReport> =>
  withRun(
    options.runId,
    async (store, index) => {
      if (store.isFinished) return reportOf(store, false);
      const given = options.org && (await connectToOrgOf(store, options.org));
      store.isCancelRequested = true;
      while (!store.tryLock()) await sleep(200);
      if (store.isFinished) return reportOf(store, false);
      const hasWorkInOrg = store.journal.unsettled().length > 0 || store.journal.jobs().some(({ isOpen }) => isOpen);
      if (hasWorkInOrg) return drive(store, given ?? (await connectToOrgOf(store)), index, options);
      store.save(() => markCancelled(store));
      return reportOf(store, false);
    },
    (store) => !store.isFinished,
  );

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
