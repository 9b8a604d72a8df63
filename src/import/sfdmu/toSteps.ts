import type { DraftStep } from '../../draft/draftStep.js';
import { inferColumns } from '../../draft/inferColumns.js';
import { type Conversion, type ConvertedSteps, stepName } from '../conversion.js';
import { CsvFolder } from './csvFolder.js';
import { settleLookups } from './fileLookups.js';
import { type FileStep, fileStepOf } from './fileStep.js';
import type { Script } from './script.js';
import { tellOfSharedKeys } from './sharedKeys.js';

/** A step for each entry that writes, on the CSV files beside the export.json. */
export async function stepsOf({ keys, entries, excluded }: Script, conversion: Conversion): Promise<ConvertedSteps> {
  const folder = new CsvFolder(keys, conversion);
  const steps: FileStep[] = [];
  const drafts: DraftStep[] = [];
  for (const entry of entries) {
    if (entry.operation === 'readonly') {
      conversion.tell(entry.object, 'files.readonly');
      if (entry.where) conversion.tell(entry.object, 'look.readonlyWhere', entry.where);
      continue;
    }
    const step = await conversion.attempt(entry.place, async () => fileStepOf(entry, { folder, excluded, conversion }));
    if (!step) continue;
    const name = stepName(step.draft.object.name, drafts);
    if (name !== step.draft.name) step.draft.step.name = name;
    steps.push(step);
    drafts.push(step.draft);
  }
  for (const step of steps) {
    await settleLookups(step, { steps, entries }, conversion);
    await tellOfSharedKeys(step, conversion);
  }
  conversion.stopIfRefused();
  if (steps.length === 0) throw conversion.nothingToLoad();

  for (const draft of drafts) await inferColumns(draft);
  const { blankClears, nullTokens = [] } = drafts[0].step;
  conversion.tell(undefined, blankClears ? 'files.blanksClear' : 'files.blanksKeep', nullTokens.join(' '));
  conversion.tell(undefined, 'files.missingParent');
  if (steps.some(({ entry }) => entry.set !== steps[0].entry.set)) conversion.tell(undefined, 'files.sets');

  const checkOrder = (inOrder: DraftStep[]): void => {
    const ordered = inOrder.map((draft) => steps[drafts.indexOf(draft)]);
    for (const [place, { entry, draft }] of ordered.entries()) {
      const overtaken = ordered.slice(place).find((later) => later.entry.set < entry.set);
      if (overtaken) conversion.refuse(entry.place, 'setOrder', draft.name, overtaken.draft.name);
    }
    conversion.stopIfRefused();
  };
  return { draft: { steps: drafts, stubs: [], warnings: [], isOneFile: false }, checkOrder };
}
