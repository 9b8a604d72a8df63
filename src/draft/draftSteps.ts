import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { openStepFile } from '../mapping/columns/openStepFile.js';
import { useRealNames } from '../mapping/columns/realNames.js';
import type { StepDraft } from '../model/plan.js';
import { completePlan } from '../plan/planFile.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type FileOptions, openFile } from '../source/openFile.js';
import { DraftStep, sampleColumns } from './draftStep.js';
import { inferColumns, matchColumns } from './inferColumns.js';
import { inferLinks } from './inferLinks.js';
import { inferObject } from './inferObject.js';
import { inferOperation } from './inferOperation.js';
import { isFolder, listFiles, tablesIn } from './listFiles.js';
import { messages } from './messages.js';
import { nameApart } from './stepNames.js';
import { todoFrom } from './todo.js';
import type { WrittenStep } from './writePlan.js';

export type Draft = {
  steps: DraftStep[];
  /** The steps of files that could not be read, or that show no object or operation. */
  stubs: WrittenStep[];
  warnings: string[];
  /** One file was named. A flag can settle what is open about it, so that is an error and not a `todo`. */
  isOneFile: boolean;
};

/** Drafts a step for each file or sheet. `settings` hold for all of them, and are never overruled. */
export async function draftSteps(paths: string[], settings: Partial<StepDraft>, org: ConnectedOrg): Promise<Draft> {
  const tables = [];
  for (const file of listFiles(paths)) tables.push(...(await tablesIn(file, settings.sheet)));
  const isOneFile = tables.length === 1 && paths.length === 1 && !isFolder(paths[0]);
  const draft: Draft = { steps: [], stubs: [], warnings: [], isOneFile };
  // A mistake in a flag is not for the plan to record.
  if (settings.object) await org.schema.describe(settings.object);

  for (const table of tables) {
    const [{ file, sheet }, own] = [table, { ...settings, ...table }];
    let step: DraftStep | undefined;
    try {
      step = await openDraft(file, own, org);
      await matchColumns(step, org.schema);
      await inferOperation(step, org.client);
      draft.steps.push(step);
    } catch (error) {
      if (isOneFile || !existsSync(file)) throw error;
      const todo = [todoFrom(error, file)];
      if (await hasNoRows(file, own))
        draft.warnings.push(messages.getMessage('warning.noRows', [shortName(file, sheet)]));
      else draft.stubs.push({ ...own, ...step?.step, todo });
    }
  }
  if (draft.steps.length + draft.stubs.length === 0) throw messages.createError('error.noRows');

  nameApart([...draft.steps.map(({ step }) => step), ...draft.stubs]);
  await inferLinks(draft.steps);
  for (const step of draft.steps) await inferColumns(step);
  return draft;
}

async function openDraft(file: string, settings: Partial<StepDraft>, { schema }: ConnectedOrg): Promise<DraftStep> {
  const inferred = settings.object ? undefined : await inferObject(file, settings, schema);
  const object = await schema.describe(inferred?.object ?? (settings.object as string));
  const step = { ...settings, object: object.name, file };
  await useRealNames(step, schema);
  const source = await openStepFile(completePlan([step], process.cwd()).steps[0], file, schema);
  const draft = new DraftStep(step, object, source, await sampleColumns(source));
  if (inferred) draft.infer({}, `object.${inferred.clue}`, shortName(file, step.sheet), object.name);
  return draft;
}

const shortName = (file: string, sheet?: string): string => basename(file) + (sheet ? ` (${sheet})` : '');

/** Exporters write an empty file, or only a header, for an object that has no records. */
async function hasNoRows(file: string, options: FileOptions): Promise<boolean> {
  try {
    return (await sampleColumns(await openFile(file, options))).every(({ values }) => values.length === 0);
  } catch (error) {
    return (error as Error).name === 'EmptyFileError';
  }
}
