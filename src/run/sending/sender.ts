import pLimit from 'p-limit';
import type { Round } from '../../rows/rounds/round.js';
import { LostReply, OrgOutage, OrgRefusal } from '../../model/errors.js';
import type { Attempt } from '../../store/journal.js';
import type { RunContext } from '../context.js';
import { messages } from '../messages.js';
import { isBatchQuota } from '../outcomes/rowErrors.js';
import { fence } from './fence.js';
import type { JobPool, OpenJob } from './jobPool.js';

/** Enough to feed every worker over a slow link. Each holds a body of up to 10 MB. */
const UPLOADS_AT_ONCE = 6;

/** `attempt` is the batch that the org has. `unsent` are the rows that it surely does not have. */
export type Sent = { attempt?: Attempt; unsent: number[]; wasInDoubt?: boolean };

type Posted = Sent & { trouble?: string; doubtedIn?: OpenJob };

/** Gets batches into the org, each at most once. */
export class Sender {
  private readonly uploads = pLimit(UPLOADS_AT_ONCE);
  private failuresInARow = 0;
  private failingSince = 0;

  public constructor(private readonly context: RunContext) {}

  public async send(jobs: JobPool, round: Round, rows: number[]): Promise<Sent> {
    const { stop, org } = this.context;
    const posted = await this.uploads(async (): Promise<Posted> =>
      stop.reason ? { unsent: rows } : jobs.withJob(async (open) => this.post(open, round, rows)),
    );
    const { attempt, doubtedIn, trouble } = posted;
    // The batch keeps its keys meanwhile, since it may be running.
    if (doubtedIn)
      await (doubtedIn.fenced ??= Promise.allSettled(doubtedIn.sending).then(async () =>
        fence(this.context, doubtedIn.doubted),
      ));
    if (attempt?.batchId) {
      this.failuresInARow = 0;
      return { attempt, unsent: posted.unsent, wasInDoubt: doubtedIn !== undefined };
    }
    if (trouble) {
      if (this.failuresInARow++ === 0) this.failingSince = performance.now();
      await org.client.backOff(
        Math.floor(this.failuresInARow / UPLOADS_AT_ONCE),
        performance.now() - this.failingSince,
        trouble,
      );
    }
    return { unsent: rows };
  }

  /** Resolves once no upload is under way or waiting. */
  public async idle(): Promise<void> {
    let arrived = 0;
    const { promise, resolve } = Promise.withResolvers<void>();
    const occupy = async (): Promise<void> => (++arrived === UPLOADS_AT_ONCE ? resolve() : promise);
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, async () => this.uploads(occupy)));
  }

  private async post(open: OpenJob, round: Round, offered: number[]): Promise<Posted> {
    const { store, apis, stop } = this.context;
    const api = apis[open.job.api];
    let body = round.lines.bodyOf(offered);
    const {
      operation,
      rows: { step },
    } = round.pass;
    // Lines with an Id are told apart by it.
    const confusable = operation === 'insert' || operation === 'upsert' ? api.confusableLines(body) : new Set<number>();
    const [firstConfusable = Infinity] = confusable;
    const waits = (line: number): boolean => (step.serial ? line >= firstConfusable : confusable.has(line));
    const rows = offered.filter((_, line) => !waits(line));
    const unsent = offered.filter((_, line) => waits(line));
    if (unsent.length > 0) body = round.lines.bodyOf(rows);

    const attempt = store.journal.begin(open.job, round.lines.manifestOf(rows), api.evidenceOf(body));
    try {
      store.journal.accept(attempt, await api.send(open.job.id, body));
      open.hasTakenBatch = true;
      if (api.batchesPerJob === 1) store.journal.markClosed(open.job.id);
      return { attempt, unsent };
    } catch (error) {
      open.isRetired = true;
      if (error instanceof LostReply) {
        open.doubted.push(attempt);
        const { setback } = error;
        if (setback) stop.drain(setback instanceof OrgRefusal ? refusalToStop(setback) : setback);
        return { attempt, unsent, doubtedIn: open, trouble: error.message };
      }
      if (error instanceof OrgRefusal || error instanceof OrgOutage) store.journal.forget(attempt);
      if (!(error instanceof OrgRefusal)) throw error;
      // A job is closed after a day, and can be closed or aborted in Setup. The code for that is not documented.
      const mayBeClosed = open.hasTakenBatch || /InvalidJob|NOT_FOUND/i.test(error.errorCode);
      if (mayBeClosed && !isBatchQuota(error.message)) return { unsent: offered, trouble: error.message };
      stop.drain(refusalToStop(error));
      return { unsent: offered };
    }
  }
}

export const refusalToStop = ({ message }: OrgRefusal): Error =>
  messages.createError(isBatchQuota(message) ? 'error.batchesUsedUp' : 'error.loadRefused', [message]);
