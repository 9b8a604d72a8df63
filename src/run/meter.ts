import type { Scheduler } from '../schedule/scheduler.js';
import type { LiveFigures } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { usedRest } from '../transport/jobsOfRun.js';
import { pendingRows } from './rowsLeft.js';
import type { StepRunner } from './stepRunner.js';

/** A run with fewer rows says more about chance than about the org. */
const FEWEST_ROWS_TO_LEARN_FROM = 1000;

/** Measures a run while it is driven: its time, its rate, and what it shows of the org's speed. */
export class Meter {
  private lastAt = performance.now();
  private loadingMs = 0;
  private readonly pendingAtStart: number;
  /** Sums over time of the batches running, and of their square: the ratio is the crowd that the average row met. */
  private readonly running = { sum: 0, squares: 0 };

  public constructor(
    private readonly store: RunStore,
    private readonly scheduler: Scheduler,
  ) {
    this.pendingAtStart = pendingRows(store);
  }

  /** Brings the run's record up to date. */
  public tick(runners: StepRunner[]): void {
    const { record } = this.store;
    const inFlight = [...this.scheduler.inFlight];
    const running = inFlight.filter(({ state }) => state === 'running').length;
    const passedMs = performance.now() - this.lastAt;
    this.lastAt += passedMs;
    this.running.sum += running * passedMs;
    this.running.squares += running * running * passedMs;
    if (inFlight.length > 0 || this.loadingMs > 0) this.loadingMs += passedMs;

    const rowsLeft = pendingRows(this.store) - inFlight.reduce((sum, flight) => sum + flight.rowsProcessed, 0);
    const rowsPerMs = Math.max(this.pendingAtStart - rowsLeft, 0) / Math.max(this.loadingMs, 1);
    const chainMs = Math.max(
      0,
      ...runners.map(({ queue }) => (queue ? queue.backlog.longestChain * (queue.msPerRow ?? 0) : 0)),
    );
    const live: LiveFigures = { running, rowsPerMinute: this.loadingMs > 0 ? Math.round(rowsPerMs * 60_000) : 0 };
    if (live.rowsPerMinute > 0) live.secondsLeft = Math.round(Math.max(rowsLeft / rowsPerMs, chainMs, 0) / 1000);
    record.live = live;
  }

  /** Keeps each step's cost for later estimates. */
  public saveSpeeds(runners: StepRunner[]): void {
    const { pace } = this.scheduler;
    const timeline = this.store.journal.timeline();
    for (const { rows, queue } of runners) {
      const batches = timeline.filter(({ step, lockFailures }) => step === rows.index && lockFailures === 0);
      const sum = (figure: 'rows' | 'processingMs'): number =>
        batches.reduce((total, batch) => total + batch[figure], 0);
      // Estimates are of Bulk batches, about which calls by REST say little.
      if (!queue || usedRest(this.store.journal, rows.index) || sum('rows') < FEWEST_ROWS_TO_LEARN_FROM) continue;
      this.store.state.index.saveSpeed(
        { orgId: this.store.record.org.id, object: rows.object.name, operation: rows.step.operation },
        {
          runId: this.store.id,
          workers: pace.measuredWorkers,
          pickUpMs: pace.pickUpMs,
          msPerRow: sum('processingMs') / sum('rows'),
          parallelism: Math.max(this.running.squares / this.running.sum || 1, 1),
        },
      );
    }
  }
}
