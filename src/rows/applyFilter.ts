import { FILTERED, RowState } from '../model/outcome.js';
import { OutcomeWriter } from '../store/outcomeWriter.js';
import type { StepRows } from './stepRows.js';

/** Gives their outcome to the pending rows that the step's filter leaves out, before anything else looks at them. */
export async function applyFilter({ shaping, file, outcomes }: StepRows): Promise<void> {
  const filter = shaping?.filter;
  if (!filter) return;
  const writer = new OutcomeWriter(outcomes);
  await file.scan(
    (cells, row) => filter.run(cells) === false && writer.settle(row, FILTERED),
    (row) => outcomes.byRow[row] === RowState.pending,
  );
  writer.commit();
}
