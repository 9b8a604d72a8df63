import { DisjointSets } from './disjointSets.js';
import { sortIntoBuckets } from './families.js';
import type { SharedKeys } from './sharedKeys.js';
import { type BatchLimits, type Cell, CHUNK_ROWS, type Lane } from './work.js';

/** A family that several columns tie together, with its `share` of all rows. */
export type Tangle = { rows: Uint32Array; share: number; shared: SharedKeys; columns: number };

/** The heavy keys of the columns that point at one object, heaviest first. */
type Axis = { keys: number[]; weight: number };
type Grid = { laneOfKey: Int32Array; lanes: Lane[]; cellRows: Map<number, number>; cellOf(row: number): number };

/** Wide enough for the most workers seen in an org, with lanes to spare while batches wait to be picked up. */
const WIDEST = 96;
/** The rest of the budget is for rows that come back. */
const BUDGET_SHARE = 0.95;
/** A cell under this share of the planned size takes other cells along. */
const LEAST_SHARE = 0.6;

/**
 * Deals each axis's keys into lanes of even weight, so that a cell locks few records for its rows and cells in different
 * lanes can run together. The grid is as wide as the batch budget allows. Keys with few rows get no lane, since they
 * seldom meet: the rows that they do block are passed over when a batch is cut.
 */
export function splitIntoGrid(tangle: Tangle, limits: BatchLimits): Cell[] {
  const { rows, share } = tangle;
  const plannedRows = Math.max(Math.min(CHUNK_ROWS, limits.rows), rows.length / (limits.budget * BUDGET_SHARE * share));
  const batches = rows.length / plannedRows;
  // Each further axis makes the grid much narrower, so with three it pays to call more keys light.
  const { axes, lightShare } = findAxes(tangle, Math.max(4, batches / (tangle.columns > 2 ? 25 : 60)));

  let grid = dealKeys(tangle, axes, 1, Infinity) as Grid;
  for (let [fits, tooWide] = [1, 2 + WIDEST * share]; tooWide - fits > 0.5 && axes.length > 0;) {
    const width = (fits + tooWide) / 2;
    const wider = dealKeys(tangle, axes, width, batches * 20);
    if (wider && batchesFor(wider, plannedRows) <= batches) [grid, fits] = [wider, width];
    else tooWide = width;
  }

  const numbers = new Map([...grid.cellRows.keys()].map((cell, number) => [cell, number]));
  const sorted = sortIntoBuckets(rows, numbers.size, (row) => numbers.get(grid.cellOf(row)) as number);
  rows.set(sorted.rows);
  // A large batch would hold so many light keys that it left nothing for the others.
  const sizes = {
    plannedRows,
    leastRows: plannedRows * LEAST_SHARE,
    mostRows: lightShare > 0.2 ? plannedRows * 1.2 : Infinity,
  };
  return Array.from({ length: numbers.size }, (_, number) => {
    const cellRows = rows.subarray(sorted.starts[number], sorted.starts[number + 1]);
    const lanes = lanesOf(tangle, grid, cellRows[0]);
    for (const lane of lanes) lane.rowsLeft += cellRows.length;
    const cell = { rows: cellRows, lanes, tangle: sizes };
    if (lanes.length === 1) lanes[0].alone = cell;
    return cell;
  });
}

function findAxes({ rows, shared, columns }: Tangle, lightWeight: number): { axes: Axis[]; lightShare: number } {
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

/** A grid in which about `width` cells can run together, or undefined when it has more than `mostCells`. */
function dealKeys({ rows, shared, columns }: Tangle, axes: Axis[], width: number, mostCells: number): Grid | undefined {
  const laneOfKey = new Int32Array(shared.weights.length).fill(-1);
  const lanes: Lane[] = [];
  const evenWeight = rows.length / width;
  for (const { keys, weight } of axes) {
    // A row with two keys on one axis holds two of its lanes, so that axis needs twice as many.
    let [lanesLeft, weightLeft, next] = [Math.ceil(width * Math.max(1, weight / rows.length)), weight, 0];
    for (; next < keys.length; lanesLeft--) {
      const wanted = lanesLeft > 1 ? weightLeft / lanesLeft : Infinity;
      let dealt = 0;
      do {
        laneOfKey[keys[next]] = lanes.length;
        dealt += shared.weights[keys[next++]];
      } while (next < keys.length && dealt + shared.weights[keys[next]] / 2 <= wanted);
      lanes.push({ rowsLeft: 0, hot: dealt > evenWeight * 1.5 && keys.length >= width });
      weightLeft -= dealt;
    }
  }

  const found = new Int32Array(columns);
  const cellOf = (row: number): number => {
    let count = 0;
    for (let column = 0; column < columns; column++) {
      const key = shared.at(row, column);
      if (key >= 0 && laneOfKey[key] >= 0) count = insertInOrder(found, count, laneOfKey[key] + 1);
    }
    let cell = 0;
    for (let index = 0; index < count; index++) cell = cell * (lanes.length + 1) + found[index];
    return cell;
  };
  const cellRows = new Map<number, number>();
  for (const row of rows) {
    const cell = cellOf(row);
    if (cellRows.set(cell, (cellRows.get(cell) ?? 0) + 1).size > mostCells) return undefined;
  }
  return { laneOfKey, lanes, cellRows, cellOf };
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

/** Rows that need only one lane ride along with the others, whose cells are that much larger. */
function batchesFor({ cellRows, lanes }: Grid, plannedRows: number): number {
  const total = (sizes: number[]): number => sizes.reduce((sum, rows) => sum + rows, 0);
  const crossing = [...cellRows].filter(([cell]) => cell > lanes.length).map(([, rows]) => rows);
  const growth = total([...cellRows.values()]) / total(crossing);
  return total(crossing.map((rows) => Math.min(1, (rows * growth) / (plannedRows * LEAST_SHARE))));
}

function lanesOf({ shared, columns }: Tangle, grid: Grid, row: number): Lane[] {
  const numbers = Array.from({ length: columns }, (_, column) => grid.laneOfKey[shared.at(row, column)] ?? -1);
  return [...new Set(numbers)].filter((number) => number >= 0).map((number) => grid.lanes[number]);
}
