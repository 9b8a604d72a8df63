import { FILTERED, OutcomeList, RowState } from '../model/outcome.js';
import type { StepRows } from './stepRows.js';

const MOST_IN_A_COMMIT = 50_000;

/** Gives their outcome to the pending rows that the step's filter leaves out, before anything else looks at them. */
export async function applyFilter({ columns, file, outcomes }: StepRows): Promise<void> {
  const filter = columns[0]?.shaping?.filter;
  if (!filter) return;
  let list = new OutcomeList();
  await file.scan(
    (cells, row) => {
      if (filter.run(cells) === false) list.add(row, FILTERED);
      if (list.rows.length < MOST_IN_A_COMMIT) return;
      outcomes.commit(list);
      list = new OutcomeList();
    },
    (row) => outcomes.byRow[row] === RowState.pending,
  );
  if (list.rows.length > 0) outcomes.commit(list);
}
