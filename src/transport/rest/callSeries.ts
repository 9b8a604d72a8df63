import type { LimitFunction } from 'p-limit';
import { LostReply, OrgOutage, OrgRefusal } from '../../model/errors.js';
import type { Attempt } from '../../store/journal.js';
import { UNSENT } from '../bulkApi.js';
import { messages } from '../messages.js';
import type { LineResult, LoadSpec, TransportHost } from '../transport.js';
import { type Answer, type Call, finalAnswer, type Mark } from './call.js';
import { CallSizer } from './callSizer.js';
import type { LostCall } from './lostCalls.js';
import { asBulkWordsIt, makeCall } from './makeCall.js';

/** The calls of one pass of a step. After a lost reply it makes no more until it knows what that call did. */
export class CallSeries {
  private readonly sizer = new CallSizer();
  private readonly underWay = new Set<Promise<unknown>>();
  private isCostKnown = false;
  private inquiry?: { lost: LostCall[]; answers: Promise<Answer[]> };

  public constructor(
    private readonly host: TransportHost,
    private readonly handOver: LoadSpec['handOver'],
    private readonly workers: LimitFunction,
    private readonly settleLost: (lost: LostCall[]) => Promise<Answer[]>,
  ) {}

  /** Calls `begin` once another call may start, with the most rows that it may have. The first goes alone. */
  public async whenReady<T>(begin: (mostRows: number) => T): Promise<T> {
    while (this.inquiry || (!this.isCostKnown && this.underWay.size > 0))
      await Promise.allSettled([this.inquiry?.answers, ...this.underWay]);
    return begin(this.sizer.rows);
  }

  public async answerTo(attempt: Attempt, call: Call): Promise<Answer> {
    const calling = this.workers(async () => this.keepTrying(attempt, call)).finally(() =>
      this.underWay.delete(calling),
    );
    this.underWay.add(calling);
    return (await calling)();
  }

  /** Ends with the call. What it gives may wait for the other calls to end. */
  private async keepTrying(attempt: Attempt, call: Call): Promise<() => Answer | Promise<Answer>> {
    const { client, journal, stop } = this.host;
    const mark = (given?: Mark): void => journal.mark(attempt, given && JSON.stringify(given));
    for (let failures = 0, waitedMs = 0; !stop.reason && !this.inquiry; failures++) {
      let since: number | undefined;
      let startedAt = 0;
      try {
        const answer = await makeCall(this.host, call, () => {
          mark({ since: (since = client.orgTime) });
          startedAt = performance.now();
        });
        mark({ since: since as number, answer });
        this.sizer.learn(call.lines.length, performance.now() - startedAt);
        this.isCostKnown = true;
        return () => answer;
      } catch (error) {
        // The client gives up with an outage only when the org has refused every try.
        if (error instanceof OrgRefusal || error instanceof OrgOutage) mark();
        if (error instanceof OrgRefusal) return () => this.afterRefusal(error, call);
        if (!(error instanceof LostReply)) throw error;
        if (since !== undefined) return this.inquire({ attempt, call, since });
        waitedMs += await client.backOff(failures, waitedMs, error.message);
      }
    }
    return () => finalAnswer(call.lines.map(() => UNSENT));
  }

  private inquire(call: LostCall): () => Promise<Answer> {
    if (!this.inquiry) {
      const lost: LostCall[] = [];
      const answers = Promise.allSettled(this.underWay).then(async () => this.settleLost(lost));
      this.inquiry = { lost, answers: answers.finally(() => (this.inquiry = undefined)) };
    }
    const { lost, answers } = this.inquiry;
    const place = lost.push(call) - 1;
    return async () => (await answers)[place];
  }

  /** One value that the org cannot read fails a whole request. */
  private afterRefusal({ status, errorCode, reason, message }: OrgRefusal, { lines }: Call): Answer {
    const all = (line: LineResult): Answer => finalAnswer(lines.map(() => line));
    if (this.handOver?.(message)) return all(UNSENT);
    if (status === 400 && errorCode !== 'NOT_SERVED')
      return all({
        state: 'failed',
        error: asBulkWordsIt({ statusCode: errorCode, message: reason }),
        mayBeAnothers: true,
      });
    this.host.stop.drain(messages.createError('error.loadRefused', [message]));
    return all(UNSENT);
  }
}
