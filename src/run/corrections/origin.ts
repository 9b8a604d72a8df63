import { shortId } from '../../model/ids.js';
import { sameName } from '../../salesforce/describe.js';
import { RESULT_ID } from '../../source/csvFile.js';
import type { ResultCells } from '../../source/resultColumns.js';
import type { RunStore } from '../../store/runStore.js';
import { findInSteps, type StoredStep } from '../../store/storedSteps.js';
import { type Corrections, isSentAgain } from './correction.js';
import { messages } from './messages.js';

// Another run's or step's rows would replace this one's of the same line numbers, which would then be reported as saved.

export function refuseNamedRun(store: RunStore, path: string, { run, orgId }: ResultCells): void {
  if (run && run !== store.id) throw otherRun(store, path, run, orgId);
}

function otherRun({ id, record }: RunStore, path: string, run: string, orgId: string): Error {
  const isElsewhere = orgId !== '' && shortId(orgId) !== shortId(record.org.id);
  const named = isElsewhere ? messages.getMessage('info.runInOrg', [run, orgId]) : run;
  return messages.createError('error.otherRun', [path, named, id], [run, id]);
}

/** Rows that name no run, as 0.1.0 wrote them, are refused when they fit another run better, or this one not at all. */
export async function refuseUnnamedRun(own: StoredStep, path: string, corrections: Corrections): Promise<void> {
  const changing = await changingOf(own, new Map([...corrections].filter(([, { result }]) => !result.run)));
  if (changing.size === 0) return;

  const ownFit = await fitOf(own, own, changing);
  let best = { score: ownFit.score, run: '', orgId: '' };
  await findInSteps(own.store.state, async (rival) => {
    const { id: run, record } = rival.store;
    if (run === own.store.id || rival.stored.header.join() !== own.stored.header.join()) return;
    const { score, isRuledOut, found } = await fitOf(rival, own, changing);
    if (!isRuledOut && found === changing.size && score > best.score) best = { score, run, orgId: record.org.id };
  });
  if (best.run) throw otherRun(own.store, path, best.run, best.orgId);
  if (ownFit.isRuledOut) throw messages.createError('error.unknownRun', [path, own.store.id], [own.store.id]);
}

/** Only its name ties a file to a step. It is refused when its rows fit another of `steps` better, and in no way worse. */
export async function refuseOtherStep(
  own: StoredStep,
  steps: StoredStep[],
  path: string,
  corrections: Corrections,
): Promise<void> {
  const twins = steps.filter(
    (each) => each.index !== own.index && ![...placesIn(own, each), ...placesIn(each, own)].includes(-1),
  );
  if (twins.length === 0) return;
  const changing = await changingOf(own, new Map(corrections));
  const ownFit = await fitOf(own, own, changing);
  // After a correction, a row may fail otherwise than its file still says.
  const wasCorrected = /\.\d+\.rows$/.test(own.stored.fileName);
  for (const twin of twins) {
    const { failed, same, found, isRuledOut } = await fitOf(twin, own, changing);
    const isNoWorse = !isRuledOut && found === changing.size && failed >= ownFit.failed && same >= ownFit.same;
    if (isNoWorse && (same > ownFit.same || (failed > ownFit.failed && !wasCorrected)))
      throw messages.createError('error.otherStep', [path, twin.step.name, own.step.name], [own.store.id]);
  }
}

/** A row that changes nothing can do no harm, and is what a file that was retried before is made of. */
async function changingOf({ store, stored }: StoredStep, rows: Corrections): Promise<Corrections> {
  if (rows.size === 0) return rows;
  await store.rowFile(stored).scan((cells, _, line) => {
    if (rows.get(line)?.cells.every((cell, column) => cell === cells[column])) rows.delete(line);
  });
  return rows;
}

/** For each column of `other`, its place among those of `own`. */
const placesIn = ({ stored: { header } }: StoredStep, other: StoredStep): number[] =>
  other.stored.header.map((name, place) =>
    header[place] === name ? place : header.findIndex((each) => sameName(each, name)),
  );

/** A row scores 1 for having failed as the file says, and up to 1 for its cells that are still those of `step`. */
async function fitOf(
  step: StoredStep,
  own: StoredStep,
  corrections: Corrections,
): Promise<{ score: number; failed: number; same: number; found: number; isRuledOut: boolean }> {
  const { store, index, stored } = step;
  const [outcomes, places] = [store.outcomes(index), placesIn(own, step)];
  const idsAreCells = stored.header.includes(RESULT_ID);
  const fit = { failed: 0, same: 0, found: 0, hasOtherIds: false, hasErrors: false };
  await store.rowFile(stored).scan((cells, row, line) => {
    const correction = corrections.get(line);
    if (!correction) return;
    const { id, error } = correction.result;
    fit.same += cells.filter((cell, column) => cell !== '' && cell === correction.cells[places[column]]).length;
    if (isSentAgain(outcomes.byRow[row]) && (error === '' || error.trim() === outcomes.errorOf(row).trim()))
      fit.failed++;
    fit.found++;
    fit.hasErrors ||= error !== '';
    fit.hasOtherIds ||= !idsAreCells && id !== '' && shortId(id) !== shortId(outcomes.idOf(row));
  });
  const score = fit.failed + fit.same / stored.header.length;
  return { ...fit, score, isRuledOut: fit.hasOtherIds || (fit.hasErrors && score === 0) };
}
