import { type BatchStatus, GONE } from '../../transport/bulkApi.js';
import type { InFlightBatch, Progress } from '../../schedule/inFlightBatch.js';
import type { Attempt } from '../../store/journal.js';
import type { RunContext } from '../context.js';

type Watched = PromiseWithResolvers<BatchStatus> & {
  flight?: InFlightBatch;
  last?: BatchStatus;
  hasRun?: boolean;
  changedAt: number;
};

/** Polls the batches that are in the org, and tells each one's owner when it has ended. */
export class Watcher {
  private readonly watched = new Map<Attempt, Watched>();

  public constructor(private readonly context: RunContext) {}

  public get attempts(): Attempt[] {
    return [...this.watched.keys()];
  }

  /** Resolves when the batch can no longer save a row. An earlier process's batch has no `flight`. */
  public async untilEnded(attempt: Attempt, flight?: InFlightBatch): Promise<BatchStatus> {
    const watched = { ...Promise.withResolvers<BatchStatus>(), flight, changedAt: performance.now() };
    this.watched.set(attempt, watched);
    return watched.promise;
  }

  /** Looks at the org once, and gives what the scheduler should hear. */
  public async poll(): Promise<Array<[InFlightBatch, Progress]>> {
    const progress: Array<[InFlightBatch, Progress]> = [];
    const ended: Array<() => void> = [];
    for (const [api, attempts] of Map.groupBy(this.attempts, (attempt) => attempt.api)) {
      const statuses = await this.context.apis[api].poll(
        attempts.map(({ jobId, batchId }) => ({ jobId, batchId: batchId as string })),
      );
      for (const attempt of attempts) {
        const watched = this.watched.get(attempt) as Watched;
        const status = this.confirmed(attempt, watched, statuses.get(attempt.batchId as string));
        if (!status) continue;
        const state = status.state === 'queued' || status.state === 'running' ? status.state : 'ended';
        // A batch that never ran says nothing of the org's pace.
        if (watched.flight && (state !== 'ended' || status.rowsProcessed > 0))
          progress.push([watched.flight, { ...status, state }]);
        if (state !== 'ended') continue;
        ended.push(() => {
          this.watched.delete(attempt);
          watched.resolve(status);
        });
      }
    }
    for (const end of ended) end();
    return progress;
  }

  public abandon(reason: Error): void {
    for (const { reject } of this.watched.values()) reject(reason);
    this.watched.clear();
  }

  /** The status to act on, or undefined while it is too early to believe. */
  private confirmed(attempt: Attempt, watched: Watched, status: BatchStatus | undefined): BatchStatus | undefined {
    const { patienceMs } = this.context.org.client;
    const now = performance.now();
    if (status?.state !== watched.last?.state || status?.rowsProcessed !== watched.last?.rowsProcessed)
      watched.changedAt = now;
    watched.last = status;
    watched.hasRun ||= status?.state === 'running';
    if (!status) return now - watched.changedAt > patienceMs ? GONE : undefined;

    const lines = attempt.manifest.rows.length;
    if (!status.mayStillRun || status.rowsProcessed >= lines) return status;
    // It has ended once its count has stood still for as long as its rows could take.
    const shownMs =
      status.processingMs > 0 && status.rowsProcessed > 0
        ? (status.processingMs / status.rowsProcessed) * lines
        : undefined;
    // Not every org counts rows before the end, so only a job that a cancel caught while it was queued is soon believed.
    const wasQueued = this.context.store.isCancelRequested && !watched.hasRun && status.processingMs === 0;
    const guessMs = patienceMs / (wasQueued ? 20 : 2);
    const quietMs = 1.5 * (shownMs ?? watched.flight?.expectedMs ?? guessMs);
    return now - watched.changedAt > quietMs ? status : undefined;
  }
}
