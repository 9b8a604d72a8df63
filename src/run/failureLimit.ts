import { Messages } from '@salesforce/core';
import { ResumableStop } from '../model/errors.js';
import type { Plan, Step } from '../model/plan.js';
import { count } from '../model/text.js';
import type { RunContext } from './context.js';
import { pendingRows } from './rowsLeft.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'trials');

/** Gives the whole run one limit, in place of any that it or its steps had. */
export function limitFailures(plan: Plan, limit: number | undefined): void {
  if (limit === undefined) return;
  plan.maxFailures = limit;
  for (const step of plan.steps) step.maxFailures = undefined;
}

const limitOfRun = ({ maxFailures, migration }: Plan): number | undefined => maxFailures ?? migration?.maxFailures;

/**
 * A batch in the org cannot be called back. So under a limit a step starts with one batch, and never has more than
 * twice as many rows out as have come back.
 */
export const mustHearBack = (plan: Plan, step: Step, rows: { out: number; back: number }): boolean =>
  (step.maxFailures ?? limitOfRun(plan)) !== undefined && rows.out > 0 && rows.out >= rows.back * 2;

/** Sends nothing more once the run, or one of its steps, has more failed rows than its limit. */
export function stopAtFailureLimit({ store, stop }: RunContext): void {
  const { plan } = store.record;
  const limits = [limitOfRun(plan), ...plan.steps.map(({ maxFailures }) => maxFailures)];
  if (stop.reason || limits.every((limit) => limit === undefined)) return;
  const ofSteps = plan.steps.map((_, step) => store.tally(step).failed);
  const failed = [ofSteps.reduce((sum, each) => sum + each, 0), ...ofSteps];
  const over = limits.findIndex((limit = Infinity, place) => failed[place] > limit);
  if (over < 0 || pendingRows(store) === 0) return;
  const whose =
    over === 0 ? messages.getMessage('info.run') : messages.getMessage('info.step', [plan.steps[over - 1].name]);
  stop.drain(
    new ResumableStop(
      messages.createError('error.tooManyFailures', [whose, count(limits[over] as number)], [store.id]),
    ),
  );
}
