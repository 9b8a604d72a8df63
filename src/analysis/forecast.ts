import type { Flight, Progress } from '../schedule/flight.js';
import { Scheduler } from '../schedule/scheduler.js';
import { type BatchLimits, CHUNK_ROWS, type Work } from '../schedule/work.js';

/** How fast an org works on one object. */
export type OrgSpeed = {
  workers: number;
  pickUpMs: number;
  /** On an otherwise idle org. */
  msPerRow: number;
  /** How much dearer a row gets for each other batch that is running. */
  crowding: number;
};

/** From a published load of a million children of Account: 12,696 s serially and 653 s in parallel. */
export const TYPICAL_SPEED: OrgSpeed = { workers: 25, pickUpMs: 2000, msPerRow: 12.6, crowding: 0.011 };

export type ForecastBatch = { step: number; rows: number; sentMs: number; startMs: number; endMs: number };
export type Forecast = { durationMs: number; polls: number; batches: ForecastBatch[] };

type Running = ForecastBatch & { flight: Flight; done: number; chunkEndMs?: number };

/** Runs the real scheduler on a virtual clock, for steps that go side by side. */
export function forecast(steps: Array<{ work: Work; limits: BatchLimits }>, speed: OrgSpeed): Forecast {
  const scheduler = new Scheduler();
  const queues = steps.map(({ work, limits }) => scheduler.addStep(work, limits));
  const batches: ForecastBatch[] = [];
  let inOrg: Running[] = [];
  let [now, polls] = [0, 0];

  for (;;) {
    for (let flight; (flight = scheduler.next(now));) {
      flight.acceptedAt = now;
      const step = queues.indexOf(flight.queue);
      inOrg.push({ flight, step, rows: flight.rows.length, sentMs: now, startMs: NaN, endMs: NaN, done: 0 });
    }
    if (inOrg.length === 0) break;
    const until = now + scheduler.pollDelay(now);
    work(inOrg, now, until, speed);
    [now, polls] = [until, polls + 1];
    scheduler.observe(
      inOrg.map((batch) => [batch.flight, progressOf(batch, now)]),
      now,
    );
    for (const { flight, step, rows, sentMs, startMs, endMs } of inOrg.filter(hasEnded)) {
      scheduler.release(flight);
      batches.push({ step, rows, sentMs, startMs, endMs });
    }
    inOrg = inOrg.filter((batch) => !hasEnded(batch));
  }
  return { durationMs: batches.reduce((last, { endMs }) => Math.max(last, endMs), 0), polls, batches };
}

const hasEnded = (batch: Running): boolean => batch.done === batch.rows;

function progressOf(batch: Running, now: number): Progress {
  if (Number.isNaN(batch.startMs)) return { state: 'queued', rowsProcessed: 0, processingMs: 0 };
  const processingMs = (batch.done > 0 ? batch.endMs : Math.min(batch.startMs, now)) - batch.startMs;
  return { state: hasEnded(batch) ? 'ended' : 'running', rowsProcessed: batch.done, processingMs };
}

/** Lets the workers take batches first come, first served, and save them a chunk at a time. */
function work(inOrg: Running[], from: number, until: number, speed: OrgSpeed): void {
  const queued = inOrg.filter((batch) => Number.isNaN(batch.startMs));
  const running = new Set(inOrg.filter((batch) => batch.chunkEndMs !== undefined));
  const chunkRows = (batch: Running): number => Math.min(CHUNK_ROWS, batch.rows - batch.done);
  const startChunk = (batch: Running, now: number): void => {
    batch.chunkEndMs = now + chunkRows(batch) * speed.msPerRow * (1 + speed.crowding * (running.size - 1));
  };

  for (let now = from; ;) {
    const ending = running
      .values()
      .reduce<Running | undefined>(
        (first, batch) => (first && (first.chunkEndMs as number) <= (batch.chunkEndMs as number) ? first : batch),
        undefined,
      );
    const nextStart =
      queued.length > 0 && running.size < speed.workers ? Math.max(now, queued[0].sentMs + speed.pickUpMs) : Infinity;
    now = Math.min(nextStart, ending?.chunkEndMs ?? Infinity);
    if (now > until) return;
    if (now === nextStart || !ending) {
      const batch = queued.shift() as Running;
      batch.startMs = now;
      running.add(batch);
      startChunk(batch, now);
      continue;
    }
    ending.done += chunkRows(ending);
    ending.endMs = now;
    if (!hasEnded(ending)) startChunk(ending, now);
    else running.delete(ending);
  }
}
