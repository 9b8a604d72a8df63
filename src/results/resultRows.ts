import { Messages } from '@salesforce/core';
import { CREATED, hasRecord, type ReportedOutcome, reportedOutcomeOf } from '../model/outcome.js';
import { keptText } from '../source/typedCell.js';
import type { RunStore } from '../store/runStore.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const IN_FLIGHT = Messages.loadMessages('sf-plugin-bulkload', 'api').getMessage('results.inFlight');

/** `id` and `created` are there when the row has a record, and `error` is empty when it has none. */
export type RowResult = { outcome: ReportedOutcome; id?: string; created?: boolean; error: string };

/** One input row, with its cells as typed, and what became of it. */
export type ResultRow = RowResult & { step: string; line: number; cells: Record<string, string> };

/** Tells what became of any row of a step. */
export function resultsOfStep(store: RunStore, step: number): (row: number) => RowResult {
  const [outcomes, inFlight] = [store.outcomes(step), store.rowsInFlight(step)];
  return (row) => {
    const outcome = outcomes.byRow[row];
    const isSaved = hasRecord(outcome);
    return {
      outcome: inFlight[row] ? 'unknown' : reportedOutcomeOf(outcome),
      id: isSaved ? outcomes.idOf(row) : undefined,
      created: isSaved ? (outcome & CREATED) > 0 : undefined,
      error: inFlight[row] ? IN_FLIGHT : outcomes.errorOf(row),
    };
  };
}

/** Every row of the run, step by step and in input order. */
export function* resultRows(store: RunStore): Generator<ResultRow> {
  for (const [index, { rows }] of store.record.steps.entries()) {
    if (!rows) continue;
    const [step, resultOf] = [store.record.plan.steps[index].name, resultsOfStep(store, index)];
    let row = 0;
    for (const { cells, line } of store.rowFile(rows).each(() => true)) {
      const named = Object.fromEntries(rows.header.map((name, column) => [name, keptText(cells[column])]));
      yield { step, line, ...resultOf(row++), cells: named };
    }
  }
}
