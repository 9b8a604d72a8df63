import type { InFlightBatch, Progress } from '../schedule/inFlightBatch.js';
import { Scheduler } from '../schedule/scheduler.js';
import type { StepQueue } from '../schedule/stepQueue.js';
import { type BatchLimits, CHUNK_ROWS, type Work } from '../schedule/work.js';

/** How an org shares out its work. */
export type OrgShape = {
  workers: number;
  pickUpMs: number;
  /** How much dearer a row gets for each other batch that is running. */
  crowding: number;
};

/** `msPerRow` is on an otherwise idle org. `after` has the places of the steps that must end first. */
export type ForecastStep = {
  work: Work;
  limits: BatchLimits;
  msPerRow: number;
  after: number[];
  /** Its batches are calls: they need no worker, and are answered as they end. The first goes alone. */
  isByCalls?: boolean;
};

export type TimedBatch = { step: number; rows: number; startMs: number; endMs: number };
export type Forecast = { durationMs: number; polls: number; batches: TimedBatch[] };

type Running = TimedBatch & {
  sent: InFlightBatch;
  msPerRow: number;
  sentMs: number;
  done: number;
  chunkEndMs?: number;
};

/** What a call takes beside its rows. */
const CALL_MS = 100;

export const rowCost = (msPerRow: number, { crowding }: OrgShape, running: number): number =>
  msPerRow * (1 + crowding * (running - 1));

/** Runs the real scheduler on a virtual clock. */
export function forecast(steps: ForecastStep[], org: OrgShape): Forecast {
  const scheduler = new Scheduler();
  const queues: Array<StepQueue | undefined> = steps.map(() => undefined);
  const isLoaded = (step: number): boolean => queues[step]?.backlog.rowsLeft === 0 && queues[step].inFlight === 0;
  const batches: TimedBatch[] = [];
  let inOrg: Running[] = [];
  let calls: Array<TimedBatch & { sent: InFlightBatch }> = [];
  const firstAnswers = new Map<number, number>();
  let [now, polls, pollAt] = [0, 0, Infinity];
  const end = ({ sent, step, rows, startMs, endMs }: TimedBatch & { sent: InFlightBatch }): void => {
    scheduler.release(sent);
    batches.push({ step, rows, startMs, endMs });
  };

  for (;;) {
    for (const [step, { work, limits, after }] of steps.entries())
      if (after.every(isLoaded)) queues[step] ??= scheduler.addStep(work, limits);
    for (let sent; (sent = scheduler.next(now));) {
      sent.acceptedAt = now;
      const step = queues.indexOf(sent.queue);
      const [rows, { msPerRow, isByCalls }] = [sent.rows.length, steps[step]];
      if (isByCalls) {
        const startMs = Math.max(now, firstAnswers.get(step) ?? 0);
        const endMs = startMs + CALL_MS + rows * rowCost(msPerRow, org, calls.length + 1);
        if (!firstAnswers.has(step)) firstAnswers.set(step, endMs);
        calls.push({ sent, step, rows, startMs, endMs });
      } else inOrg.push({ sent, step, rows, msPerRow, done: 0, sentMs: now, startMs: NaN, endMs: NaN });
    }
    if (inOrg.length + calls.length === 0) break;
    if (inOrg.length > 0) pollAt = Math.min(pollAt, now + scheduler.pollDelay(now));
    const until = Math.min(pollAt, ...calls.map(({ endMs }) => endMs));
    letOrgWork(inOrg, now, until, org);
    now = until;
    calls.filter(({ endMs }) => endMs <= now).forEach(end);
    calls = calls.filter(({ endMs }) => endMs > now);
    if (now < pollAt) continue;

    [polls, pollAt] = [polls + 1, Infinity];
    scheduler.observe(
      inOrg.map((batch) => [batch.sent, progressOf(batch, now)]),
      now,
    );
    inOrg.filter(hasEnded).forEach(end);
    inOrg = inOrg.filter((batch) => !hasEnded(batch));
  }
  return { durationMs: now, polls, batches };
}

const hasEnded = (batch: Running): boolean => batch.done === batch.rows;

function progressOf(batch: Running, now: number): Progress {
  if (Number.isNaN(batch.startMs)) return { state: 'queued', rowsProcessed: 0, processingMs: 0 };
  const processingMs = (batch.done > 0 ? batch.endMs : Math.min(batch.startMs, now)) - batch.startMs;
  return { state: hasEnded(batch) ? 'ended' : 'running', rowsProcessed: batch.done, processingMs };
}

/** Lets the workers take batches first come, first served, and save them a chunk at a time. */
function letOrgWork(inOrg: Running[], from: number, until: number, org: OrgShape): void {
  const queued = inOrg.filter((batch) => Number.isNaN(batch.startMs));
  const running = new Set(inOrg.filter((batch) => batch.chunkEndMs !== undefined && !hasEnded(batch)));
  const chunkRows = (batch: Running): number => Math.min(CHUNK_ROWS, batch.rows - batch.done);
  const startChunk = (batch: Running, now: number): void => {
    batch.chunkEndMs = now + chunkRows(batch) * rowCost(batch.msPerRow, org, running.size);
  };

  for (let now = from; ;) {
    const ending = running
      .values()
      .reduce<Running | undefined>(
        (first, batch) => (first && (first.chunkEndMs as number) <= (batch.chunkEndMs as number) ? first : batch),
        undefined,
      );
    const nextStart =
      queued.length > 0 && running.size < org.workers ? Math.max(now, queued[0].sentMs + org.pickUpMs) : Infinity;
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
