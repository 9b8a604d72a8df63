import { Backlog } from './backlog.js';
import type { LockTable } from './batch.js';
import type { BatchSizes } from './batchPlan.js';
import { Contention } from './contention.js';
import type { OrgPace } from './orgPace.js';
import { type BatchLimits, CHUNK_ROWS, type Work } from './work.js';

/** Salesforce interrupts a batch after five minutes, and rows get dearer as the org gets busier. */
const SAFE_BATCH_MS = 180_000;
/** Safe before the cost of a row is known, even where it is ten times the usual. */
const FIRST_BATCH_ROWS = 1000;
/** Rows over which the cost of a row is averaged. */
const COST_MEMORY_ROWS = 50_000;

/** One step in the scheduler: its waiting rows, what they cost, and so how large its next batch should be. */
export class StepQueue {
  public backlog!: Backlog;
  public readonly contention = new Contention();
  public inFlight = 0;
  public rowsInFlight = 0;
  /** Nothing of it is cut while this is set. */
  public isPaused = false;

  private budgetLeft = 0;
  private totalRows = 0;
  private rowCeiling = Infinity;
  private readonly cost = { rows: 0, ms: 0 };

  public constructor(
    work: Work,
    private limits: BatchLimits,
    private readonly locks: LockTable,
  ) {
    this.load(work, limits);
  }

  public get msPerRow(): number | undefined {
    return this.cost.rows > 0 ? this.cost.ms / this.cost.rows : undefined;
  }

  public get parallelLimit(): number {
    return this.limits.serial ? 1 : Math.min(this.limits.parallel, this.contention.limit);
  }

  /** Starts on the step's next `work`. What was learned about the step is kept. */
  public load(work: Work, limits: BatchLimits): void {
    this.limits = limits;
    this.backlog = new Backlog(work, this.limits, this.locks);
    this.budgetLeft = limits.budget;
    this.totalRows = work.rows.length;
  }

  public spend(isRetry: boolean): void {
    if (!isRetry || this.limits.budgetIsFirm) this.budgetLeft--;
  }

  public learnCost(rows: number, ms: number): void {
    const kept = Math.exp(-rows / COST_MEMORY_ROWS);
    this.cost.rows = this.cost.rows * kept + rows;
    this.cost.ms = this.cost.ms * kept + ms;
  }

  /** The org cannot cope with larger batches of this step. */
  public limitRows(rows: number): void {
    this.rowCeiling = Math.min(this.rowCeiling, rows);
  }

  public deal(pace: OrgPace, gapMs: number, now: number): void {
    this.backlog.deal(() => ({
      // Few run as a round starts and ends, which the usual measure would take for fewer workers.
      workers: pace.busiest,
      isSaturated: pace.isSaturated(now),
      parallel: this.parallelLimit,
      now,
      gapMs,
      msPerRow: this.msPerRow,
      mostRows: this.sizes(pace.workers, gapMs, Infinity).most,
    }));
  }

  /**
   * Batches start large and shrink towards the end, so that all workers finish together. `longestInGaps` caps the usual
   * batch's time, as a multiple of `gapMs`.
   */
  public sizes(orgWorkers: number, gapMs: number, longestInGaps: number): BatchSizes {
    const { rowsLeft } = this.backlog;
    const workers = Math.min(orgWorkers, this.parallelLimit);
    const msPerRow = this.msPerRow === undefined ? undefined : Math.max(this.msPerRow, 1e-6);
    const inTime = msPerRow === undefined ? Infinity : Math.max(CHUNK_ROWS / 4, SAFE_BATCH_MS / msPerRow);
    const ceiling = Math.floor(Math.min(this.limits.rows, this.rowCeiling, inTime));

    // While many batches are left, a few small ones are made up for later.
    const thrift = (rowsLeft / Math.max(this.budgetLeft, 1)) * (this.budgetLeft > 10 ? 0.75 : 1);
    const isShort = this.limits.budgetIsFirm && rowsLeft / Math.max(this.budgetLeft - workers, 1) > ceiling * 0.75;
    const least = Math.ceil(Math.min(isShort ? Infinity : thrift, ceiling));
    const most =
      msPerRow === undefined && !this.limits.budgetIsFirm
        ? Math.min(ceiling, Math.max(FIRST_BATCH_ROWS, least))
        : ceiling;

    const gapRows = msPerRow === undefined ? 0 : gapMs / msPerRow;
    const smallest = Math.max(CHUNK_ROWS, least, gapRows / 3, this.totalRows / workers / 100);
    const brief = longestInGaps === Infinity ? Infinity : Math.max(gapRows * longestInGaps, 2 * CHUNK_ROWS);
    const even = workers === 1 ? Infinity : Math.min(rowsLeft / workers / 2, brief);
    const usual = Math.max(smallest, msPerRow === undefined ? Math.min(even, FIRST_BATCH_ROWS) : even);
    return {
      least,
      required: this.limits.budgetIsFirm ? Math.min(rowsLeft - (this.budgetLeft - 1) * ceiling, least, rowsLeft) : 0,
      most,
      usual: Math.min(most, Math.max(least, Math.round(Math.min(usual, most) / CHUNK_ROWS) * CHUNK_ROWS || most)),
      critical: (0.9 * (rowsLeft + this.rowsInFlight / 2)) / workers,
      efficient: gapRows * 10,
    };
  }
}
