import { countWhere } from '../model/counting.js';
import { RowState } from '../model/outcome.js';
import type { StepRows } from '../rows/stepRows.js';
import type { RunStore } from '../store/runStore.js';

/** The run's rows that have no outcome yet, from its totals. */
export const pendingRows = (store: RunStore): number =>
  store.record.steps.reduce((sum, { rows }, step) => sum + (rows?.count ?? 0) + store.tally(step).unprocessed, 0);

/** A step's pending rows, without those that are saved and only wait for their lookups. */
export const unsentRows = ({ outcomes }: StepRows): number =>
  countWhere(outcomes.byRow, (outcome) => outcome === RowState.pending);
