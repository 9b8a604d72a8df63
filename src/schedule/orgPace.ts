import type { InFlightBatch } from './inFlightBatch.js';

/** A published load reached 24.5. A few more show whether the org has more. */
const WORKERS_GUESS = 32;
/** Bulk 2.0 may call a job "InProgress" while it still waits, which would look like workers without end. */
const MOST_WORKERS = 100;

/** What batch states reveal about the org: neither its workers nor its pick-up delay are documented, and both vary. */
export class OrgPace {
  /** The most batches that were ever seen to run at once. */
  public busiest = 0;

  private mostRunning = 0;
  private shortestWaitMs?: number;
  /** Until then, `workers` is taken to be all that the org has. */
  private saturatedUntil = -Infinity;

  public get workers(): number {
    return this.measuredWorkers ?? Math.max(this.mostRunning, WORKERS_GUESS);
  }

  /** Undefined until batches have been seen to wait for a worker. */
  public get measuredWorkers(): number | undefined {
    return this.saturatedUntil === -Infinity ? undefined : this.mostRunning;
  }

  public get hasStarted(): boolean {
    return this.shortestWaitMs !== undefined;
  }

  public get pickUpMs(): number {
    return this.shortestWaitMs ?? 0;
  }

  public isSaturated(now: number): boolean {
    return now < this.saturatedUntil;
  }

  public sawStart(waitedMs: number): void {
    this.shortestWaitMs = Math.min(this.shortestWaitMs ?? Infinity, Math.max(waitedMs, 0));
  }

  /** Takes in one look at all batches in flight. */
  public observe(batches: Iterable<InFlightBatch>, now: number): void {
    let [running, overdue, longestMs] = [0, 0, 0];
    for (const batch of batches) {
      if (batch.state === 'running') running++;
      if (batch.state === 'running') longestMs = Math.max(longestMs, batch.expectedMs ?? 0);
      else if (batch.startedAt === undefined && now - (batch.acceptedAt ?? now) > this.pickUpMs * 2) overdue++;
    }
    running = Math.min(running, MOST_WORKERS);
    this.busiest = Math.max(this.busiest, running);
    if (overdue > 0 && running > 0 && this.hasStarted) {
      // Falls slowly, since one look may catch workers between batches.
      this.mostRunning = Math.max(running, Math.floor((this.mostRunning * 3 + running) / 4));
      this.saturatedUntil = now + Math.max(longestMs * 2, this.pickUpMs * 10);
    } else if (running > this.mostRunning) {
      this.mostRunning = running;
      this.saturatedUntil = Math.min(this.saturatedUntil, now);
    }
  }
}
