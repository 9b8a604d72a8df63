import pLimit from 'p-limit';
import { LostReply, OrgRefusal, unlessRefused } from '../../model/errors.js';
import type { OrgClient } from '../../salesforce/client.js';
import { parseCsv } from '../../salesforce/csv.js';
import { jobPages } from '../../salesforce/jobList.js';
import { asText } from '../../salesforce/reply.js';
import {
  type BatchRef,
  type BatchStatus,
  type BulkApi,
  GONE,
  isUnknownJob,
  type JobSpec,
  type ResultFiles,
  type SentBatch,
  statusOf,
  UNSENT,
} from '../bulkApi.js';
import type { LineResult } from '../transport.js';
import { fetchJobFiles } from './jobFiles.js';
import { type LineKeys, lineKeysOf, tellingKeysOf } from './lineKeys.js';
import { resultsOfLines } from './lineResults.js';
import { confusableLines } from './matchResults.js';

type JobInfo = Parameters<typeof statusOf>[1] & { id: string; state: string; errorMessage?: string };

const STATES: Record<string, BatchStatus['state']> = {
  InProgress: 'running',
  JobComplete: 'completed',
  Failed: 'failed',
  Aborted: 'aborted',
};

/** Running jobs that are asked for their counts at each poll, which is enough to learn what a row costs. */
const SAMPLED_JOBS = 1;

/** Bulk API 2.0, used as one job for each batch: that is the only way to choose which rows run together. */
export class Bulk2 implements BulkApi {
  public readonly batchesPerJob = 1;

  private listPages = 1;
  /** Jobs that this process has not asked to start. */
  private readonly neverStarted = new Set<string>();
  /** What was learnt in reading a body, kept by job until its results come, so that it is read only once. */
  private readonly keysOfBodies = new WeakMap<Buffer, LineKeys>();
  private readonly keysOfJobs = new Map<string, LineKeys | undefined>();

  public constructor(private readonly client: OrgClient) {}

  public async createJob({ object, operation, externalId, assignmentRuleId }: JobSpec): Promise<string> {
    const json = {
      object,
      operation,
      externalIdFieldName: externalId,
      assignmentRuleId,
      contentType: 'CSV',
      lineEnding: 'LF',
    };
    return (await this.client.json<JobInfo>({ method: 'POST', path: this.client.rest('jobs/ingest'), json })).id;
  }

  public confusableLines(body: Buffer, keyColumn?: string): Set<number> {
    const keys = tellingKeysOf(body, keyColumn);
    if (!keys) return confusableLines(parseCsv(body));
    this.keysOfBodies.set(body, keys);
    return new Set();
  }

  /** Results are matched to the lines by their values. */
  public evidenceOf(body: Buffer): Buffer {
    return body;
  }

  public async send(jobId: string, body: Buffer): Promise<string> {
    const headers = { 'content-type': 'text/csv' };
    this.keysOfJobs.set(jobId, this.keysOfBodies.get(body));
    this.neverStarted.add(jobId);
    await this.client.send({ method: 'PUT', path: this.pathOf(jobId, '/batches'), headers, body, once: true }, asText);
    this.neverStarted.delete(jobId);
    // The job may start all the same, if a try whose reply was lost lands late.
    await this.start(jobId).catch((error: Error) => {
      throw new LostReply(error.message, isUnknownJob(error) ? undefined : error);
    });
    return jobId;
  }

  public async fence(jobId: string, [batch]: SentBatch[]): Promise<Array<string | undefined>> {
    await this.abortIf(jobId, { Open: 'open' }, batch);
    // Otherwise even an aborted job counts as sent: a late request may have started it just before the abort.
    return [this.neverStarted.delete(jobId) ? undefined : jobId];
  }

  /** One listing gives the state of every job, so that only those that have ended need a call of their own. */
  public async poll(batches: BatchRef[]): Promise<Map<string, BatchStatus>> {
    const listed = batches.length > this.listPages + 2 ? await this.listStates() : undefined;
    const statuses = new Map<string, BatchStatus>();
    let samples = SAMPLED_JOBS;
    await pLimit(6).map(batches, async ({ jobId }) => {
      const state = listed?.get(jobId);
      if (state === 'UploadComplete') return statuses.set(jobId, statusOf('queued', {}));
      if (state === 'InProgress' && samples-- <= 0) return statuses.set(jobId, statusOf('running', {}));
      try {
        const job = await this.read(jobId);
        const status = statusOf(STATES[job.state] ?? 'queued', job, job.errorMessage);
        return statuses.set(jobId, { ...status, mayStillRun: status.state === 'aborted' });
      } catch (error) {
        if (!isUnknownJob(error)) throw error;
        return statuses.set(jobId, GONE);
      }
    });
    return statuses;
  }

  public async results(batch: BatchRef & SentBatch, status: BatchStatus, keyColumn?: string): Promise<ResultFiles> {
    const { rowsProcessed, state, mayStillRun } = status;
    if (state === 'aborted' && !mayStillRun && rowsProcessed === 0 && batch.abortedWhile === 'open')
      return { lines: new Array<LineResult>(batch.lines).fill(UNSENT) };

    const keys = this.keysOfJobs.get(batch.jobId) ?? (keyColumn ? lineKeysOf(batch.evidence(), keyColumn) : undefined);
    this.keysOfJobs.delete(batch.jobId);

    const job = { path: this.pathOf(batch.jobId), lines: batch.lines, status, keyColumn: keys?.column };
    const files = await fetchJobFiles(this.client, job);
    return { lines: resultsOfLines(batch, files, keys, keyColumn), refusal: files.refusal };
  }

  public async close(jobId: string): Promise<void> {
    await this.abortIf(jobId, { Open: 'open' });
  }

  /** Leaves a running job alone: it would run to its end all the same, and nothing would say when. */
  public async abort(jobId: string, batch: SentBatch): Promise<void> {
    await this.abortIf(jobId, { Open: 'open', UploadComplete: 'queued' }, batch);
  }

  /** Deletes a finished job and its results. False when the org keeps it. */
  public async delete(jobId: string): Promise<boolean> {
    try {
      await this.client.send({ method: 'DELETE', path: this.pathOf(jobId) }, asText);
      return true;
    } catch (error) {
      if (error instanceof OrgRefusal) return false;
      throw error;
    }
  }

  /** An org that does not give the list is not asked for it again. */
  private async listStates(): Promise<Map<string, string>> {
    const pages = await unlessRefused(Array.fromAsync(jobPages(this.client, { optional: true })));
    this.listPages = pages?.length ?? Infinity;
    return new Map(pages?.flat().map(({ id, state }) => [id, state]));
  }

  private async read(jobId: string): Promise<JobInfo> {
    return this.client.json({ path: this.pathOf(jobId), insists: true });
  }

  /** A refusal is fine when the job has left its open state, as when the request is repeated. */
  private async start(jobId: string): Promise<void> {
    try {
      await this.client.json({ method: 'PATCH', path: this.pathOf(jobId), json: { state: 'UploadComplete' } });
    } catch (error) {
      if (!(error instanceof OrgRefusal) || (await this.read(jobId)).state === 'Open') throw error;
    }
  }

  /** Aborts a job that is in one of `stages`. It looks again before each try, since the job may have started meanwhile. */
  private async abortIf(
    jobId: string,
    stages: Record<string, SentBatch['abortedWhile']>,
    batch?: SentBatch,
  ): Promise<void> {
    for (let failures = 0, refusals = 0, waitedMs = 0; ; failures++) {
      const { state } = await this.read(jobId);
      if (batch && state !== 'Aborted') batch.abortedWhile = stages[state];
      if (!stages[state]) return;
      try {
        await this.client.json({ method: 'PATCH', path: this.pathOf(jobId), json: { state: 'Aborted' }, once: true });
        return;
      } catch (error) {
        if (!(error instanceof LostReply || (error instanceof OrgRefusal && ++refusals === 1))) throw error;
        waitedMs += await this.client.backOff(failures, waitedMs, error.message);
      }
    }
  }

  private pathOf(jobId: string, tail = ''): string {
    return this.client.rest(`jobs/ingest/${jobId}${tail}`);
  }
}
