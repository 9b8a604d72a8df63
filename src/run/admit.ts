import { isDelete, type Plan } from '../model/plan.js';
import { type Cascade, countCascades } from '../rows/cascade.js';
import { planLocks } from '../locks/lockPlan.js';
import { mainPass } from '../rows/rounds/pass.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunIndex } from '../store/runIndex.js';
import type { RunContext } from './context.js';
import { messages } from './messages.js';
import { refuseTooFewBatches } from './preflight.js';
import { RepeatGuard } from './repeats/guard.js';
import { assignmentRuleId } from './sending/jobSpec.js';

export type DeleteQuestion = {
  org: { username: string; instanceUrl: string };
  steps: Array<{ object: string; rows: number; isHard: boolean; cascades: Cascade[] }>;
};

/** Absent where nobody can answer. */
export type ConfirmDelete = (question: DeleteQuestion) => Promise<boolean>;

export function refuseUnaskedDelete({ store }: RunContext, confirm?: ConfirmDelete): void {
  const { plan, consent } = store.record;
  if (!confirm && !consent.delete && plan.steps.some(({ operation }) => isDelete(operation))) {
    throw messages.createError('error.deleteNeedsConsent', [], [], 2);
  }
}

export function checkStepName({ steps }: Plan, name: string | undefined): void {
  const names = steps.map((step) => step.name);
  if (name !== undefined && !names.includes(name))
    throw messages.createError('error.unknownStep', [name, names.join(', ')], [], 2);
}

/** Every check that can refuse a run, made before its first batch. */
export async function admit(
  { store, org }: RunContext,
  steps: StepRows[],
  index: RunIndex,
  confirm?: ConfirmDelete,
): Promise<void> {
  const guard = await RepeatGuard.check({ store, org }, steps, index);
  refuseTooFewBatches(steps);
  for (const rows of steps) {
    await assignmentRuleId(rows, org.client);
    if (rows.step.lockOn) await planLocks(mainPass(rows), org, false);
  }

  if (!store.record.consent.delete || confirm) await confirmDeletes(steps, org, confirm);
  await guard.claim(() => (store.record.phase = 'loading'));
}

/** For a delete that the user has agreed to beforehand. Undefined when nobody listens, which saves the counts. */
export const announcing = (tell?: (question: DeleteQuestion) => void): ConfirmDelete | undefined =>
  tell && (async (question) => Promise.resolve((tell(question), true)));

export async function confirmDeletes(steps: StepRows[], org: ConnectedOrg, confirm?: ConfirmDelete): Promise<void> {
  const asked = [];
  for (const rows of steps.filter(({ step }) => isDelete(step.operation))) {
    const { succeeded, unknown } = rows.outcomes.tally;
    const left = rows.count - succeeded - unknown;
    if (left > 0 && !confirm) throw messages.createError('error.deleteNeedsConsent', [], [], 2);
    if (left > 0)
      asked.push({
        object: rows.object.name,
        rows: left,
        isHard: rows.step.operation === 'hardDelete',
        cascades: await countCascades(rows, org),
      });
  }
  const { username, instanceUrl } = org.client.session;
  if (asked.length > 0 && !(await confirm?.({ org: { username, instanceUrl }, steps: asked })))
    throw messages.createError('error.deleteDeclined');
}
