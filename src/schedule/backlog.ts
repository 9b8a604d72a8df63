import { Batch, type LockTable } from './batch.js';
import { type BatchPlan, type BatchSizes, planBatch } from './batchPlan.js';
import { groupRows } from './rowGroups.js';
import type { BatchLimits, DealTerms, RowGroup, Work } from './work.js';

/** Blocked rows to look through for each row wanted, before waiting for a batch to end instead. */
const SEARCH_DEPTH = 40;
/** Blocked rows in a row after which a lock group is taken to be held by another step. */
const MOST_MISSES = 20;
/** Row groups that are too large for what room is left, after which a batch goes as it is. */
const MOST_TOO_LARGE = 50;

/** The rows of one step that wait to be sent. It cuts each batch when it is needed. */
export class Backlog {
  public rowsLeft: number;
  private groups: Array<RowGroup & { priority?: number }>;

  public constructor(
    private work: Work,
    private readonly limits: BatchLimits,
    private readonly locks: LockTable,
  ) {
    this.groups = groupRows(work, limits);
    this.rowsLeft = work.rows.length;
  }

  /** The most rows that wait behind one batch that has gone out. */
  public get longestChain(): number {
    let longest = 0;
    for (const { partitions } of this.groups) {
      for (const partition of partitions)
        if (partition.started && partition.rowsLeft > longest) longest = partition.rowsLeft;
    }
    return longest;
  }

  public get hasFreshRows(): boolean {
    return this.groups.some((group) => !group.retry && group.rows.length > 0);
  }

  /** The next time after `now` at which rows that came back may go again. */
  public nextRetryAt(now: number): number {
    return this.groups.reduce(
      (next, { retry }) => (retry && retry.notBefore > now ? Math.min(next, retry.notBefore) : next),
      Infinity,
    );
  }

  public putBack(rows: ArrayLike<number>, retry: NonNullable<RowGroup['retry']>): void {
    if (rows.length === 0) return;
    this.groups.push({ rows: Uint32Array.from(rows), partitions: [], retry });
    this.rowsLeft += rows.length;
  }

  /** Groups the waiting rows afresh, now that they are known to lock all of `keys`. */
  public regroup(keys: Int32Array[]): void {
    const rows = new Uint32Array(this.rowsLeft);
    this.groups.reduce((filled, group) => (rows.set(group.rows, filled), filled + group.rows.length), 0);
    this.work = { ...this.work, rows: rows.sort(), keys };
    this.groups = groupRows(this.work, this.limits);
  }

  /** Deals the next round of each group whose last one has gone out. */
  public deal(terms: () => DealTerms): void {
    if (this.groups.some((group) => group.deal))
      this.groups = this.groups.flatMap((group) => group.deal?.(terms()) ?? group);
  }

  /** The most urgent rows that share no key with a batch in flight. With `canWait`, too few of them are not sent. */
  public cut(
    sizes: BatchSizes,
    now: number,
    { canWait, leastUrgency }: { canWait: boolean; leastUrgency: number },
  ): Batch | undefined {
    this.sortByUrgency();
    const batch = new Batch(this.work, this.locks, this.limits.bytes);
    const plan = this.fill(batch, sizes, now, leastUrgency);
    if (!plan || batch.size === 0) return undefined;

    const worthSending = Math.max(
      Math.min(plan.worthSending, plan.wanted, this.rowsLeft / 4),
      batch.isRetry ? 0 : sizes.required,
    );
    if (canWait && !batch.isFull && batch.size < worthSending) return void batch.undo();
    this.rowsLeft -= batch.size;
    return batch;
  }

  private fill(batch: Batch, sizes: BatchSizes, now: number, leastUrgency: number): BatchPlan | undefined {
    const { serial, budgetIsFirm } = this.limits;
    let plan: BatchPlan | undefined;
    let tooLarge = 0;
    for (const group of this.groups) {
      const held = batch.size;
      if (held === 0 && urgencyOf(group) < leastUrgency) break;
      if (group.rows.length > 0 && batch.mayEnter(group) && (group.retry?.notBefore ?? 0) <= now) {
        if (held === 0 || !plan) plan = planBatch(group, sizes, budgetIsFirm);
        const count = held === 0 ? plan.wanted : plan.roomFor(group, held);
        if (count > 0)
          batch.takeFrom(group, count, serial ? 1 : group.oversized ? plan.wanted * SEARCH_DEPTH : MOST_MISSES);
        else tooLarge++;
        if (held === 0 && group.partitions.length > 1) takeAlong(batch, group, sizes.most);
        const givesUp = tooLarge > MOST_TOO_LARGE || batch.passedOver > Math.max(plan.wanted, 500) * SEARCH_DEPTH;
        if (givesUp || batch.isFull || batch.size >= plan.enough) break;
      }
      if (serial && group.rows.length > 0) break;
    }
    return plan;
  }

  private sortByUrgency(): void {
    this.groups = this.groups.filter((group) => group.rows.length > 0);
    for (const group of this.groups) group.priority = urgencyOf(group);
    this.groups.sort((one, other) => (other.priority as number) - (one.priority as number));
  }
}

/** The longest chain sets the finish time, so the partitions with the most rows left go first. */
function urgencyOf({ rows, partitions, retry, turn }: RowGroup): number {
  if (retry) return Number.MAX_SAFE_INTEGER - rows[0];
  if (turn) return turn.rowsBehind;
  let [most, sum] = [0, 0];
  for (const { rowsLeft } of partitions) [most, sum] = [Math.max(most, rowsLeft), sum + rowsLeft];
  return most + (sum - most) / 4;
}

/** Rows that need only one of the batch's partitions hold up no others, so each batch takes its share of them. */
function takeAlong(batch: Batch, { partitions }: RowGroup, mostRows: number): void {
  const taken = batch.size;
  for (const { alone, rowsLeft } of partitions) {
    if (!alone || taken === 0 || batch.isFull) continue;
    const share = Math.ceil((alone.rows.length * taken) / (rowsLeft - alone.rows.length + taken));
    batch.takeFrom(alone, Math.min(share, mostRows - batch.size), MOST_MISSES);
  }
}
