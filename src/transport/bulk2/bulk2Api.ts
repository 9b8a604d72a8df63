import pLimit from 'p-limit';
import { LostReply, OrgRefusal, unlessRefused } from '../../model/errors.js';
import { longId } from '../../model/ids.js';
import type { OrgClient } from '../../salesforce/client.js';
import { parseCsv, parseReply } from '../../salesforce/csv.js';
import { jobPages } from '../../salesforce/jobList.js';
import { asBytes, asText } from '../../salesforce/reply.js';
import {
  type BatchRef,
  type BatchStatus,
  type BulkApi,
  GONE,
  isUnknownJob,
  type JobSpec,
  orRefusal,
  type ResultFiles,
  type SentBatch,
  statusOf,
  UNKNOWN,
  UNSENT,
} from '../bulkApi.js';
import type { LineResult } from '../transport.js';
import { confusableLines, matchEchoes } from './matchResults.js';

type JobInfo = Parameters<typeof statusOf>[1] & { id: string; state: string; errorMessage?: string };
type Echo = { result: LineResult; cells: string[] };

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

  public confusableLines(body: Buffer): Set<number> {
    return confusableLines(parseCsv(body));
  }

  /** Results are matched to the lines by their values. */
  public evidenceOf(body: Buffer): Buffer {
    return body;
  }

  public async send(jobId: string, body: Buffer): Promise<string> {
    const headers = { 'content-type': 'text/csv' };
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
    const listed = batches.length > this.listPages + 2 ? await unlessRefused(this.listStates()) : undefined;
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
    const { rowsProcessed, rowsFailed, state, mayStillRun } = status;
    if (state === 'aborted' && !mayStillRun && rowsProcessed === 0 && batch.abortedWhile === 'open')
      return { lines: new Array<LineResult>(batch.lines).fill(UNSENT) };

    const [header, ...lines] = parseCsv(batch.evidence());
    const countsAddUp = state === 'completed' && rowsProcessed === lines.length;
    const echoes: Echo[] = [];
    let refusal: OrgRefusal | undefined;
    const fetch = async (name: string, expected: number, isWhole: boolean): Promise<void> => {
      if (isWhole && expected === 0) return;
      const file = await orRefusal(this.echoes(this.pathOf(batch.jobId, name), header, expected, isWhole), expected);
      echoes.push(...file.rows);
      refusal ??= file.refusal;
    };
    await fetch('/successfulResults', rowsProcessed - rowsFailed, countsAddUp);
    await fetch('/failedResults', rowsFailed, countsAddUp);
    // A job that may still run lists as unprocessed the very rows that it is saving.
    const restIsUnsent = !mayStillRun && !refusal && state !== 'completed' && echoes.length === rowsProcessed;
    if (!mayStillRun && !restIsUnsent && echoes.length < lines.length) await fetch('/unprocessedrecords', 0, false);

    const matches = matchEchoes(
      lines,
      echoes.map(({ cells }) => cells),
      header.indexOf(keyColumn ?? ''),
    );
    const allMatched = matches.filter((echo) => echo !== undefined).length === echoes.length;
    const rest = restIsUnsent && allMatched ? UNSENT : UNKNOWN;
    return { lines: matches.map((echo) => (echo === undefined ? rest : echoes[echo].result)), refusal };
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

  /** The rows of a result file, with the echoed cells in the order of `header`. */
  private async echoes(path: string, header: string[], expected: number, mustBeWhole: boolean): Promise<Echo[]> {
    let shortReads = 0;
    return this.client.send({ path, headers: { accept: 'text/csv' }, insists: true }, async (reply) => {
      const [names = [], ...rows] = parseReply(await asBytes(reply));
      if (rows.length < expected && (mustBeWhole || ++shortReads < 4))
        throw new LostReply('a result file is cut short');
      const columnOf = (name: string): number => names.findIndex((each) => each.toLowerCase() === name.toLowerCase());
      const [id, created, error] = ['sf__Id', 'sf__Created', 'sf__Error'].map(columnOf);
      const columns = header.map(columnOf);
      return rows.map((row): Echo => {
        const cells = columns.map((column) => row[column] ?? '');
        if (error >= 0) return { cells, result: { state: 'failed', error: row[error] } };
        return {
          cells,
          result: id < 0 ? UNSENT : { state: 'saved', id: longId(row[id]), created: row[created] === 'true' },
        };
      });
    });
  }

  private async listStates(): Promise<Map<string, string>> {
    const pages = await Array.fromAsync(jobPages(this.client));
    this.listPages = pages.length;
    return new Map(pages.flat().map(({ id, state }) => [id, state]));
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
