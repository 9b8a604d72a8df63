import type { StepQueue } from '../../schedule/stepQueue.js';
import { CHUNK_ROWS } from '../../schedule/work.js';
import type { EndedBatch } from '../../transport/transport.js';
import type { ErrorKind } from './rowErrors.js';

/** Why a line may go again. "stalled" is the rest of a batch that failed without reaching a row. */
export type RetryCause = Exclude<ErrorKind, 'final' | 'storage'> | 'unreached' | 'stalled' | 'unaccounted';

const MOST_RESENDS: Record<RetryCause, number> = {
  lock: 10,
  passing: 5,
  internal: 1,
  smaller: Infinity,
  unreached: Infinity,
  stalled: 4,
  unaccounted: 3,
};

/** By then the lock is not a passing one, and the rows that merely shared a chunk with the locked ones are set apart. */
const RESENDS_BEFORE_SPLITTING = 2;
const SPLIT_INTO = 4;
const SHORTEST_PAUSE_MS = 100;
/** Batches of one size that may hit a governor limit, none getting through, before all batches are made smaller. */
const MOST_FAILURES_AT_A_SIZE = 3;

/** Decides which rows of a step go again, when, and in what company. */
export class RetryPolicy {
  private readonly resends = new Map<RetryCause, Uint8Array>();
  /** Batches that were promised to rows that must go in small ones. */
  private smallBatches = 0;
  private batchesEnded = 0;
  private largestCleanChunk = 0;
  private readonly failuresAtChunk = new Map<number, number>();

  public constructor(
    private readonly queue: StepQueue,
    private readonly rowCount: number,
    private readonly budget: number,
  ) {}

  /** Counts a resend of `row`, if it has one left. `lines` is the size of the batch that it was in. */
  public allows(row: number, cause: RetryCause, lines: number): boolean {
    if (cause === 'smaller') return lines > 1 && this.smallBatches < this.budget;
    if (cause === 'unreached') return true;
    if (!this.resends.has(cause)) this.resends.set(cause, new Uint8Array(this.rowCount));
    const resends = this.resends.get(cause) as Uint8Array;
    return resends[row] < MOST_RESENDS[cause] && ++resends[row] > 0;
  }

  /** Whether these rows had failed on a lock before this time. */
  public areRepeaters(rows: number[]): boolean {
    return rows.every((row) => (this.resends.get('lock')?.[row] ?? 0) > 1);
  }

  /** Hands the rows that `allows` let through back to the scheduler. `pauseMs` is about one round trip of a chunk. */
  public resend(
    byCause: Map<RetryCause, number[]>,
    batch: { lines: number; ended: EndedBatch },
    timing: { now: number; pauseMs: number },
    lockGroupOf: (row: number) => number,
  ): void {
    const { backlog, contention } = this.queue;
    this.batchesEnded++;
    const chunk = Math.min(batch.lines, CHUNK_ROWS);
    if (!byCause.has('smaller') && batch.ended.rowsProcessed > batch.ended.rowsFailed)
      this.largestCleanChunk = Math.max(this.largestCleanChunk, chunk);
    if (batch.ended.hasTimedOut) this.queue.limitRows(Math.max(chunk, Math.floor(batch.lines / 2)));

    for (const [cause, rows] of byCause) {
      const resends = rows.reduce((most, row) => Math.max(most, this.resends.get(cause)?.[row] ?? 0), 0);
      const notBefore =
        timing.now +
        (resends === 0 ? 0 : Math.max(timing.pauseMs, SHORTEST_PAUSE_MS) * Math.min(2 ** (resends - 1), 16));
      if (cause === 'smaller') {
        backlog.putBack(rows, { notBefore, pieceRows: this.smallerPiece(rows.length, chunk) });
      } else if (
        cause === 'lock' &&
        resends > RESENDS_BEFORE_SPLITTING * (contention.limit === Infinity ? 1 : 2) &&
        this.smallBatches < this.budget
      ) {
        for (const part of splitByLockGroup(rows, lockGroupOf)) {
          this.smallBatches++;
          backlog.putBack(part, { notBefore, pieceRows: part.length });
        }
      } else backlog.putBack(rows, { notBefore });
    }
  }

  /** Governor limits apply to a chunk, so only a batch below the chunk's size helps. */
  private smallerPiece(rows: number, chunk: number): number {
    // Rounded up, or an odd count would leave one row to a batch of its own.
    const pieceRows = Math.ceil(Math.min(chunk, rows) / 2);
    const failures = (this.failuresAtChunk.get(chunk) ?? 0) + 1;
    this.failuresAtChunk.set(chunk, failures);
    const rowsAhead = this.queue.backlog.rowsLeft + this.queue.rowsInFlight + rows;
    const noneGetsThrough = failures >= MOST_FAILURES_AT_A_SIZE && this.largestCleanChunk < chunk && rows >= chunk;
    const batchesInAll = this.batchesEnded + this.queue.inFlight + rowsAhead / pieceRows;
    this.smallBatches += Math.ceil(rows / pieceRows);
    if (noneGetsThrough && batchesInAll <= this.budget) {
      this.queue.limitRows(pieceRows);
      // The larger pieces that were promised are now cut too, into more batches.
      this.smallBatches = Math.max(this.smallBatches, batchesInAll);
    }
    return pieceRows;
  }
}

function splitByLockGroup(rows: number[], lockGroupOf: (row: number) => number): number[][] {
  const lockGroups = [...Map.groupBy(rows, lockGroupOf).values()];
  const perPart = Math.ceil(lockGroups.length / SPLIT_INTO);
  return Array.from({ length: Math.ceil(lockGroups.length / perPart) }, (_, part) =>
    lockGroups.slice(part * perPart, (part + 1) * perPart).flat(),
  );
}
