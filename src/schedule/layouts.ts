import { dealtRounds } from './dealtRounds.js';
import { batchBudgetOf, findAxes, type OversizedGroup, partitionGroup } from './keyPartitions.js';
import { bestTimetable } from './timetable.js';
import { type BatchLimits, GAP_ROWS, type KeyPartition, type Layout, type RowGroup, USUAL_WORKERS } from './work.js';

/** What it costs that batches which are chosen one at a time leave odd partitions over. */
const ODD_PARTITIONS = 1.1;
/** What it costs that rows with light keys are passed over, where most batches have many. */
const LIGHT_KEYS = 2;
/** Above this share of the time with every worker busy, partitions have too little slack for batches that end unevenly. */
const TIGHT = 0.9;
/** With more, a timetable takes too much memory for what that slack is worth. */
const MANY_ROWS = 2_000_000;
/** Of the time that the rows take with every worker busy. */
const NEAR_ENOUGH = 1.15;
/** A dealt round waits for its slowest batch, which costs more in an uneven org, so it must promise clearly less. */
const DEALT_SHARE = 0.88;

/** Cuts up an oversized group. Key partitions suit any rows, but where they would leave workers idle others are tried. */
export function cutUp(oversized: OversizedGroup, limits: BatchLimits): RowGroup[] {
  const { rows, columns, share } = oversized;
  const groups = partitionGroup(oversized, limits);
  const { rowsInTurn, width } = measure(groups, rows.length);
  // The other layouts fix the batches beforehand.
  const hasFreeHand = !limits.budgetIsFirm && limits.parallel > width && limits.rows >= GAP_ROWS * 4;
  const allBusy = rows.length / share / Math.min(USUAL_WORKERS, limits.parallel);
  if (!hasFreeHand) return groups;

  const budget = batchBudgetOf(oversized, limits);
  const hasManyLightKeys = groups[0].oversized?.mostRows !== Infinity;
  let best: Layout = { groups, rowsInTurn: rowsInTurn * (hasManyLightKeys ? LIGHT_KEYS : 1) };
  if (columns === 2 && rowsInTurn > allBusy * (rows.length < MANY_ROWS ? TIGHT : NEAR_ENOUGH)) {
    const objects = findAxes(oversized, 0).axes.map(({ keys }) => keys);
    const timetable = bestTimetable(oversized, objects, budget);
    if (timetable && timetable.rowsInTurn < rowsInTurn) best = timetable;
  }
  if (best.rowsInTurn * DEALT_SHARE < allBusy * NEAR_ENOUGH) return best.groups;

  const groupsOf = (left: Uint32Array, batches: number): RowGroup[] =>
    partitionGroup({ ...oversized, rows: left.sort(), share: 1 }, { ...limits, budget: batches });
  const dealt = dealtRounds(oversized, limits, budget, { width, groupsOf });
  return dealt && dealt.rowsInTurn < best.rowsInTurn * DEALT_SHARE ? dealt.groups : best.groups;
}

/** `width` is how many batches go at once. What light keys hold up is not counted, so the time errs low. */
function measure(groups: RowGroup[], rows: number): { rowsInTurn: number; width: number } {
  const turns = new Map<KeyPartition, number>();
  for (const { partitions, rows: members, oversized } of groups) {
    const batches = Math.min(1, members.length / (oversized?.leastRows ?? 1));
    for (const partition of partitions)
      turns.set(partition, (turns.get(partition) ?? 0) + members.length + GAP_ROWS * batches);
  }
  return {
    rowsInTurn: Math.max(0, ...turns.values()) * ODD_PARTITIONS,
    width: rows / Math.max(1, ...turns.keys().map(({ rowsLeft }) => rowsLeft)),
  };
}
