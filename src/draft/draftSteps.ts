import { basename } from 'node:path';
import { openStepFile } from '../mapping/columns/openStepFile.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { completePlan } from '../plan/planFile.js';
import type { Plan, StepDraft } from '../model/plan.js';
import { DraftStep, sampleColumns } from './draftStep.js';
import { inferColumns, matchColumns } from './inferColumns.js';
import { inferLinks } from './inferLinks.js';
import { inferObject } from './inferObject.js';
import { inferOperation } from './inferOperation.js';
import { listFiles, stemOf } from './listFiles.js';

/** Drafts a step for each file. `settings` hold for all of them, and are never overruled. */
export async function draftSteps(
  paths: string[],
  settings: Partial<StepDraft>,
  org: ConnectedOrg,
): Promise<{ drafts: DraftStep[]; plan: Plan }> {
  const drafts: DraftStep[] = [];
  for (const file of listFiles(paths)) {
    const draft = await openDraft(file, settings, org);
    await matchColumns(draft, org.schema);
    await inferOperation(draft, org.client);
    drafts.push(draft);
  }
  nameApart(drafts);
  await inferLinks(drafts);
  drafts.forEach(inferColumns);
  const steps = drafts.map(({ step }) => step);
  return { drafts, plan: completePlan(steps, process.cwd()) };
}

async function openDraft(file: string, settings: Partial<StepDraft>, { schema }: ConnectedOrg): Promise<DraftStep> {
  const inferred = settings.object ? undefined : await inferObject(file, settings, schema);
  const object = await schema.describe(inferred?.object ?? (settings.object as string));
  const step = { ...settings, object: object.name, file };
  const source = await openStepFile(completePlan([step], process.cwd()).steps[0], file, schema);
  const draft = new DraftStep(step, object, source, await sampleColumns(source));
  if (inferred) draft.infer({}, `object.${inferred.clue}`, basename(file), object.name);
  return draft;
}

/** Steps on one object are named after their files. */
function nameApart(drafts: DraftStep[]): void {
  const sharing = [...Map.groupBy(drafts, ({ object }) => object).values()].filter((some) => some.length > 1).flat();
  const taken = new Set(drafts.filter((draft) => !sharing.includes(draft)).map(({ name }) => name.toLowerCase()));
  for (const { step } of sharing) {
    const stem = stemOf(step.file).replace(/[<>:"\\|?*\p{Cc}]/gu, '_');
    step.name = stem;
    for (let copy = 2; taken.has(step.name.toLowerCase()); copy++) step.name = `${stem}-${copy}`;
    taken.add(step.name.toLowerCase());
  }
}
