import pLimit from 'p-limit';
import { parseCsv } from '../../salesforce/csv.js';
import type { InFlightBatch, Progress } from '../../schedule/inFlightBatch.js';
import type { Attempt } from '../../store/journal.js';
import type { Delivery, EndedBatch, LineResult, LoadSpec, Send, Transport, TransportHost } from '../transport.js';
import { type Answer, type Call, CALLS_AT_ONCE, type Mark } from './call.js';
import { CallSeries } from './callSeries.js';
import { type LostCall, settleLostCalls } from './lostCalls.js';

/** Sends each batch as one request to sObject Collections, which answers with its results. */
export class RestTransport implements Transport {
  public readonly needsPolling = false;

  private readonly workers = pLimit(CALLS_AT_ONCE);
  private readonly stopper = new AbortController();
  private isCancelled = false;

  public constructor(private readonly host: TransportHost) {}

  public open(spec: LoadSpec): Send {
    const { client, journal, stop } = this.host;
    const { step, object, operation, externalId, assignmentRuleId, allowsDuplicates } = spec;
    const { username } = client.session;
    const load = { object, operation, externalId, assignmentRuleId, allowsDuplicates, username };
    const job = { id: `rest-${step.index}`, step: step.index, api: 'rest', isOpen: false } as const;
    const handOver = (reason: string): boolean => spec.handOver?.(reason) ?? false;
    const series = new CallSeries(this.host, handOver, this.workers, async (lost) => this.settleLost(lost, handOver));
    let hasJob = false;
    return async (maker, offered) =>
      series.whenReady((mostRows) => {
        if (stop.reason || this.isCancelled) return { unsent: offered };
        if (!hasJob) journal.addJob(job);
        hasJob = true;
        const rows = offered.slice(0, mostRows);
        const [header, ...lines] = parseCsv(maker.bodyOf(rows));
        const call: Call = { ...load, isWrittenAgain: spec.isWrittenAgain?.() ?? false, header, lines };
        const attempt = journal.begin(job, maker.manifestOf(rows), Buffer.from(JSON.stringify(call)));
        const answering = series.answerTo(attempt, call);
        return { delivery: this.deliveryOf(attempt, async () => answering), unsent: offered.slice(mostRows) };
      });
  }

  public async recover(attempts: Attempt[]): Promise<Delivery[]> {
    const { journal } = this.host;
    const deliveries: Delivery[] = [];
    const lost: LostCall[] = [];
    for (const attempt of attempts) {
      const mark = this.markOf(attempt);
      if (!mark) journal.forget(attempt);
      else if (mark.answer)
        deliveries.push(this.deliveryOf(attempt, async () => Promise.resolve(mark.answer as Answer)));
      else lost.push({ attempt, ...mark, call: JSON.parse(journal.evidenceOf(attempt).toString()) as Call });
    }
    for (const alike of Map.groupBy(lost, ({ attempt, call }) =>
      [attempt.step, call.operation, call.header].join(),
    ).values()) {
      // Not before the run waits for them, by when it has said whether it is cancelled.
      let answers: Promise<Answer[]> | undefined;
      const answerAt = async (place: number): Promise<Answer> =>
        (await (answers ??= this.settleLost(alike, () => true)))[place];
      deliveries.push(...alike.map(({ attempt }, place) => this.deliveryOf(attempt, async () => answerAt(place))));
    }
    return Promise.resolve(deliveries);
  }

  public async poll(): Promise<Array<[InFlightBatch, Progress]>> {
    return Promise.resolve([]);
  }

  public async cancel(): Promise<void> {
    this.isCancelled = true;
    return Promise.resolve();
  }

  public abandon(reason: Error): void {
    this.stopper.abort(reason);
  }

  // A call leaves nothing open in the org.
  public async close(): Promise<void> {}

  private markOf(attempt: Attempt): Mark | undefined {
    const mark = this.host.journal.markOf(attempt);
    return mark === undefined ? undefined : (JSON.parse(mark) as Mark);
  }

  private async settleLost(lost: LostCall[], handOver: (reason: string) => boolean): Promise<Answer[]> {
    const { host, stopper } = this;
    const answered = host.journal.unsettled().filter(({ api }) => api === 'rest');
    const lines = answered.flatMap((attempt) => this.markOf(attempt)?.answer?.lines ?? []);
    const made = new Set(lines.flatMap((line) => (line.state === 'saved' ? line.id : [])));
    const isStopping = (): boolean => this.isCancelled || host.stop.reason !== undefined;
    return settleLostCalls(host, lost, { made, signal: stopper.signal, isStopping, handOver });
  }

  private deliveryOf(attempt: Attempt, answer: () => Promise<Answer>): Delivery {
    const startedAt = performance.now();
    const untilEnded = async (flight?: InFlightBatch): Promise<EndedBatch> => {
      if (flight) [flight.startedAt, flight.state] = [startedAt, 'running'];
      const { orgTime, ...results } = await answer();
      const count = (state: LineResult['state']): number => results.lines.filter((line) => line.state === state).length;
      return {
        rowsProcessed: count('saved') + count('failed'),
        rowsFailed: count('failed'),
        processingMs: performance.now() - startedAt,
        apexMs: 0,
        orgTime,
        isAllSaved: count('saved') === results.lines.length,
        hasStalled: false,
        hasTimedOut: false,
        message: this.host.stop.reason?.message ?? '',
        results: async () => Promise.resolve(results),
      };
    };
    return { attempt, untilEnded };
  }
}
