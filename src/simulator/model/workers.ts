import type { Settings } from '../settings.js';
import type { Clock } from './clock.js';
import { Locks } from './locks.js';

/** One transaction. */
export type Chunk = {
  rows: number;
  locks: number[];
  apexSeconds: number;
  commit(): void;
  failOnLock(contested: number): void;
};

export type Interruption = 'lock' | 'time';

/** A batch, as the workers see it. */
export type Work = {
  readonly serial: boolean;
  readonly seconds: { total: number; active: number; apex: number };
  begin(): void;
  hasMore(): boolean;
  nextChunk(): Chunk;
  finish(): void;
  /** Says whether the rest is to be queued again. */
  interrupt(reason: Interruption): boolean;
};

/** The timing model: workers take batches first come, first served, and run them chunk by chunk. */
export class Workers {
  public readonly locks: Locks;
  private readonly ready = new Set<Work>();
  private readonly waiting = new Set<Work>();
  private readonly running = new Set<Work>();
  private chunksRunning = 0;

  public constructor(
    private readonly clock: Clock,
    private readonly model: () => Settings['model'],
    private readonly statistics: { mostBatchesAtOnce: number; lockWaitSeconds: number },
  ) {
    this.locks = new Locks(clock);
  }

  public enqueue(work: Work): void {
    this.waiting.add(work);
    this.clock.after(this.clock.duration(this.model().pickUpSeconds), () => {
      if (this.waiting.delete(work)) this.ready.add(work);
      this.dispatch();
    });
  }

  public withdraw(work: Work): void {
    this.waiting.delete(work);
    this.ready.delete(work);
  }

  public dispatch(): void {
    for (const work of this.ready) {
      if (this.running.size >= this.model().workers) return;
      if (work.serial && this.running.values().some(({ serial }) => serial)) continue;
      this.ready.delete(work);
      this.running.add(work);
      this.statistics.mostBatchesAtOnce = Math.max(this.statistics.mostBatchesAtOnce, this.running.size);
      work.begin();
      this.clock.after(0, () => this.goOn(work, this.clock.now));
    }
  }

  /** Waits for a chunk's locks and runs it, adding the time to `spent`. */
  public transact(chunk: Chunk, spent: Work['seconds'], done: (committed: boolean) => void): void {
    const askedAt = this.clock.now;
    const countWait = (): void => {
      spent.total += this.clock.now - askedAt;
      this.statistics.lockWaitSeconds += this.clock.now - askedAt;
    };
    this.locks.acquire(
      chunk.locks,
      this.model().lockTimeoutSeconds,
      () => {
        countWait();
        this.run(chunk, spent, () => done(true));
      },
      (contested) => {
        countWait();
        chunk.failOnLock(contested);
        done(false);
      },
    );
  }

  private goOn(work: Work, attemptStart: number): void {
    if (!work.hasMore() || this.clock.now - attemptStart > this.model().batchTimeoutSeconds) {
      return this.leave(work, 'time');
    }
    this.transact(work.nextChunk(), work.seconds, (committed) =>
      committed ? this.goOn(work, attemptStart) : this.leave(work, 'lock'),
    );
  }

  private run(chunk: Chunk, spent: Work['seconds'], done: () => void): void {
    const { chunkSeconds, rowSeconds, crowding } = this.model();
    const slowdown = this.clock.duration(1 + crowding * this.chunksRunning++);
    const seconds = (chunkSeconds + rowSeconds * chunk.rows + chunk.apexSeconds) * slowdown;
    this.clock.after(seconds, () => {
      this.chunksRunning--;
      spent.total += seconds;
      spent.active += seconds;
      spent.apex += chunk.apexSeconds * slowdown;
      chunk.commit();
      this.locks.release(chunk.locks);
      done();
    });
  }

  private leave(work: Work, reason: Interruption): void {
    this.running.delete(work);
    if (!work.hasMore()) work.finish();
    else if (work.interrupt(reason)) this.enqueue(work);
    this.dispatch();
  }
}
