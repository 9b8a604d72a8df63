import { LockTable } from './batch.js';
import { InFlightBatch, type Progress } from './inFlightBatch.js';
import { OrgPace } from './orgPace.js';
import { StepQueue } from './stepQueue.js';
import type { BatchLimits, Work } from './work.js';

const MOST_IN_FLIGHT = 400;
const SHORTEST_POLL_MS = 10;
const LONGEST_POLL_MS = 30_000;
/** Behind a deep queue each batch of a chain waits as long as it runs, or longer. */
const CHAIN_ALERT_SHARE = 0.4;
const SAFETY_MARGIN = 1.15;

/** Decides which batch goes next and when to look at the org again. It does no I/O and is told the time, in ms. */
export class Scheduler {
  public readonly pace = new OrgPace();
  public readonly inFlight = new Set<InFlightBatch>();

  private readonly locks = new LockTable();
  private readonly queues: StepQueue[] = [];
  private lastChangeAt = 0;
  private lastPollMs = 0;
  /** The last batch that was asked for was refused only because enough work is queued in the org. */
  private isStocked = false;

  public addStep(work: Work, limits: BatchLimits): StepQueue {
    const queue = new StepQueue(work, limits, this.locks);
    this.queues.push(queue);
    return queue;
  }

  /** The batch to send now, if any. It holds its keys until `release`. */
  public next(now: number): InFlightBatch | undefined {
    // A chain is rows that must go one batch after another, so the longest sets the finish time.
    const waiting = this.queues
      .filter((queue) => queue.backlog.rowsLeft > 0)
      .map((queue) => ({ queue, chain: queue.backlog.longestChain }))
      .sort((one, other) => other.chain - one.chain || one.queue.inFlight - other.queue.inFlight);
    const rowsAhead = this.queues.reduce((sum, queue) => sum + queue.backlog.rowsLeft + queue.rowsInFlight / 2, 0);
    const hasCriticalChain =
      waiting.length > 0 && waiting[0].chain > (CHAIN_ALERT_SHARE * rowsAhead) / this.pace.workers;
    // Another step is never slowed to the chain's pace, since later steps may be waiting for it.
    const needed = waiting.length === 1 ? rowsAhead / waiting[0].chain : Infinity;
    const hasRoom = hasCriticalChain ? this.hasFreeWorker(now, needed) : this.needsDeeperQueue();
    this.isStocked = !hasRoom && !hasCriticalChain && waiting.length > 0;
    if (!hasRoom && !hasCriticalChain) return undefined;

    for (const { queue } of waiting) {
      if (queue.isPaused || queue.inFlight >= queue.parallelLimit) continue;
      if (queue.inFlight === 0) queue.deal(this.pace, this.gapMs, now);
      const sizes = queue.sizes(this.pace.workers, this.gapMs, hasCriticalChain ? this.gapsBesideChain : Infinity);
      // The chain that sets the finish time never waits for room.
      const leastUrgency = hasRoom ? 0 : Math.max((0.9 * rowsAhead) / this.pace.workers, sizes.usual);
      const cut = queue.backlog.cut(sizes, now, { canWait: queue.inFlight > 0, leastUrgency });
      if (!cut) continue;
      const batch = new InFlightBatch(queue, cut, now);
      queue.spend(cut.isRetry);
      queue.inFlight++;
      queue.rowsInFlight += cut.size;
      this.inFlight.add(batch);
      this.lastChangeAt = now;
      return batch;
    }
    return undefined;
  }

  /** Takes in one look at the org, which was asked for at `askedAt`. */
  public observe(progress: Iterable<[InFlightBatch, Progress]>, now: number, askedAt = now): void {
    for (const [batch, { state, rowsProcessed, processingMs }] of progress) {
      if (state === 'queued') batch.waitedUntil = askedAt;
      else if (batch.startedAt === undefined) {
        batch.startedAt = now - processingMs;
        // Not from when it was accepted: a busy client hears of that late, and would take the org for quicker than it is.
        this.pace.sawStart(batch.startedAt - batch.cutAt);
      }
      if (state !== batch.state || rowsProcessed > batch.rowsProcessed) this.lastChangeAt = now;
      if (rowsProcessed > batch.rowsProcessed && (processingMs > batch.processingMs || state === 'ended')) {
        batch.queue.learnCost(rowsProcessed - batch.rowsProcessed, Math.max(processingMs - batch.processingMs, 0));
        [batch.rowsProcessed, batch.processingMs] = [rowsProcessed, processingMs];
      }
      batch.state = state;
    }
    this.pace.observe(this.inFlight, askedAt);
    // While a round is in the org, nothing waits for the dealing of the next.
    for (const queue of this.queues) queue.deal(this.pace, this.gapMs, now);
  }

  /** The batch can no longer touch any record, so its keys are free. */
  public release(batch: InFlightBatch): void {
    if (!this.inFlight.delete(batch)) return;
    batch.release();
    batch.queue.inFlight--;
    batch.queue.rowsInFlight -= batch.rows.length;
  }

  /** Every look is an API call, so it comes from how long batches take and from whether anything waits for them. */
  public pollDelay(now: number): number {
    let [soonestEndMs, shortestMs] = [Infinity, Infinity];
    for (const batch of this.inFlight) {
      soonestEndMs = Math.min(soonestEndMs, batch.soonestEndInMs(now, this.pace.pickUpMs));
      shortestMs = Math.min(shortestMs, batch.expectedMs ?? 0);
    }
    const eagerMs = Math.max(this.leastPollMs(now, shortestMs), shortestMs / 200);
    const delayMs = this.isStocked ? shortestMs / 4 : Math.min(soonestEndMs, shortestMs / 2);
    this.lastPollMs = Math.min(Math.max(delayMs, eagerMs, SHORTEST_POLL_MS), LONGEST_POLL_MS);
    return this.lastPollMs;
  }

  public nextRetryAt(now: number): number {
    return Math.min(...this.queues.map((queue) => queue.backlog.nextRetryAt(now)));
  }

  /** Looks grow rarer while nothing changes. `shortestMs` is what the shortest batch in flight should take. */
  private leastPollMs(now: number, shortestMs: number): number {
    const { pickUpMs, busiest } = this.pace;
    const stillMs = now - this.lastChangeAt;
    const running = this.inFlight.values().reduce((count, { state }) => count + Number(state === 'running'), 0);
    const hasIdleWorkers = !this.isStocked && (running < busiest || this.inFlight.size <= busiest);
    const rowsWaitForKeys = hasIdleWorkers && this.queues.some(({ backlog }) => backlog.rowsLeft > 0);
    if (!rowsWaitForKeys) return Math.max(pickUpMs / 4, stillMs / 5);
    // Workers are idle meanwhile, so each late look adds to the whole, and most where batches are short.
    const closeMs = Math.max(Math.min(shortestMs / 20, pickUpMs / 4), pickUpMs / 12);
    return Math.max(closeMs, stillMs / 20, (stillMs - shortestMs) / 5);
  }

  /** From the end of one batch to the start of the one that it made room for. */
  private get gapMs(): number {
    return this.pace.pickUpMs * 1.25;
  }

  /**
   * Beside a chain, short batches free a worker every few seconds, so that its next batch never waits long for one.
   * Until the number of workers is known, many may be waiting ahead of it, so they are shorter still.
   */
  private get gapsBesideChain(): number {
    return this.pace.measuredWorkers ? 15 : 3;
  }

  /** A short queue: the next batch of a chain must find a worker at once. `needed` workers would end all work with it. */
  private hasFreeWorker(now: number, needed: number): boolean {
    const { workers, measuredWorkers } = this.pace;
    const busyMs = this.inFlight.values().reduce((sum, batch) => sum + (batch.expectedMs ?? Infinity), 0);
    const betweenBatches = Math.min(Math.floor((workers * this.gapMs * this.inFlight.size) / busyMs) || 0, workers * 4);
    const probes =
      this.pace.isSaturated(now) || !this.pace.hasStarted ? 0 : Math.ceil(workers / (measuredWorkers ? 8 : 3));
    // More than are needed would only slow the chain, as every running batch slows the others.
    const enough = measuredWorkers ? (needed * SAFETY_MARGIN * (workers + betweenBatches)) / workers : Infinity;
    return this.inFlight.size < Math.min(workers + betweenBatches + probes, enough);
  }

  /** A deep queue, measured in time: no worker may run dry before the next batches can start. */
  private needsDeeperQueue(): boolean {
    const { workers, hasStarted } = this.pace;
    if (this.inFlight.size < (hasStarted ? workers * 2 : workers)) return true;
    if (!hasStarted || this.inFlight.size >= Math.min(workers * 8, MOST_IN_FLIGHT)) return false;
    const queuedMs = this.inFlight
      .values()
      .reduce((sum, batch) => sum + (batch.state === 'queued' ? (batch.expectedMs ?? Infinity) : 0), 0);
    return queuedMs > 0 && queuedMs < workers * (this.gapMs + this.lastPollMs) * 1.5;
  }
}
