import { looksLikeId } from '../../model/ids.js';
import { OutcomeList, RowState, SKIPPED } from '../../model/outcome.js';
import type { StepRows } from '../../rows/stepRows.js';
import type { OrgClient } from '../../salesforce/client.js';
import { deletedAmong } from '../../salesforce/deletedRecords.js';
import { notLiveAmong } from '../../salesforce/liveRecords.js';
import type { InsertedRows, StepOfRun } from '../../store/insertedRows.js';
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
  /** The outcomes that leave them out, a piece at a time. */
  skipping: () => Iterable<OutcomeList>;
};

const ROWS_IN_A_COMMIT = 50_000;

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
    const skipping = (): Iterable<OutcomeList> => skippedRows(step.runId, rows, (pair) => before.idOf(partners[pair]));
    if (rows.length > 0) found.push({ runId: step.runId, rows, earlierRows: before.rows, isUnsettled, skipping });
  }
  return found;
}

export function* skippedRows(runId: string, rows: number[], idOf: (place: number) => string): Generator<OutcomeList> {
  const withoutId = messages.getMessage('row.mayBeLoaded', [runId]);
  for (let start = 0; start < rows.length; start += ROWS_IN_A_COMMIT) {
    const list = new OutcomeList();
    rows.slice(start, start + ROWS_IN_A_COMMIT).forEach((row, place) => {
      const id = idOf(start + place);
      if (looksLikeId(id)) list.add(row, SKIPPED | RowState.saved, id);
      else list.add(row, SKIPPED | RowState.unknown, '', withoutId);
    });
    yield list;
  }
}
