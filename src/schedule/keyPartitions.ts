import { sortIntoBuckets } from './buckets.js';
import { DisjointSets } from './disjointSets.js';
import type { SharedKeys } from './sharedKeys.js';
import { type BatchLimits, type RowGroup, CHUNK_ROWS, type KeyPartition, WIDEST } from './work.js';

/** A lock group that several columns join, with its `share` of all rows. */
export type OversizedGroup = { rows: Uint32Array; share: number; shared: SharedKeys; columns: number };

/** The heavy keys of the columns that point at one object, heaviest first. */
type Axis = { keys: number[]; weight: number };
type Partitioning = {
  partitionOfKey: Int32Array;
  partitions: KeyPartition[];
  groupSizes: Map<number, number>;
  groupOf(row: number): number;
};

/** The rest of the budget is for rows that come back. */
const BUDGET_SHARE = 0.95;
/** A row group under this share of the planned size takes other row groups along. */
const LEAST_SHARE = 0.6;

export const batchBudgetOf = ({ share }: OversizedGroup, { budget }: BatchLimits): number =>
  budget * BUDGET_SHARE * share;

/**
 * Divides each axis's keys into partitions of even weight, so that a row group locks few records for its rows, and
 * groups in different partitions can run together. There are as many as the batch budget allows. Keys with few rows
 * get no partition, since they seldom meet: the rows that they do block are passed over when a batch is cut.
 */
export function partitionGroup(oversized: OversizedGroup, limits: BatchLimits): RowGroup[] {
  const { rows, share } = oversized;
  const plannedRows = Math.max(Math.min(CHUNK_ROWS, limits.rows), rows.length / batchBudgetOf(oversized, limits));
  const batches = rows.length / plannedRows;
  // Each further axis makes the partitioning much narrower, so with three it pays to call more keys light.
  const { axes, lightShare } = findAxes(oversized, Math.max(4, batches / (oversized.columns > 2 ? 25 : 60)));

  let partitioning = partitionKeys(oversized, axes, 1, Infinity) as Partitioning;
  for (let [fits, tooWide] = [1, 2 + WIDEST * share]; tooWide - fits > 0.5 && axes.length > 0;) {
    const width = (fits + tooWide) / 2;
    const wider = partitionKeys(oversized, axes, width, batches * 20);
    if (wider && batchesFor(wider, plannedRows) <= batches) [partitioning, fits] = [wider, width];
    else tooWide = width;
  }

  const numbers = new Map([...partitioning.groupSizes.keys()].map((group, number) => [group, number]));
  const sorted = sortIntoBuckets(rows, numbers.size, (row) => numbers.get(partitioning.groupOf(row)) as number);
  rows.set(sorted.rows);
  // A large batch would hold so many light keys that it left nothing for the others.
  const sizes = {
    plannedRows,
    leastRows: plannedRows * LEAST_SHARE,
    mostRows: lightShare > 0.2 ? plannedRows * 1.2 : Infinity,
  };
  return Array.from({ length: numbers.size }, (_, number) => {
    const members = rows.subarray(sorted.starts[number], sorted.starts[number + 1]);
    const partitions = partitionsOf(oversized, partitioning, members[0]);
    for (const partition of partitions) partition.rowsLeft += members.length;
    const group = { rows: members, partitions, oversized: sizes };
    if (partitions.length === 1) partitions[0].alone = group;
    return group;
  });
}

export function findAxes(
  { rows, shared, columns }: OversizedGroup,
  lightWeight: number,
): { axes: Axis[]; lightShare: number } {
  const columnOfKey = new Map<number, number>();
  const related = new DisjointSets(columns);
  let lightUses = 0;
  for (const row of rows) {
    for (let column = 0; column < columns; column++) {
      const key = shared.at(row, column);
      if (key < 0) continue;
      if (shared.weights[key] <= lightWeight) lightUses++;
      else if (!columnOfKey.has(key)) columnOfKey.set(key, column);
      else related.join(column, columnOfKey.get(key) as number);
    }
  }
  const groups = Map.groupBy(columnOfKey.keys(), (key) => related.find(columnOfKey.get(key) as number));
  const axes = [...groups.values()].map((keys) => ({
    keys: keys.sort((one, other) => shared.weights[other] - shared.weights[one]),
    weight: keys.reduce((sum, key) => sum + shared.weights[key], 0),
  }));
  return { axes, lightShare: lightUses / rows.length };
}

/** One in which about `width` row groups can run together, or undefined when it has more than `mostGroups`. */
function partitionKeys(
  { rows, shared, columns }: OversizedGroup,
  axes: Axis[],
  width: number,
  mostGroups: number,
): Partitioning | undefined {
  const partitionOfKey = new Int32Array(shared.weights.length).fill(-1);
  const partitions: KeyPartition[] = [];
  const evenWeight = rows.length / width;
  for (const { keys, weight } of axes) {
    // A row with two keys on one axis holds two of its partitions, so that axis needs twice as many.
    let [partitionsLeft, weightLeft, next] = [Math.ceil(width * Math.max(1, weight / rows.length)), weight, 0];
    for (; next < keys.length; partitionsLeft--) {
      const wanted = partitionsLeft > 1 ? weightLeft / partitionsLeft : Infinity;
      let assigned = 0;
      do {
        partitionOfKey[keys[next]] = partitions.length;
        assigned += shared.weights[keys[next++]];
      } while (next < keys.length && assigned + shared.weights[keys[next]] / 2 <= wanted);
      partitions.push({ rowsLeft: 0, hot: assigned > evenWeight * 1.5 && keys.length >= width });
      weightLeft -= assigned;
    }
  }

  const found = new Int32Array(columns);
  const groupOf = (row: number): number => {
    let count = 0;
    for (let column = 0; column < columns; column++) {
      const key = shared.at(row, column);
      if (key >= 0 && partitionOfKey[key] >= 0) count = insertInOrder(found, count, partitionOfKey[key] + 1);
    }
    let group = 0;
    for (let index = 0; index < count; index++) group = group * (partitions.length + 1) + found[index];
    return group;
  };
  const groupSizes = new Map<number, number>();
  for (const row of rows) {
    const group = groupOf(row);
    if (groupSizes.set(group, (groupSizes.get(group) ?? 0) + 1).size > mostGroups) return undefined;
  }
  return { partitionOfKey, partitions, groupSizes, groupOf };
}

/** Adds `value` to the sorted set in the first `count` places of `set`, and gives the new count. */
function insertInOrder(set: Int32Array, count: number, value: number): number {
  let place = 0;
  while (place < count && set[place] < value) place++;
  if (place < count && set[place] === value) return count;
  for (let index = count; index > place; index--) set[index] = set[index - 1];
  set[place] = value;
  return count + 1;
}

/** Rows that need only one partition go along with the others, whose row groups are that much larger. */
function batchesFor({ groupSizes, partitions }: Partitioning, plannedRows: number): number {
  const total = (sizes: number[]): number => sizes.reduce((sum, rows) => sum + rows, 0);
  const crossing = [...groupSizes].filter(([group]) => group > partitions.length).map(([, rows]) => rows);
  const growth = total([...groupSizes.values()]) / total(crossing);
  return total(crossing.map((rows) => Math.min(1, (rows * growth) / (plannedRows * LEAST_SHARE))));
}

function partitionsOf({ shared, columns }: OversizedGroup, partitioning: Partitioning, row: number): KeyPartition[] {
  const numbers = Array.from(
    { length: columns },
    (_, column) => partitioning.partitionOfKey[shared.at(row, column)] ?? -1,
  );
  return [...new Set(numbers)].filter((number) => number >= 0).map((number) => partitioning.partitions[number]);
}
