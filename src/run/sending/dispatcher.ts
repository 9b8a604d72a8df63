import pLimit from 'p-limit';
import type { InFlightBatch } from '../../schedule/inFlightBatch.js';
import { Scheduler } from '../../schedule/scheduler.js';
import type { StepQueue } from '../../schedule/stepQueue.js';
import type { RunContext } from '../context.js';
import { RunAborted } from '../stopController.js';

/** How often progress is reported and a request to cancel is looked for. */
const TICK_MS = 250;
const DOWNLOADS_AT_ONCE = 4;

/** The loop of a run: it hands out the batches that the scheduler cuts, and polls the org when the scheduler says. */
export class Dispatcher {
  public readonly scheduler = new Scheduler();
  /** For all steps together, since each download holds a batch's results. */
  public readonly downloads = pLimit(DOWNLOADS_AT_ONCE);

  private readonly carriers = new Map<StepQueue, (flight: InFlightBatch) => void>();
  private wakeUp?: () => void;
  private isAwake = false;
  private pollAt = Infinity;
  private idlePollMs = 10;

  public constructor(private readonly context: RunContext) {
    context.stop.listen(() => this.wake());
  }

  /** `carry` takes each batch of `queue` to the org and back, until the function that this gives is called. */
  public serve(queue: StepQueue, carry: (flight: InFlightBatch) => void): () => void {
    this.carriers.set(queue, carry);
    this.wake();
    return () => this.carriers.delete(queue);
  }

  /** Something has changed that may let a batch go. */
  public wake(): void {
    this.isAwake = true;
    this.wakeUp?.();
  }

  /** Runs until `work` has ended, which it does by itself once the run is stopping. */
  public async runUntil(work: Promise<unknown>, onTick: () => void): Promise<void> {
    const { stop, transport } = this.context;
    let isDone = false;
    const done = work.catch((error) => stop.abort(error)).then(() => ((isDone = true), this.wake()));
    const ticker = setInterval(() => this.guarded(onTick), TICK_MS);
    while (!isDone) {
      try {
        if (stop.isAborted) transport.abandon(new RunAborted());
        else await this.turn();
      } catch (error) {
        stop.abort(error);
      }
      await this.sleep();
    }
    clearInterval(ticker);
    await done;
  }

  private async turn(): Promise<void> {
    const { scheduler } = this;
    const { transport } = this.context;
    if (performance.now() >= this.pollAt) {
      const askedAt = performance.now();
      this.pollAt = Infinity;
      scheduler.observe(await transport.poll(), performance.now(), askedAt);
      // Lets the batches that have ended give up their keys.
      await new Promise(setImmediate);
    }
    for (let flight; !this.context.stop.reason && (flight = scheduler.next(performance.now()));) {
      this.carriers.get(flight.queue)?.(flight);
    }
    if (!transport.needsPolling) return;
    const now = performance.now();
    if (scheduler.inFlight.size === 0 && this.pollAt === Infinity)
      this.idlePollMs = Math.min(this.idlePollMs * 1.3, 5000);
    this.pollAt = Math.min(
      this.pollAt,
      now + (scheduler.inFlight.size > 0 ? scheduler.pollDelay(now) : this.idlePollMs),
    );
  }

  private async sleep(): Promise<void> {
    const now = performance.now();
    const until = this.context.stop.isAborted ? Infinity : Math.min(this.pollAt, this.scheduler.nextRetryAt(now));
    let timer;
    await new Promise<void>((resolve) => {
      this.wakeUp = resolve;
      timer = setTimeout(resolve, this.isAwake ? 0 : Math.max(Math.min(until - now, TICK_MS), 0));
    });
    clearTimeout(timer);
    this.isAwake = false;
  }

  private guarded(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.context.stop.abort(error);
    }
  }
}
