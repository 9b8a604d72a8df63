import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Step } from '../model/plan.js';
import { bindStoredStep, type ReadingEvents, storedStep } from '../rows/readPlan.js';
import { openStepFile } from '../mapping/columns/openStepFile.js';
import { readStep, type Survey } from '../rows/readStep.js';
import { pinnedFormats } from '../mapping/values/tableProfile.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { sameName } from '../salesforce/describe.js';
import { reportedOutcomeOf } from '../model/outcome.js';
import type { StoredRows } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { messages } from './messages.js';

/**
 * Replaces the cells of unsaved rows with those in the corrected result files in `folder`. The rows go to a new row
 * file, which counts from the moment that the run's record is saved.
 */
export async function applyCorrections(
  store: RunStore,
  org: ConnectedOrg,
  folder: string,
  reading: Partial<Step>,
  events: ReadingEvents,
): Promise<void> {
  const namesOf = ({ name }: Step): string[] => [`${name}-failed.csv`, `${name}-unprocessed.csv`];
  const pathsOf = (step: Step): string[] =>
    namesOf(step)
      .map((name) => join(folder, name))
      .filter(existsSync);
  const { steps } = store.record.plan;
  if (steps.flatMap(pathsOf).length === 0)
    throw messages.createError('error.noFixedFiles', [folder, steps.map((step) => namesOf(step)[0]).join(', ')]);

  for (const index of steps.keys()) {
    const stored = store.record.steps[index].rows as StoredRows;
    // A spreadsheet may have saved the file in another form, but its values are read as the first file's were.
    const step = {
      ...storedStep(store, index),
      ...pinnedFormats((stored.survey as Survey).formats),
      encoding: undefined,
      delimiter: undefined,
      ...reading,
    };
    const corrected = new Map<number, string[]>();
    for (const path of pathsOf(step)) await readCorrections(step, path, stored.header, org, corrected);
    if (corrected.size === 0) continue;

    const outcomes = store.outcomes(index).byRow;
    const read = async (onRow: (cells: string[], line: number) => void): Promise<void> =>
      store.rowFile(stored).scan((cells, row, line) => {
        const isUnsaved =
          reportedOutcomeOf(outcomes[row]) === 'failed' || reportedOutcomeOf(outcomes[row]) === 'unprocessed';
        onRow((isUnsaved && corrected.get(line)) || cells, line);
        corrected.delete(line);
      });
    const fileName = `step-${index}.${Date.now()}.rows`;
    const { bindings } = await bindStoredStep(step, stored, org.schema);
    events.onReading?.(step);
    const rewritten = await readStep(
      step,
      { name: folder, header: stored.header, read },
      bindings,
      store.pathOf(fileName),
    );
    if (corrected.size > 0) throw messages.createError('error.unknownLine', [step.name, corrected.keys().next().value]);
    store.record.steps[index].rows = { ...rewritten.stored, fileName, fingerprint: stored.fingerprint };
    Object.assign(steps[index], reading);
  }
}

async function readCorrections(
  step: Step,
  path: string,
  header: string[],
  org: ConnectedOrg,
  byLine: Map<number, string[]>,
): Promise<void> {
  // The run's own header has no sf__Id unless its first file had.
  const file = await openStepFile(step, path, org.schema, header.includes('sf__Id'));
  if (!file.resultColumns.some((name) => sameName(name, 'sf__Line')))
    throw messages.createError('error.noLineColumn', [path]);
  const places = header.map((name, column) =>
    file.header[column] === name ? column : file.header.findIndex((each) => sameName(each, name)),
  );
  const differing = [
    ...header.filter((_, column) => places[column] < 0),
    ...file.header.filter((_, place) => !places.includes(place)),
  ];
  if (differing.length > 0) throw messages.createError('error.otherColumns', [path, differing.join(', ')]);

  await file.read((cells, line, result) => {
    if (result?.line === undefined || byLine.has(result.line))
      throw messages.createError('error.badLineCell', [path, line]);
    byLine.set(
      result.line,
      places.map((place) => cells[place]),
    );
  });
}
