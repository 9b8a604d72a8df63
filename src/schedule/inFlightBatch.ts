import type { Batch } from './batch.js';
import type { StepQueue } from './stepQueue.js';
import { CHUNK_ROWS } from './work.js';

/** Of the time that rows should take. They get cheaper as other batches end. */
const EARLY = 0.8;

/** What the org says of a batch. */
export type Progress = { state: 'queued' | 'running' | 'ended'; rowsProcessed: number; processingMs: number };

/** A batch from the moment it is cut until its outcome is known. */
export class InFlightBatch {
  public readonly rows: Uint32Array;
  public state: Progress['state'] = 'queued';
  public acceptedAt?: number;
  public startedAt?: number;
  /** When it was last seen to wait for its start. */
  public waitedUntil = -Infinity;
  public rowsProcessed = 0;
  public processingMs = 0;

  public constructor(
    public readonly queue: StepQueue,
    public readonly batch: Batch,
    public readonly cutAt: number,
  ) {
    this.rows = batch.takenRows();
  }

  public get expectedMs(): number | undefined {
    return this.queue.msPerRow === undefined ? undefined : this.queue.msPerRow * this.rows.length;
  }

  public release(): void {
    this.batch.release();
  }

  /** The least time until it ends, erring early. */
  public soonestEndInMs(now: number, pickUpMs: number): number {
    const usualMs = (this.expectedMs ?? 0) * EARLY;
    if (this.startedAt === undefined) return Math.max((this.acceptedAt ?? now) + pickUpMs - now, 0) + usualMs;
    // It may have started right after the last look that showed it waiting.
    const soonestStart = Math.min(this.startedAt, Math.max(this.waitedUntil, this.cutAt + pickUpMs));
    if (this.rowsProcessed === 0) return soonestStart + usualMs - now;
    const ownMsPerRow = Math.min(this.processingMs / this.rowsProcessed, this.queue.msPerRow ?? 0) * EARLY;
    // The count moves a chunk at a time, and not every org shows it before the end.
    return Math.max(
      (this.rows.length - this.rowsProcessed - CHUNK_ROWS) * ownMsPerRow,
      soonestStart + this.rows.length * ownMsPerRow - now,
    );
  }
}
