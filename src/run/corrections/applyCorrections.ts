import type { Layout } from '../../mapping/columns/layout.js';
import { pinnedFormats } from '../../mapping/values/formats.js';
import type { Step } from '../../model/plan.js';
import { resultFileName } from '../../model/resultFile.js';
import { profileOf, readStep } from '../../rows/readStep.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { digestOfFile } from '../../store/fileDigest.js';
import type { StoredRows } from '../../store/runRecord.js';
import type { RunStore } from '../../store/runStore.js';
import { readingsBefore } from '../earlierReadings.js';
import type { Host } from '../host.js';
import { messages } from '../messages.js';
import { bindStoredStep, storedStep } from '../openSteps.js';
import { readCorrections } from './correctedFile.js';
import { correctedPaths } from './correctedPaths.js';
import { type Corrections, isSentAgain } from './correction.js';
import { keepOriginals } from './keepOriginals.js';
import { refuseOtherStep, refuseUnnamedRun } from './origin.js';
import { formatsOf, formattedColumns, respellOtherFormats } from './otherFormats.js';

/**
 * Replaces the cells of unsaved rows with those in the corrected result files in `folder`. The rows go to a new row
 * file, which counts from the moment that the run's record is saved. Gives the digests of the files that it took in.
 */
export async function applyCorrections(
  store: RunStore,
  org: ConnectedOrg,
  folder: string,
  reading: Partial<Step>,
  onEvent: Host['onEvent'],
): Promise<string[]> {
  const { steps } = store.record.plan;
  const paths = steps.map((step) => correctedPaths(step, folder, store.state));
  if (paths.flat().length === 0) {
    const names = steps.map(({ name }) => resultFileName(name, 'failed'));
    throw messages.createError('error.noFixedFiles', [folder, names.join(', ')]);
  }

  // Before they are read, so that an edit made meanwhile does not count as taken in.
  const digests = paths.flat().map(digestOfFile);
  const uncorrected = steps.map((step, index) => ({
    store,
    index,
    step,
    stored: store.record.steps[index].rows as StoredRows,
  }));
  for (const { index, stored } of uncorrected) {
    const { formats } = profileOf(stored);
    const first = { ...storedStep(store, index), ...pinnedFormats(formats) };
    // The rows still hold the first file's words for a blank.
    const added = { ...reading, nullTokens: reading.nullTokens?.concat(first.nullTokens ?? []) ?? first.nullTokens };
    // A spreadsheet may have saved the file in another form, but its values are read as the first file's were.
    const step = {
      ...first,
      encoding: undefined,
      assumedEncoding: undefined,
      delimiter: undefined,
      sheet: undefined,
      ...added,
    };
    const own = { store, index, step, stored };
    const corrected: Corrections = new Map();
    for (const path of paths[index]) {
      const corrections = await readCorrections(own, path, org.schema, corrected);
      await refuseUnnamedRun(own, path, corrections);
      await refuseOtherStep(own, uncorrected, path, corrections);
      for (const [line, correction] of corrections) corrected.set(line, correction);
    }
    if (corrected.size === 0) continue;
    const earlierReadings = readingsBefore(reading, first, stored, store.outcomes(index));
    const { bindings } = await bindStoredStep(step, stored, org.schema);
    const notes = await keepOriginals(own, bindings, corrected, reading.dateFormat);
    const columns = formattedColumns(bindings, (column) => formats[column] ?? first);
    respellOtherFormats(columns, corrected, reading);
    (bindings[0].layout as Layout).keptFormats = formatsOf(columns);

    const outcomes = store.outcomes(index).byRow;
    const read = async (onRow: (cells: string[], line: number) => void): Promise<void> =>
      store.rowFile(stored).scan((cells, row, line) => {
        onRow((isSentAgain(outcomes[row]) && corrected.get(line)?.cells) || cells, line);
        corrected.delete(line);
      });
    const fileName = `step-${index}.${Date.now()}.rows`;
    onEvent?.({ type: 'reading', step: { name: step.name, file: paths[index][0] } });
    const rewritten = await readStep(
      step,
      { name: folder, header: stored.header, read },
      bindings,
      store.pathOf(fileName),
    );
    if (corrected.size > 0) throw messages.createError('error.unknownLine', [step.name, corrected.keys().next().value]);
    store.record.steps[index].rows = {
      ...rewritten.stored,
      fileName,
      fingerprint: stored.fingerprint,
      earlierReadings,
    };
    Object.assign(steps[index], added);
    for (const note of [...notes, ...rewritten.notes]) store.note(note);
  }
  return digests;
}
