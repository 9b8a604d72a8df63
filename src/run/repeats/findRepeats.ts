import { looksLikeId } from '../../model/ids.js';
import { RowState, SKIPPED } from '../../model/outcome.js';
import type { StepRows } from '../../rows/stepRows.js';
import type { OrgClient } from '../../salesforce/client.js';
import { deletedAmong } from '../../salesforce/deletedRecords.js';
import { notLiveAmong } from '../../salesforce/liveRecords.js';
import type { InsertedRows, StepOfRun } from '../../store/insertedRows.js';
import { OutcomeWriter } from '../../store/outcomeWriter.js';
import type { StateFolder } from '../../store/stateFolder.js';
import { earlierStep, STILL_TO_COME } from './earlierStep.js';
import type { HashIndex } from './hashIndex.js';
import { messages } from './messages.js';

/** The rows of a step that one earlier step has inserted, or may have. */
export type Repeats = {
  runId: string;
  rows: number[];
  /** How many rows the earlier step has. */
  earlierRows: number;
  /** The earlier run is unfinished, and has yet to settle some of them. */
  isUnsettled: boolean;
  /** The record that the earlier run made for the nth of `rows`. No Id where that is not known. */
  idOf: (nth: number) => string;
};

/** Pairs rows one to one with equal rows of `earlier` steps, and gives the pairs of those that `isDue`. */
export async function findRepeats(
  { object }: StepRows,
  index: HashIndex,
  { state, inserted, earlier }: { state: StateFolder; inserted: InsertedRows; earlier: StepOfRun[] },
  isDue: (row: number) => boolean,
  client: OrgClient,
): Promise<Repeats[]> {
  const found: Repeats[] = [];
  const timesPaired = new Uint32Array(index.size);
  for (const step of earlier) {
    const { places, earlierRows } = inserted.readHashes(step, (hashes) => index.equalRowsIn(hashes));
    if (places.every((place) => index.nthEqualRow(place, timesPaired[place]) < 0)) continue;
    const before = earlierStep(state, inserted, step);
    const ids = earlierRows.values().map((row) => before.idOf(row));
    // Undo's deletes may have been purged since, and then no query shows them.
    const goneAmong = state.index.isUndone(step.runId) ? notLiveAmong : deletedAmong;
    const isDeleted = await goneAmong(client, object, ids.filter(looksLikeId));

    const [rows, partners] = [[] as number[], [] as number[]];
    let isUnsettled = false;
    places.forEach((place, pair) => {
      const [row, id] = [index.nthEqualRow(place, timesPaired[place]), before.idOf(earlierRows[pair])];
      if (row < 0 || id === '' || isDeleted(id)) return;
      timesPaired[place]++;
      if (!isDue(row)) return;
      rows.push(row);
      partners.push(earlierRows[pair]);
      isUnsettled ||= id === STILL_TO_COME;
    });
    const idOf = (nth: number): string => before.idOf(partners[nth]);
    if (rows.length > 0) found.push({ runId: step.runId, rows, earlierRows: before.rows, isUnsettled, idOf });
  }
  return found;
}

export function skipRepeats({ outcomes }: StepRows, { runId, rows, idOf }: Repeats): void {
  const withoutId = messages.getMessage('row.mayBeLoaded', [runId]);
  const writer = new OutcomeWriter(outcomes);
  rows.forEach((row, nth) => {
    const id = idOf(nth);
    if (looksLikeId(id)) writer.settle(row, SKIPPED | RowState.saved, id);
    else writer.settle(row, SKIPPED | RowState.unknown, '', withoutId);
  });
  writer.commit();
}
