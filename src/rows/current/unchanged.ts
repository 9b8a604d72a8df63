import { CREATED, RowState, stateOf, UNCHANGED, UNLINKED } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import type { Pass } from '../rounds/pass.js';
import type { RoundScope, RoundStage } from '../rounds/roundStage.js';
import type { RoundRecords } from './roundRecords.js';

/** An assignment rule may give a record another owner whatever the row says. */
export const skipsUnchanged = ({ rows: { step } }: Pass): boolean =>
  step.skipUnchanged === true && step.operation !== 'insert' && !isDelete(step.operation) && !step.assignmentRule;

/** Settles the lines that would leave their records as they are. */
export function holdingBackUnchanged({ pass, outcomes }: RoundScope, records: RoundRecords): RoundStage {
  const { byRow } = pass.rows.outcomes;
  // Such a row may have made the change itself, so it is sent to get a true outcome.
  const isInDoubt = (row: number): boolean => stateOf(byRow[row]) === RowState.unknown;
  return {
    take(line) {
      if (!records.isUnchanged(line)) return true;
      const carried = line.carried ?? [line.row];
      if (carried.some(isInDoubt)) return true;
      const state = line.isUnlinked ? RowState.pending | UNLINKED : RowState.saved;
      for (const row of carried)
        outcomes.settle(
          row,
          state | (pass.isLinking ? byRow[row] & (CREATED | UNCHANGED) : UNCHANGED),
          line.record?.[0],
        );
      return false;
    },
  };
}
