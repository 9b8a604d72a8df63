import { planLocks } from '../locks/lockPlan.js';
import { isDelete, type Plan } from '../model/plan.js';
import { countCascades } from '../rows/cascade.js';
import { mainPass } from '../rows/rounds/pass.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunStore } from '../store/runStore.js';
import type { DeleteQuestion, Host } from './host.js';
import { messages } from './messages.js';
import { refuseTooFewBatches } from './preflight.js';
import { RepeatGuard } from './repeats/guard.js';
import { assignmentRuleId } from './sending/loadSpec.js';

export function refuseUnaskedDelete({ record }: RunStore, { confirm }: Host): void {
  if (!confirm && !record.consent.noPrompt && record.plan.steps.some(({ operation }) => isDelete(operation)))
    throw messages.createError('error.deleteNeedsConsent', [], [], 2);
}

export function checkStepName({ steps }: Plan, name: string | undefined): void {
  const names = steps.map((step) => step.name);
  if (name !== undefined && !names.includes(name))
    throw messages.createError('error.unknownStep', [name, names.join(', ')], [], 2);
}

/** Every check that can refuse a run, made before its first batch. */
export async function admit(store: RunStore, org: ConnectedOrg, steps: StepRows[], host: Host): Promise<void> {
  const guard = await RepeatGuard.check(store, org, steps);
  refuseTooFewBatches(steps);
  for (const rows of steps) {
    await assignmentRuleId(rows, org.client);
    if (rows.step.lockOn) await planLocks(mainPass(rows), org, false);
  }
  await confirmDeletes(steps, org, host, store.record.consent.noPrompt);
  await guard.claim(() => (store.record.phase = 'loading'));
}

/** Deletes that the user has agreed to beforehand are only announced. */
export async function confirmDeletes(
  steps: StepRows[],
  org: ConnectedOrg,
  host: Host,
  isAgreed: boolean,
): Promise<void> {
  const { username, instanceUrl } = org.client.session;
  const question: DeleteQuestion = { type: 'delete', org: { username, instanceUrl }, steps: [] };
  for (const rows of isAgreed && !host.onEvent ? [] : steps.filter(({ step }) => isDelete(step.operation))) {
    const { succeeded, unknown, skipped } = rows.outcomes.tally;
    const left = rows.count - succeeded - unknown - skipped;
    if (left === 0) continue;
    if (!isAgreed && !host.confirm) throw messages.createError('error.deleteNeedsConsent', [], [], 2);
    const isHard = rows.step.operation === 'hardDelete';
    question.steps.push({ object: rows.object.name, rows: left, isHard, cascades: await countCascades(rows, org) });
  }
  if (question.steps.length === 0) return;
  if (isAgreed) host.onEvent?.(question);
  else if (!(await host.confirm?.(question))) throw messages.createError('error.deleteDeclined');
}
