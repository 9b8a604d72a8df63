import type { InFlightBatch, Progress } from '../../schedule/inFlightBatch.js';
import type { Attempt } from '../../store/journal.js';
import { type BatchStatus, type BulkApis, GONE, sentBatch } from '../bulkApi.js';
import { LONGEST_BATCH_MS } from '../landing.js';
import type { TransportHost } from '../transport.js';

type Watched = PromiseWithResolvers<BatchStatus> & {
  flight?: InFlightBatch;
  last?: BatchStatus;
  hasRun?: boolean;
  changedAt: number;
};

/** Polls the batches that are in the org, and tells each one's owner when it has ended. */
export class Watcher {
  private readonly watched = new Map<Attempt, Watched>();

  public constructor(
    private readonly host: TransportHost,
    private readonly apis: BulkApis,
  ) {}

  public get isWatching(): boolean {
    return this.watched.size > 0;
  }

  /** Resolves when the batch can no longer save a row, or has gone quiet with `mayStillRun`. */
  public async untilEnded(attempt: Attempt, flight?: InFlightBatch): Promise<BatchStatus> {
    const watched = { ...Promise.withResolvers<BatchStatus>(), flight, changedAt: performance.now() };
    this.watched.set(attempt, watched);
    return watched.promise;
  }

  /** Looks at the org once, and gives what the scheduler should hear. */
  public async poll(): Promise<Array<[InFlightBatch, Progress]>> {
    const progress: Array<[InFlightBatch, Progress]> = [];
    const ended: Array<() => void> = [];
    for (const [api, attempts] of Map.groupBy([...this.watched.keys()], (attempt) => attempt.api)) {
      const statuses = await this.apis[api].poll(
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
    const { patienceMs } = this.host.client;
    const now = performance.now();
    if (status?.state !== watched.last?.state || status?.rowsProcessed !== watched.last?.rowsProcessed)
      watched.changedAt = now;
    watched.last = status;
    watched.hasRun ||= status?.state === 'running';
    if (!status) return now - watched.changedAt > patienceMs ? GONE : undefined;

    if (!status.mayStillRun) return status;

    const { lines, abortedWhile } = sentBatch(this.host.journal, attempt);
    const { rowsProcessed, processingMs } = status;
    const unstartedWhile = watched.hasRun || rowsProcessed + processingMs > 0 ? undefined : abortedWhile;
    const stillMs = attempt.hold ? Date.now() - attempt.hold.since : now - watched.changedAt;
    if (rowsProcessed >= lines || unstartedWhile === 'open' || stillMs > LONGEST_BATCH_MS)
      return { ...status, mayStillRun: false };

    // It is waited for until its count has stood still for as long as its rows should take, which proves nothing.
    const shownMs = processingMs > 0 && rowsProcessed > 0 ? (processingMs / rowsProcessed) * lines : undefined;
    const quietMs = 1.5 * (shownMs ?? watched.flight?.expectedMs ?? patienceMs / (unstartedWhile ? 20 : 2));
    return attempt.hold || stillMs > quietMs ? { ...status, mayStillRun: !unstartedWhile } : undefined;
  }
}
