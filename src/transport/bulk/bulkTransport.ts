import pLimit from 'p-limit';
import { ResumableStop, unlessRefused } from '../../model/errors.js';
import type { InFlightBatch, Progress } from '../../schedule/inFlightBatch.js';
import type { Attempt } from '../../store/journal.js';
import { type BatchStatus, type BulkApis, sentBatch, UNKNOWN } from '../bulkApi.js';
import { messages } from '../messages.js';
import type { BatchResults, Delivery, EndedBatch, LoadSpec, Send, Transport, TransportHost } from '../transport.js';
import { isBatchQuota, isRejection, isTimeout, refusalToStop } from './batchErrors.js';
import { JobPool } from './jobPool.js';
import { Sender } from './sender.js';
import { Watcher } from './watcher.js';

/** Either Bulk API as a transport: a batch goes into a job, is polled until it ends, and leaves result files. */
export class BulkTransport implements Transport {
  private readonly sender: Sender;
  private readonly watcher: Watcher;

  public constructor(
    private readonly host: TransportHost,
    private readonly apis: BulkApis,
  ) {
    this.sender = new Sender(host, apis);
    this.watcher = new Watcher(host, apis);
  }

  public get needsPolling(): boolean {
    return this.watcher.isWatching;
  }

  public open(spec: LoadSpec): Send {
    const jobs = new JobPool(this.host, this.apis, spec);
    return async (maker, rows) => {
      const { attempt, unsent, wasInDoubt } = await this.sender.send(jobs, maker, rows);
      return { unsent, delivery: attempt && this.deliveryOf(attempt, { wasInDoubt }) };
    };
  }

  public async recover(attempts: Attempt[]): Promise<Delivery[]> {
    const doubted = attempts.filter(({ batchId }) => !batchId);
    for (const ofJob of Map.groupBy(doubted, ({ jobId }) => jobId).values()) await this.sender.fence(ofJob);
    return attempts.filter(({ batchId }) => batchId).map((attempt) => this.deliveryOf(attempt, { isOld: true }));
  }

  public poll(): Promise<Array<[InFlightBatch, Progress]>> {
    return this.watcher.poll();
  }

  public async cancel(): Promise<void> {
    const { journal } = this.host;
    await this.sender.idle();
    const own = journal.unsettled().filter(({ api }) => api in this.apis);
    const jobs = new Map(own.map((attempt) => [attempt.jobId, attempt]));
    await pLimit(4).map(jobs, async ([jobId, attempt]) =>
      unlessRefused(this.apis[attempt.api].abort(jobId, sentBatch(journal, attempt))),
    );
  }

  public abandon(reason: Error): void {
    this.watcher.abandon(reason);
  }

  /** An open job would sit in the org's list for a day. */
  public async close(): Promise<void> {
    const { journal } = this.host;
    for (const { id, api } of journal.jobs().filter(({ isOpen }) => isOpen)) {
      await unlessRefused(this.apis[api].close(id));
      journal.markClosed(id);
    }
  }

  /** What stopped an old batch need not stop the run now, and the fence itself aborts a job that was in doubt. */
  private deliveryOf(attempt: Attempt, { isOld = false, wasInDoubt = false }): Delivery {
    const { stop } = this.host;
    const untilEnded = async (flight?: InFlightBatch): Promise<EndedBatch> => {
      const status = await this.watcher.untilEnded(attempt, flight);
      const { state, message } = status;
      if (!isOld && state === 'aborted' && !wasInDoubt)
        stop.drain(new ResumableStop(messages.createError('error.jobAborted', [attempt.jobId])));
      if (!isOld && state === 'failed' && isBatchQuota(message)) stop.drain(refusalToStop(message));
      return {
        ...status,
        isAllSaved: state === 'completed' && status.rowsFailed === 0,
        hasStalled: state !== 'aborted' && status.rowsProcessed === 0,
        hasTimedOut: state === 'failed' && isTimeout(message),
        results: async (keyColumn) => this.resultsOf(attempt, status, keyColumn),
      };
    };
    return { attempt, untilEnded };
  }

  private async resultsOf(attempt: Attempt, status: BatchStatus, keyColumn?: string): Promise<BatchResults> {
    const { api, jobId, manifest } = attempt;
    const { state, message, mayStillRun } = status;
    const final = { unknownError: messages.getMessage('row.purged', [jobId]), isProvisional: false, mayRepeat: false };
    if (state === 'gone') return { ...final, lines: Array.from(manifest.rows, () => UNKNOWN) };
    if (state === 'failed' && status.rowsProcessed === 0 && isRejection(message))
      return { ...final, lines: Array.from(manifest.rows, () => ({ state: 'failed', error: message })) };

    const batch = { jobId, batchId: attempt.batchId as string, ...sentBatch(this.host.journal, attempt) };
    const { lines, refusal } = await this.apis[api].results(batch, status, keyColumn);
    const isWithheld = refusal !== undefined && state === 'completed';
    // Rows that depend on these would fail for want of their Ids. Once is enough: the refusal may last.
    if (isWithheld && !attempt.hold)
      this.host.stop.drain(new ResumableStop(messages.createError('error.resultsRefused', [jobId, refusal.message])));
    const cause = mayStillRun ? 'row.aborted' : refusal ? 'row.withheld' : 'row.unaccounted';
    return {
      lines,
      unknownError: messages.getMessage(cause, [jobId]),
      isProvisional: cause !== 'row.unaccounted',
      mayRepeat: !isWithheld,
    };
  }
}
