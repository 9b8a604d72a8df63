import { planLocks } from '../locks/lockPlan.js';
import { RowState } from '../model/outcome.js';
import { type Plan } from '../model/plan.js';
import { mainPass } from '../rows/rounds/pass.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunStore } from '../store/runStore.js';
import { confirmChanges } from './consent.js';
import { confirmErasing } from './erasing.js';
import { undoLimitsOf } from './history/limits.js';
import type { Host } from './host.js';
import { messages } from './messages.js';
import { refuseTooFewBatches } from './preflight.js';
import { RepeatGuard } from './repeats/guard.js';
import { refuseUnfitApi } from './sending/chooseApi.js';
import { versionFault } from './sending/duplicates.js';
import { assignmentRuleId } from './sending/loadSpec.js';
import { refuseSuspectColumns } from './suspectColumns.js';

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
    refuseUnsendable(rows, org);
    await assignmentRuleId(rows, org.client);
    await refuseSuspectColumns(rows, org);
    if (rows.step.lockOn) await planLocks(mainPass(rows), org, false);
  }
  // An undo has shown its own plan, and asked.
  if (!store.record.undo) {
    for (const rows of steps) {
      for (const message of await undoLimitsOf(rows, org)) {
        store.note(message);
        host.onEvent?.({ type: 'warning', message });
      }
    }
    if (!store.record.consent.noPrompt) await confirmErasing(steps, org, host);
    await confirmChanges(steps, org, host, store.record.consent.noPrompt);
  }
  await guard.claim(() => (store.record.phase = 'loading'));
}

function refuseUnsendable(rows: StepRows, org: ConnectedOrg): void {
  if (!rows.outcomes.byRow.includes(RowState.pending)) return;
  const pass = mainPass(rows);
  refuseUnfitApi(pass);
  const fault = versionFault(pass, org);
  if (fault) throw fault;
}
