import type { Round } from '../../rows/rounds/round.js';
import type { RoundPicker } from '../../rows/rounds/roundPicker.js';
import type { BatchStatus, LineResult } from '../../transport/bulkApi.js';
import { OrgRefusal } from '../../model/errors.js';
import type { InFlightBatch } from '../../schedule/inFlightBatch.js';
import type { StepQueue } from '../../schedule/stepQueue.js';
import { CHUNK_ROWS } from '../../schedule/work.js';
import type { Attempt } from '../../store/journal.js';
import type { RunContext } from '../context.js';
import { messages } from '../messages.js';
import type { FailureWatch } from '../outcomes/failureWatch.js';
import type { HiddenLocks } from '../outcomes/hiddenLocks.js';
import type { RetryCause, RetryPolicy } from '../outcomes/retryPolicy.js';
import { isBatchQuota, kindOf } from '../outcomes/rowErrors.js';
import { fetchResults, settle, type WillResend } from '../outcomes/settle.js';
import type { Dispatcher } from './dispatcher.js';
import type { JobPool } from './jobPool.js';
import { refusalToStop } from './sender.js';

/** What a step keeps from one round to the next. */
export type StepMemory = {
  queue: StepQueue;
  picker: RoundPicker;
  policy: RetryPolicy;
  failures: FailureWatch;
  hiddenLocks: HiddenLocks;
  batchesSent: number;
};

/** Takes each batch of one round to the org, brings its results back, and returns to the queue what must go again. */
export class BatchRunner {
  public constructor(
    private readonly context: RunContext,
    private readonly dispatcher: Dispatcher,
    private readonly memory: StepMemory,
    private readonly round: Round,
    private readonly jobs: JobPool,
  ) {}

  public async carry(flight: InFlightBatch): Promise<void> {
    const { context, dispatcher, memory, round } = this;
    const { attempt, unsent, wasInDoubt } = await this.send(flight);
    memory.queue.backlog.putBack(unsent, { notBefore: 0 });
    if (!attempt) return;

    flight.acceptedAt = performance.now();
    dispatcher.wake();
    const status = await dispatcher.watcher.untilEnded(attempt, flight);
    if (status.state === 'completed' && status.rowsFailed === 0) {
      // Nothing of it will go again, so the next batch need not wait for the results.
      memory.failures.sawSavedRow();
      dispatcher.scheduler.release(flight);
      dispatcher.wake();
    }
    if (status.state === 'aborted' && !wasInDoubt)
      context.stop.drain(messages.createError('error.jobAborted', [attempt.jobId]));
    if (status.state === 'failed' && isBatchQuota(status.message))
      context.stop.drain(messages.createError('error.batchesUsedUp', [status.message]));
    await dispatcher.downloads(async () =>
      this.takeResults(flight, attempt, status, await fetchResults(context, round.pass.rows, attempt, status)),
    );
  }

  private async send(flight: InFlightBatch): ReturnType<Dispatcher['sender']['send']> {
    const { context, memory, round } = this;
    const { maxBatches, name } = round.pass.rows.step;
    if (memory.batchesSent >= (maxBatches ?? Infinity)) {
      context.stop.drain(messages.createError('error.maxBatchesReached', [name, maxBatches]));
      return { unsent: flight.rows };
    }
    memory.batchesSent++;
    const sent = await this.dispatcher.sender.send(this.jobs, round, flight.rows).catch((error: unknown) => {
      // Only making the job can be refused here.
      if (!(error instanceof OrgRefusal)) throw error;
      context.stop.drain(refusalToStop(error));
      return { attempt: undefined, unsent: flight.rows };
    });
    if (!sent.attempt) memory.batchesSent--;
    return sent;
  }

  private takeResults(flight: InFlightBatch, attempt: Attempt, status: BatchStatus, results: LineResult[]): void {
    const { context, round } = this;
    const { queue, picker, policy, failures, hiddenLocks } = this.memory;
    const { rows, merged } = attempt.manifest;
    const familyOf = (row: number): number => round.work.keys.find((keys) => keys[row] !== 0)?.[row] ?? row;
    const again = new Map<RetryCause, number[]>();
    const lockErrors = new Set<string>();

    const willResend: WillResend = (line, result) => {
      const row = rows[line];
      const cause = this.causeOf(result, status);
      if (cause === 'storage') {
        context.stop.drain(messages.createError('error.storageFull'));
        return true;
      }
      if (cause === 'lock' && result.state === 'failed') lockErrors.add(result.error);
      if (cause !== 'final' && policy.allows(row, cause, rows.length)) {
        if (!again.get(cause)?.push(row)) again.set(cause, [row]);
        return true;
      }
      if (result.state === 'unknown') return false;
      failures.sawFailure(result.state === 'failed' ? result.error : status.message, familyOf(row));
      // The next round sends fewer of the record's rows together.
      return cause === 'final' && (merged[row]?.length ?? 1) > 1 && picker.splitAfterFailure(merged[row] as number[]);
    };
    settle(context, round.pass.rows, attempt, status, results, willResend);
    if (results.some(({ state }) => state === 'saved')) failures.sawSavedRow();

    const { pace } = this.dispatcher.scheduler;
    const now = performance.now();
    policy.resend(
      again,
      { lines: rows.length, status },
      { now, pauseMs: pace.pickUpMs + (queue.msPerRow ?? 0) * CHUNK_ROWS },
      familyOf,
    );
    hiddenLocks.learnFrom(lockErrors, round, queue);
    // One record that someone holds fails its rows again and again, which says nothing about the rest of the load.
    const isOldNews = lockErrors.size > 0 && policy.areRepeaters(again.get('lock') ?? []) && queue.backlog.hasFreshRows;
    if (!isOldNews) queue.contention.record({ cutAt: flight.cutAt, hitLocks: lockErrors.size > 0 }, pace.workers, now);
  }

  private causeOf(result: Parameters<WillResend>[1], status: BatchStatus): RetryCause | 'storage' | 'final' {
    if (result.state === 'failed') return kindOf(result.error);
    if (result.state === 'unsent')
      return status.state !== 'aborted' && status.rowsProcessed === 0 && !this.context.stop.reason
        ? 'stalled'
        : 'unreached';
    // Sending it again is safe only where that cannot make a second record.
    const { operation, identity } = this.round.pass;
    const isRepeatable = operation !== 'insert' && !(operation === 'upsert' && identity?.field.name === 'Id');
    return isRepeatable && status.state !== 'gone' ? 'unaccounted' : 'final';
  }
}
