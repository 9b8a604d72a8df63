import pLimit from 'p-limit';
import { LostReply, OrgOutage, OrgRefusal } from '../../model/errors.js';
import { type Allocate, reusedBuffer } from '../../model/reusedBuffer.js';
import type { Attempt } from '../../store/journal.js';
import { type BulkApis, isUnknownJob, sentBatch } from '../bulkApi.js';
import type { BatchMaker, LoadSpec, TransportHost } from '../transport.js';
import { isBatchQuota, isUnsupportedObject, refusalToStop } from './batchErrors.js';
import type { JobPool, OpenJob } from './jobPool.js';

/** Enough to feed every worker over a slow link. Each holds a body of up to 10 MB. */
const UPLOADS_AT_ONCE = 6;

/** `attempt` is the batch that the org has. `unsent` are the rows that it surely does not have. */
type Sent = { attempt?: Attempt; unsent: ArrayLike<number>; wasInDoubt?: boolean };

type Posted = Sent & { trouble?: string; doubtedIn?: OpenJob };

/** Gets batches into the org, each at most once. */
export class Sender {
  private readonly uploads = pLimit(UPLOADS_AT_ONCE);
  /** Those of bodies that the org has accepted. A request that failed may still be writing its own. */
  private readonly spareBuffers: Allocate[] = [];
  private failuresInARow = 0;
  private failingSince = 0;

  public constructor(
    private readonly host: TransportHost,
    private readonly apis: BulkApis,
  ) {}

  public async send(jobs: JobPool, maker: BatchMaker, rows: Uint32Array): Promise<Sent> {
    const { stop, client } = this.host;
    const posted = await this.uploads(async (): Promise<Posted> =>
      stop.reason ? { unsent: rows } : jobs.withJob(async (open) => this.post(open, jobs.spec, maker, rows)),
    ).catch((error: unknown): Posted => {
      // Only making the job can be refused here.
      if (!(error instanceof OrgRefusal)) throw error;
      if (!isUnsupportedObject(error) || !jobs.spec.handOver?.(error.message)) stop.drain(refusalToStop(error.message));
      return { unsent: rows };
    });
    const { attempt, doubtedIn, trouble } = posted;
    // The batch keeps its keys meanwhile, since it may be running.
    if (doubtedIn)
      await (doubtedIn.fenced ??= Promise.allSettled(doubtedIn.sending).then(async () =>
        this.fence(doubtedIn.doubted),
      ));
    if (attempt?.batchId) {
      this.failuresInARow = 0;
      return { attempt, unsent: posted.unsent, wasInDoubt: doubtedIn !== undefined };
    }
    if (trouble) {
      if (this.failuresInARow++ === 0) this.failingSince = performance.now();
      await client.backOff(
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

  /**
   * Settles whether the org has each of `doubted`, all of one job. A request whose reply was lost may still land, so the
   * job is closed first. Afterwards an attempt has a batch Id, or is gone from the journal.
   */
  public async fence(doubted: Attempt[]): Promise<void> {
    const { journal } = this.host;
    const [{ api, jobId }] = doubted;
    const batches = doubted.map((attempt) => sentBatch(journal, attempt));
    const batchIds = await this.apis[api].fence(jobId, batches, journal.batchIdsOf(jobId)).catch((error: unknown) => {
      if (!isUnknownJob(error)) throw error;
      // Any Id will do for a job that is purged: polling finds it gone.
      return doubted.map(() => jobId);
    });
    doubted.forEach((attempt, place) => {
      const batchId = batchIds[place];
      if (batchId) journal.accept(attempt, batchId);
      else journal.forget(attempt);
    });
    journal.markClosed(jobId);
  }

  private async post(
    open: OpenJob,
    { operation, serial, externalId }: LoadSpec,
    maker: BatchMaker,
    offered: Uint32Array,
  ): Promise<Posted> {
    const { journal, stop } = this.host;
    const api = this.apis[open.job.api];
    const buffer = this.spareBuffers.pop() ?? reusedBuffer();
    let body = maker.bodyOf(offered, buffer);
    // Lines with an Id are told apart by it.
    const makesRecords = operation === 'insert' || operation === 'upsert';
    const { rows, unsent } = setApart(
      offered,
      makesRecords ? api.confusableLines(body, externalId) : new Set(),
      serial,
    );
    if (unsent.length > 0) body = maker.bodyOf(rows, buffer);

    const attempt = journal.begin(open.job, maker.manifestOf(rows), api.evidenceOf(body));
    try {
      journal.accept(attempt, await api.send(open.job.id, body));
      this.spareBuffers.push(buffer);
      open.hasTakenBatch = true;
      if (api.batchesPerJob === 1) journal.markClosed(open.job.id);
      return { attempt, unsent };
    } catch (error) {
      open.isRetired = true;
      if (error instanceof LostReply) {
        open.doubted.push(attempt);
        const { setback } = error;
        if (setback) stop.drain(setback instanceof OrgRefusal ? refusalToStop(setback.message) : setback);
        return { attempt, unsent, doubtedIn: open, trouble: error.message };
      }
      if (error instanceof OrgRefusal || error instanceof OrgOutage) journal.forget(attempt);
      if (!(error instanceof OrgRefusal)) throw error;
      // A job is closed after a day, and can be closed or aborted in Setup. The code for that is not documented.
      const mayBeClosed = open.hasTakenBatch || /InvalidJob|NOT_FOUND/i.test(error.errorCode);
      if (mayBeClosed && !isBatchQuota(error.message)) return { unsent: offered, trouble: error.message };
      stop.drain(refusalToStop(error.message));
      return { unsent: offered };
    }
  }
}

/** Leaves the confusable lines for a later batch, and in a serial load all lines after them. */
function setApart(
  offered: Uint32Array,
  confusable: Set<number>,
  serial: boolean,
): { rows: Uint32Array; unsent: ArrayLike<number> } {
  if (confusable.size === 0) return { rows: offered, unsent: [] };
  const [first] = confusable;
  const waits = (line: number): boolean => (serial ? line >= first : confusable.has(line));
  return { rows: offered.filter((_, line) => !waits(line)), unsent: offered.filter((_, line) => waits(line)) };
}
