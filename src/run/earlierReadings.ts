import { mayBeSaved, UNLINKED } from '../model/outcome.js';
import type { Step } from '../model/plan.js';
import type { Column, StepRows } from '../rows/stepRows.js';
import type { OutcomeStore } from '../store/outcomeStore.js';
import type { EarlierReading, StoredRows } from '../store/runRecord.js';

const readingOf = ({ dateFormat, timeZone, decimalSeparator, nullTokens, verbatim }: Partial<Step>): Partial<Step> => ({
  dateFormat,
  timeZone,
  decimalSeparator,
  nullTokens,
  verbatim,
});

/** A step's earlier readings and its present one, as it is about to be given `changes`. */
export function readingsBefore(
  changes: Partial<Step>,
  step: Step,
  { earlierReadings = [], profile }: StoredRows,
  { lastCommit }: OutcomeStore,
): EarlierReading[] {
  if (Object.values(readingOf(changes)).every((value) => value === undefined)) return earlierReadings;
  return [...earlierReadings, { lastCommit, settings: readingOf(step), profile: structuredClone(profile) }];
}

/** Rows that were saved before a retry changed the reading keep their values, or verify and undo would expect others. */
export async function keepEarlierValues(
  rows: StepRows,
  stored: StoredRows,
  open: (step: Step, stored: StoredRows) => Promise<StepRows>,
): Promise<void> {
  for (const { lastCommit, settings, profile } of (stored.earlierReadings ?? []).toReversed()) {
    const earlier = await open({ ...rows.step, ...readingOf(settings) }, { ...stored, profile });
    const outcomes = rows.outcomes.asOf(lastCommit);
    for (const column of rows.columns) {
      const { field } = column;
      const isForField = (other: Column): boolean => other.field.name === field.name;
      const before = earlier.columns.filter(isForField).at(rows.columns.filter(isForField).indexOf(column));
      // The lookups of a second pass were still to be sent.
      const wasSent = (row: number): boolean =>
        mayBeSaved(outcomes[row]) && !(outcomes[row] & UNLINKED && field.type === 'reference');
      const now = { ...column };
      if (before) column.valueOf = (cells, row) => (wasSent(row) ? before : now).valueOf(cells, row);
    }
  }
}
