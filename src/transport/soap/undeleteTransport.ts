import pLimit from 'p-limit';
import { unlessRefused } from '../../model/errors.js';
import { longId, shortId } from '../../model/ids.js';
import { parseCsv } from '../../salesforce/csv.js';
import { liveAmong } from '../../salesforce/liveRecords.js';
import type { InFlightBatch, Progress } from '../../schedule/inFlightBatch.js';
import type { Attempt } from '../../store/journal.js';
import type { Delivery, EndedBatch, LineResult, LoadSpec, Send, Transport, TransportHost } from '../transport.js';
import { IDS_IN_A_CALL, UndeleteCall, UndeleteRefused } from './undeleteCall.js';

/** A production org allows 25 long requests at once, for all its users together. */
const CALLS_AT_ONCE = 8;

type Evidence = { object: string; ids: string[] };

/**
 * Undeletes by SOAP. The scheduler cuts batches as for a Bulk API, and each is worked off here one call after another,
 * as the org's own workers would. The journal has the start of the last call that may have reached the org.
 */
export class UndeleteTransport implements Transport {
  private readonly call: UndeleteCall;
  private readonly workers = pLimit(CALLS_AT_ONCE);
  private readonly progress = new Map<InFlightBatch, Progress>();

  public constructor(private readonly host: TransportHost) {
    this.call = new UndeleteCall(host.client);
  }

  public get needsPolling(): boolean {
    return this.progress.size > 0;
  }

  public open({ step, object }: LoadSpec): Send {
    const { journal, stop } = this.host;
    const job = { id: `undelete-${step.index}`, step: step.index, api: 'soap', isOpen: false } as const;
    journal.addJob(job);
    return async (maker, rows) => {
      if (stop.reason) return Promise.resolve({ unsent: rows });
      const evidence: Evidence = { object, ids: parseCsv(maker.bodyOf(rows)).slice(1).flat() };
      const attempt = journal.begin(job, maker.manifestOf(rows), Buffer.from(JSON.stringify(evidence)));
      return { delivery: this.deliveryOf(attempt), unsent: [] };
    };
  }

  public async recover(attempts: Attempt[]): Promise<Delivery[]> {
    const { journal } = this.host;
    const marks = attempts.map((attempt) => journal.markOf(attempt));
    attempts.forEach((attempt, place) => marks[place] === undefined && journal.forget(attempt));
    return Promise.resolve(
      attempts.flatMap((attempt, place) => (marks[place] ? this.deliveryOf(attempt, Number(marks[place])) : [])),
    );
  }

  public async poll(): Promise<Array<[InFlightBatch, Progress]>> {
    const progress = [...this.progress];
    for (const [flight, { state }] of progress) if (state === 'ended') this.progress.delete(flight);
    return Promise.resolve(progress);
  }

  // Nothing waits in the org: no call starts once the run is stopping, and an abort ends those under way.
  public async cancel(): Promise<void> {}
  public abandon(): void {}
  public async close(): Promise<void> {}

  private deliveryOf(attempt: Attempt, doubtedAt?: number): Delivery {
    const untilEnded = async (flight?: InFlightBatch): Promise<EndedBatch> => {
      const tell = (progress: Progress): unknown => flight && this.progress.set(flight, progress);
      tell({ state: 'queued', rowsProcessed: 0, processingMs: 0 });
      const ended = await this.workers(async () => this.work(attempt, doubtedAt, tell));
      if (ended.rowsProcessed > 0) tell({ ...ended, state: 'ended' });
      else if (flight) this.progress.delete(flight);
      return ended;
    };
    return { attempt, untilEnded };
  }

  /** Of an earlier process's batch, only the call in doubt is made again, since it may yet land. */
  private async work(
    attempt: Attempt,
    doubtedAt: number | undefined,
    tell: (now: Progress) => void,
  ): Promise<EndedBatch> {
    const { client, journal, stop } = this.host;
    const { object, ids } = JSON.parse(journal.evidenceOf(attempt).toString()) as Evidence;
    const lines = ids.map((): LineResult => ({ state: 'unsent' }));
    const saved = (line: number): LineResult => ({ state: 'saved', id: longId(ids[line]), created: false });
    const startedAt = performance.now();
    let [reached, orgTime] = [doubtedAt ?? 0, undefined as number | undefined];

    let refusal: UndeleteRefused | undefined;
    const hasMore = (): boolean => !refusal && (doubtedAt === undefined ? !stop.reason : reached === doubtedAt);
    for (; reached < ids.length && hasMore(); reached += IDS_IN_A_CALL) {
      tell({ state: 'running', rowsProcessed: reached, processingMs: performance.now() - startedAt });
      journal.mark(attempt, String(reached));
      const answer = await this.call.undelete(ids.slice(reached, reached + IDS_IN_A_CALL)).catch((error: unknown) => {
        // An outage leaves the call in doubt, and so the batch in the journal.
        if (!(error instanceof UndeleteRefused)) throw error;
        refusal = error;
      });
      answer?.errors.forEach(
        (error, at) => (lines[reached + at] = error ? { state: 'failed', error } : saved(reached + at)),
      );
      orgTime = answer?.orgTime ?? orgTime;
    }

    // A record is back all the same when its parent brought it along, or a call whose reply was lost, or the user.
    const doubtful = [...ids.keys()].filter((line) => (line < reached || refusal) && lines[line].state !== 'saved');
    const live = await unlessRefused(
      liveAmong(
        client,
        object,
        doubtful.map((line) => ids[line]),
      ),
    );
    for (const line of doubtful) if (live?.has(shortId(ids[line]))) lines[line] = saved(line);

    const count = (state: LineResult['state']): number => lines.filter((line) => line.state === state).length;
    if (refusal && count('unsent') > 0) stop.drain(refusal);
    return {
      rowsProcessed: lines.length - count('unsent'),
      rowsFailed: count('failed'),
      processingMs: performance.now() - startedAt,
      apexMs: 0,
      orgTime,
      isAllSaved: count('saved') === lines.length,
      hasStalled: false,
      hasTimedOut: false,
      message: stop.reason?.message ?? '',
      results: async () => Promise.resolve({ lines, unknownError: '', isProvisional: false, mayRepeat: false }),
    };
  }
}
