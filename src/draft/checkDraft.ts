import { type Outline, outlineOf } from '../analysis/outline.js';
import { withPreview } from '../analysis/preview.js';
import { isAboutLoad } from '../analysis/refusal.js';
import { completePlan, stepWithDefaults } from '../plan/planFile.js';
import type { Host } from '../run/host.js';
import { openSteps } from '../run/openSteps.js';
import { plannedSteps } from '../run/planProvider.js';
import { readSources } from '../run/readSources.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { newRunRecord } from '../store/runRecord.js';
import type { DraftStep } from './draftStep.js';
import type { Draft } from './draftSteps.js';
import { todoFrom } from './todo.js';
import { pinFormats } from './writePlan.js';

/**
 * Reads every file whole, as a run would, and pins its formats. It gives the outline of a draft that can run, and
 * otherwise leaves a `todo` in each step that cannot.
 */
export async function checkDraft(draft: Draft, org: ConnectedOrg, host: Host): Promise<Outline | undefined> {
  const isSettled = (): boolean => draft.stubs.length === 0 && draft.steps.every(({ step }) => !step.todo);
  let failure: Error | undefined;
  try {
    if (isSettled()) return await outlineDraft(draft, org, host);
  } catch (error) {
    if (draft.isOneFile || !isAboutLoad(error)) throw error;
    failure = error;
  }
  // Read together, the files stop at the first fault and do not say whose it is.
  for (const each of draft.steps.filter(({ step }) => !step.todo)) await checkAlone(each, org, host);
  if (failure && isSettled()) draft.steps[0].step.todo = [todoFrom(failure, draft.steps[0].step.file)];
  return undefined;
}

async function outlineDraft({ steps, warnings }: Draft, org: ConnectedOrg, host: Host): Promise<Outline> {
  const plan = completePlan(
    steps.map(({ step }) => step),
    process.cwd(),
  );
  return withPreview(host, plan, org, async (preview) => {
    steps.forEach((step, index) => pinFormats(step, preview.store.record.steps[index]));
    warnings.push(...preview.warnings);
    return (await outlineOf(preview)).outline;
  });
}

async function checkAlone(draft: DraftStep, org: ConnectedOrg, host: Host): Promise<void> {
  const step = stepWithDefaults(draft.step, process.cwd());
  const store = host.state.scratchRun(newRunRecord({ steps: [step] }, org.client.session));
  try {
    await readSources(
      { store, org, signal: host.signal },
      plannedSteps(),
      (event) => event.type === 'reading' && host.onEvent?.(event),
    );
    await openSteps(store, org.schema);
    pinFormats(draft, store.record.steps[0]);
  } catch (error) {
    draft.step.todo = [todoFrom(error, step.file)];
  } finally {
    store.remove();
  }
}
