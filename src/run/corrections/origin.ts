import { shortId } from '../../model/ids.js';
import { RESULT_ID } from '../../source/csvFile.js';
import type { ResultCells } from '../../source/resultColumns.js';
import type { RunStore } from '../../store/runStore.js';
import { findInSteps, type StoredStep } from '../../store/storedSteps.js';
import { type Corrections, isSentAgain } from './correction.js';
import { messages } from './messages.js';

// Another run's rows would replace this run's rows of the same line numbers, which would then be reported as saved.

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
  const changing = new Map([...corrections].filter(([, { result }]) => !result.run));
  if (changing.size === 0) return;
  // A row that changes nothing can do no harm, and is what a file that was retried before is made of.
  await own.store.rowFile(own.stored).scan((cells, _, line) => {
    if (changing.get(line)?.cells.every((cell, column) => cell === cells[column])) changing.delete(line);
  });
  if (changing.size === 0) return;

  const ownFit = await fitOf(own, changing);
  let best = { score: ownFit.score, run: '', orgId: '' };
  await findInSteps(own.store.state, async (rival) => {
    const { id: run, record } = rival.store;
    if (run === own.store.id || rival.stored.header.join() !== own.stored.header.join()) return;
    const { score, isRuledOut, found } = await fitOf(rival, changing);
    if (!isRuledOut && found === changing.size && score > best.score) best = { score, run, orgId: record.org.id };
  });
  if (best.run) throw otherRun(own.store, path, best.run, best.orgId);
  if (ownFit.isRuledOut) throw messages.createError('error.unknownRun', [path, own.store.id], [own.store.id]);
}

/** A row scores 1 for having failed as the file says, and up to 1 for its cells that are still the run's. */
async function fitOf(
  { store, index, stored }: StoredStep,
  corrections: Corrections,
): Promise<{ score: number; found: number; isRuledOut: boolean }> {
  const outcomes = store.outcomes(index);
  const idsAreCells = stored.header.includes(RESULT_ID);
  const fit = { score: 0, found: 0, hasOtherIds: false, hasErrors: false };
  await store.rowFile(stored).scan((cells, row, line) => {
    const correction = corrections.get(line);
    if (!correction) return;
    const { id, error } = correction.result;
    const same = cells.filter((cell, column) => cell !== '' && cell === correction.cells[column]);
    const failedSo =
      isSentAgain(outcomes.byRow[row]) && (error === '' || error.trim() === outcomes.errorOf(row).trim());
    fit.score += same.length / cells.length + Number(failedSo);
    fit.found++;
    fit.hasErrors ||= error !== '';
    fit.hasOtherIds ||= !idsAreCells && id !== '' && shortId(id) !== shortId(outcomes.idOf(row));
  });
  const isRuledOut = fit.hasOtherIds || (fit.hasErrors && fit.score === 0);
  return { score: fit.score, found: fit.found, isRuledOut };
}
