import { ResumableStop } from '../../model/errors.js';
import { RowState, stateOf } from '../../model/outcome.js';
import type { RoundPicker } from '../../rows/rounds/roundPicker.js';
import type { InFlightBatch } from '../../schedule/inFlightBatch.js';
import type { StepQueue } from '../../schedule/stepQueue.js';
import { CHUNK_ROWS } from '../../schedule/work.js';
import type { Attempt } from '../../store/journal.js';
import type { BatchResults, EndedBatch, Send } from '../../transport/transport.js';
import type { RunContext } from '../context.js';
import { messages } from '../messages.js';
import type { FailureWatch } from '../outcomes/failureWatch.js';
import type { HiddenLocks } from '../outcomes/hiddenLocks.js';
import type { RetryCause, RetryPolicy } from '../outcomes/retryPolicy.js';
import { hasLine, readResults, type Setback, settle } from '../outcomes/settle.js';
import type { Round } from '../prepareRound.js';
import type { Dispatcher } from './dispatcher.js';
import type { Leg } from './route.js';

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
    private readonly leg: Leg,
  ) {}

  public async carry(flight: InFlightBatch): Promise<void> {
    const { dispatcher, memory, round } = this;
    const { delivery, unsent } = await this.send(flight);
    memory.queue.backlog.putBack(unsent, { notBefore: 0 });
    if (!delivery) return;

    flight.acceptedAt = performance.now();
    dispatcher.wake();
    const ended = await delivery.untilEnded(flight);
    if (ended.isAllSaved) {
      // Nothing of it will go again, so the next batch need not wait for the results.
      memory.failures.sawSavedRow();
      dispatcher.scheduler.release(flight);
      dispatcher.wake();
    }
    const { attempt } = delivery;
    await dispatcher.downloads(async () =>
      this.takeResults(flight, attempt, ended, await readResults(round.pass.rows, attempt, ended)),
    );
  }

  private async send({ rows }: InFlightBatch): ReturnType<Send> {
    const { context, memory, round } = this;
    const { maxBatches, name } = round.pass.rows.step;
    if (memory.batchesSent >= (maxBatches ?? Infinity)) {
      context.stop.drain(new ResumableStop(messages.createError('error.maxBatchesReached', [name, maxBatches])));
      return { unsent: rows };
    }
    memory.batchesSent++;
    const sent = await this.leg.send(round.lines, rows);
    if (!sent.delivery) memory.batchesSent--;
    return sent;
  }

  private takeResults(flight: InFlightBatch, attempt: Attempt, ended: EndedBatch, results: BatchResults): void {
    const { context, round } = this;
    const { queue, picker, policy, failures, hiddenLocks } = this.memory;
    const lines = results.lines.length;
    const lockGroupOf = (row: number): number => round.work.keys.find((keys) => keys[row] !== 0)?.[row] ?? row;
    const again = new Map<RetryCause, number[]>();
    const lockErrors = new Set<string>();

    const willResend = ({ rows, firstRow, cause, error }: Setback): boolean => {
      for (const row of rows) picker.dueAgain.delete(row);
      if (cause === 'storage') {
        context.stop.drain(new ResumableStop(messages.createError('error.storageFull')));
        return true;
      }
      if (error !== undefined && this.leg.diverts(rows, error)) return true;
      if (cause === 'lock') lockErrors.add(error as string);
      if (cause !== 'final' && policy.allows(firstRow, cause, lines)) {
        if (!again.get(cause)?.push(firstRow)) again.set(cause, [firstRow]);
        return true;
      }
      if (error === undefined) return false;
      failures.sawFailure(error, lockGroupOf(firstRow));
      // The next round sends fewer of the record's rows together.
      return cause === 'final' && rows.length > 1 && picker.splitAfterFailure(rows);
    };
    const { byRow } = round.pass.rows.outcomes;
    settle(context, round.pass.rows, { attempt, ended, results }, (setback) => {
      const goesAgain = willResend(setback);
      // The round may end first, and the next takes an unknown row only when told to.
      for (const row of goesAgain && setback.cause !== 'final' ? setback.rows : [])
        if (setback.error === undefined || stateOf(byRow[row]) === RowState.unknown) picker.dueAgain.add(row);
      return goesAgain;
    });
    if (hasLine(results, 'saved')) failures.sawSavedRow();

    const { pace } = this.dispatcher.scheduler;
    const now = performance.now();
    policy.resend(
      again,
      { lines, ended },
      { now, pauseMs: pace.pickUpMs + (queue.msPerRow ?? 0) * CHUNK_ROWS },
      lockGroupOf,
    );
    hiddenLocks.learnFrom(lockErrors, round, queue);
    // One record that someone holds fails its rows again and again, which says nothing about the rest of the load.
    const isOldNews = lockErrors.size > 0 && policy.areRepeaters(again.get('lock') ?? []) && queue.backlog.hasFreshRows;
    if (!isOldNews) queue.contention.record({ cutAt: flight.cutAt, hitLocks: lockErrors.size > 0 }, pace.workers, now);
  }
}
