import { Batch, type LockTable } from './batch.js';
import { cutIntoCells } from './cells.js';
import type { BatchLimits, Cell, Work } from './work.js';

/** How many rows the next batch should have. */
export type BatchSizes = {
  /** Fewer would overspend the batch budget. */
  least: number;
  /** With fewer, the rest could not fit in a firm budget. */
  required: number;
  usual: number;
  /** More would come near the org's time limit. */
  most: number;
  /** A chain with this many rows left sets the finish time. */
  critical: number;
  /** Enough for the wait between two batches of a chain to matter little. */
  efficient: number;
};

/** Blocked rows to look through for each row wanted, before waiting for a batch to end instead. */
const SEARCH_DEPTH = 40;
const MOST_MISFITS = 50;

/** The rows of one step that wait to be sent. It cuts each batch when it is needed. */
export class Backlog {
  public rowsLeft: number;
  private cells: Array<Cell & { priority?: number }>;

  public constructor(
    private work: Work,
    private readonly limits: BatchLimits,
    private readonly locks: LockTable,
  ) {
    this.cells = cutIntoCells(work, limits);
    this.rowsLeft = work.rows.length;
  }

  /** The most rows that wait behind one batch that has gone out. */
  public get longestChain(): number {
    let longest = 0;
    for (const { lanes } of this.cells) {
      for (const lane of lanes) if (lane.started && lane.rowsLeft > longest) longest = lane.rowsLeft;
    }
    return longest;
  }

  public get hasFreshRows(): boolean {
    return this.cells.some((cell) => !cell.retry && cell.rows.length > 0);
  }

  /** The next time after `now` at which rows that came back may go again. */
  public nextRetryAt(now: number): number {
    return this.cells.reduce(
      (next, { retry }) => (retry && retry.notBefore > now ? Math.min(next, retry.notBefore) : next),
      Infinity,
    );
  }

  public putBack(rows: number[], retry: NonNullable<Cell['retry']>): void {
    if (rows.length === 0) return;
    this.cells.push({ rows: Uint32Array.from(rows), lanes: [], retry });
    this.rowsLeft += rows.length;
  }

  /** Groups the waiting rows afresh, now that they are known to lock all of `keys`. */
  public regroup(keys: Int32Array[]): void {
    const rows = new Uint32Array(this.rowsLeft);
    this.cells.reduce((filled, cell) => (rows.set(cell.rows, filled), filled + cell.rows.length), 0);
    this.work = { ...this.work, rows: rows.sort(), keys };
    this.cells = cutIntoCells(this.work, this.limits);
  }

  /** The most urgent rows that share no key with a batch in flight. With `canWait`, too few of them are not sent. */
  public cut(
    sizes: BatchSizes,
    now: number,
    { canWait, leastUrgency }: { canWait: boolean; leastUrgency: number },
  ): Batch | undefined {
    this.sortByUrgency();
    const batch = new Batch(this.work, this.locks, this.limits.bytes);
    let first: Cell | undefined;
    let [wanted, misfits] = [0, 0];
    for (const cell of this.cells) {
      if (!batch.mayEnter(cell) || (cell.retry && cell.retry.notBefore > now)) {
        if (this.limits.serial) break;
        continue;
      }
      const held = batch.rows.length;
      if (held === 0 && urgencyOf(cell) < leastUrgency) break;
      if (held === 0) [first, wanted] = [cell, rowsWanted(cell, sizes)];
      const count = held === 0 ? wanted : roomFor(cell, first as Cell, held, wanted, sizes);
      if (count > 0) batch.takeFrom(cell, count, this.limits.serial ? 1 : cell.tangle ? wanted * SEARCH_DEPTH : 20);
      else misfits++;

      const isDone = batch.isFull || batch.rows.length >= enoughFor(first as Cell, wanted, sizes);
      const isAlone = batch.rows.length > 0 && first?.retry?.pieceRows !== undefined;
      const givesUp = misfits > MOST_MISFITS || batch.passedOver > Math.max(wanted, 500) * SEARCH_DEPTH;
      if (isDone || isAlone || givesUp || (this.limits.serial && cell.rows.length > 0)) break;
    }
    if (!first || batch.rows.length === 0) return undefined;

    const least = first.tangle
      ? first.tangle.leastRows / 2
      : this.limits.budgetIsFirm && !first.retry
        ? sizes.least
        : 0;
    const isWasteful =
      !batch.isFull &&
      batch.rows.length < Math.max(Math.min(least, wanted, this.rowsLeft / 4), first.retry ? 0 : sizes.required);
    if (isWasteful && canWait) return void batch.undo();
    this.rowsLeft -= batch.rows.length;
    return batch;
  }

  private sortByUrgency(): void {
    this.cells = this.cells.filter((cell) => cell.rows.length > 0);
    for (const cell of this.cells) cell.priority = urgencyOf(cell);
    this.cells.sort((one, other) => (other.priority as number) - (one.priority as number));
  }
}

/** The longest chain sets the finish time, so the lanes with the most rows left go first. */
function urgencyOf({ rows, lanes, retry }: Cell): number {
  if (retry) return Number.MAX_SAFE_INTEGER - rows[0];
  let [most, sum] = [0, 0];
  for (const { rowsLeft } of lanes) [most, sum] = [Math.max(most, rowsLeft), sum + rowsLeft];
  return most + (sum - most) / 4;
}

/** The size of a batch that starts with `cell`. */
function rowsWanted({ rows, lanes, tangle, retry }: Cell, sizes: BatchSizes): number {
  if (retry?.pieceRows) return Math.min(retry.pieceRows, sizes.most);
  if (tangle) {
    const natural = lanes.some((lane) => lane.hot) ? Math.max(rows.length, sizes.efficient) : rows.length;
    const wanted = Math.max(Math.min(natural, tangle.mostRows), tangle.leastRows / 0.6, sizes.least);
    return Math.ceil(Math.min(wanted, sizes.most));
  }
  const goesWhole = lanes.length > 0 && (rows.length >= sizes.critical || rows.length <= sizes.usual * 1.5);
  return goesWhole ? Math.min(Math.max(rows.length, sizes.usual), sizes.most) : sizes.usual;
}

/** A cell of a grid goes alone when it can, since each further cell takes lanes from other batches. */
const enoughFor = ({ tangle, lanes }: Cell, wanted: number, sizes: BatchSizes): number =>
  tangle && !lanes.some((lane) => lane.hot) && tangle.mostRows === Infinity
    ? Math.min(wanted, Math.max(tangle.leastRows, sizes.least))
    : wanted;

/** How many rows of a further cell join a batch that holds `held`. A family is split only when the budget needs it. */
function roomFor(cell: Cell, first: Cell, held: number, wanted: number, sizes: BatchSizes): number {
  const room = wanted - held;
  const needsMore = held < Math.max(sizes.least, first.tangle?.leastRows ?? 0);
  if (cell.retry?.pieceRows) return 0;
  if (
    cell.tangle &&
    !needsMore &&
    !cell.lanes.some((lane) => lane.hot && first.lanes.includes(lane)) &&
    cell.lanes.length > 0
  )
    return 0;
  if (cell.rows.length <= Math.min(room * 2, sizes.most - held)) return cell.rows.length;
  return cell.lanes.length === 0 || needsMore ? room : 0;
}
