import { createHash } from 'node:crypto';
import { XMLParser } from 'fast-xml-parser';
import { LostReply, OrgRefusal } from '../../model/errors.js';
import type { OrgClient } from '../../salesforce/client.js';
import { csvLine, parseReply } from '../../salesforce/csv.js';
import { asBytes, asText, type ReplyReader } from '../../salesforce/reply.js';
import { jobInfoXml, readXml } from '../../salesforce/xml.js';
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
  wasAbortedIdle,
} from '../bulkApi.js';
import type { LineResult } from '../transport.js';
import { fetchResults } from './resultFile.js';
import { isZip, rowsIn } from './zipBatch.js';

type BatchInfo = Record<string, string>;

const STATES: Record<string, BatchStatus['state']> = {
  Queued: 'queued',
  InProgress: 'running',
  Completed: 'completed',
  Failed: 'failed',
  NotProcessed: 'aborted',
  'Not Processed': 'aborted',
};

/** Leaves each batch as text, since most of a job's batches ended long ago and need no parsing. */
const listParser = new XMLParser({
  removeNSPrefix: true,
  stopNodes: ['*.batchInfo'],
  isArray: (name) => name === 'batchInfo',
});

const asXml =
  <T>(root: string): ReplyReader<T> =>
  async (reply) =>
    readXml<T>(await asText(reply), root);

/** Bulk API v1: many batches to a job, one call to poll them all, and results in request order. */
export class Bulk1 implements BulkApi {
  /** Every poll lists all batches of the job. */
  public readonly batchesPerJob = 400;

  public constructor(private readonly client: OrgClient) {}

  public async createJob({
    object,
    operation,
    externalId,
    assignmentRuleId,
    serial,
    hasFiles,
  }: JobSpec): Promise<string> {
    const job = await this.postJob('job', {
      operation,
      object,
      externalIdFieldName: externalId,
      concurrencyMode: serial ? 'Serial' : 'Parallel',
      contentType: hasFiles ? 'ZIP_CSV' : 'CSV',
      assignmentRuleId,
    });
    return job.id;
  }

  public confusableLines(): Set<number> {
    return new Set();
  }

  public evidenceOf(body: Buffer): Buffer {
    return digest(rowsIn(body));
  }

  public async send(jobId: string, body: Buffer): Promise<string> {
    const headers = { 'content-type': isZip(body) ? 'zip/csv' : 'text/csv; charset=UTF-8' };
    const path = this.client.async(`job/${jobId}/batch`);
    const sending = this.client.send(
      { method: 'POST', path, headers, body, once: true },
      asXml<BatchInfo>('batchInfo'),
    );
    const batch = await sending.catch((error: unknown) => {
      // An error that the org itself cannot name may have come after it made the batch.
      throw error instanceof OrgRefusal && error.errorCode === 'Unknown' ? new LostReply(error.message) : error;
    });
    return batch.id;
  }

  public async fence(jobId: string, doubted: SentBatch[], claimedIds: Set<string>): Promise<Array<string | undefined>> {
    await this.close(jobId);
    const waiting = doubted.map((batch): string | undefined => batch.evidence().toString('hex'));
    const adopted = doubted.map((): string | undefined => undefined);
    for (const { id } of await this.list(jobId, (text) => !claimedIds.has(idIn(text)))) {
      const path = this.client.async(`job/${jobId}/batch/${id}/request`);
      await this.client.send({ path, insists: true }, async (reply) => {
        // Written out again, in case the org quotes or ends lines in its own way.
        const body = parseReply(rowsIn(await asBytes(reply)))
          .map(csvLine)
          .join('');
        const place = waiting.indexOf(digest(body).toString('hex'));
        // Only this run adds batches to its jobs, so a body that matches none was cut short on its way back.
        if (place < 0) throw new LostReply(`batch ${id} is not one that was sent`);
        [adopted[place], waiting[place]] = [id, undefined];
      });
    }
    return adopted;
  }

  public async poll(batches: BatchRef[]): Promise<Map<string, BatchStatus>> {
    const statuses = new Map<string, BatchStatus>();
    const polls = [...Map.groupBy(batches, ({ jobId }) => jobId)].map(async ([jobId, ofJob]) => {
      const wanted = new Set(ofJob.map(({ batchId }) => batchId));
      try {
        for (const info of await this.list(jobId, (text) => wanted.has(idIn(text)))) {
          statuses.set(info.id, statusOf(STATES[info.state] ?? 'queued', info, info.stateMessage));
        }
      } catch (error) {
        if (!isUnknownJob(error)) throw error;
        for (const batchId of wanted) statuses.set(batchId, GONE);
      }
    });
    await Promise.all(polls);
    return statuses;
  }

  public async results({ jobId, batchId, lines }: BatchRef & SentBatch, status: BatchStatus): Promise<ResultFiles> {
    if (wasAbortedIdle(status)) return { lines: new Array<LineResult>(lines).fill(UNSENT) };
    return fetchResults(this.client, this.client.async(`job/${jobId}/batch/${batchId}/result`), lines, status);
  }

  public async close(jobId: string): Promise<void> {
    await this.setState(jobId, 'Closed');
  }

  public async abort(jobId: string): Promise<void> {
    await this.setState(jobId, 'Aborted');
  }

  /** A refusal is fine when the job is no longer open: it was closed before, aborted, or a day old. */
  private async setState(jobId: string, state: string): Promise<void> {
    try {
      await this.postJob(`job/${jobId}`, { state });
    } catch (error) {
      if (!(error instanceof OrgRefusal)) throw error;
      const job = await this.client.send(
        { path: this.client.async(`job/${jobId}`), insists: true },
        asXml<BatchInfo>('jobInfo'),
      );
      if (job.state === 'Open') throw error;
    }
  }

  private async postJob(path: string, children: Record<string, string | undefined>): Promise<BatchInfo> {
    const headers = { 'content-type': 'application/xml; charset=UTF-8' };
    return this.client.send(
      { method: 'POST', path: this.client.async(path), headers, body: jobInfoXml(children) },
      asXml('jobInfo'),
    );
  }

  private async list(jobId: string, isWanted: (text: string) => boolean): Promise<BatchInfo[]> {
    const { batchInfo = [] } = await this.client.send(
      { path: this.client.async(`job/${jobId}/batch`), insists: true },
      async (reply) => readXml<{ batchInfo?: string[] }>(await asText(reply), 'batchInfoList', listParser),
    );
    return batchInfo.filter(isWanted).map((text) => readXml<BatchInfo>(`<batchInfo>${text}</batchInfo>`, 'batchInfo'));
  }
}

const idIn = (batchText: string): string => /<id>\s*(\w+)/.exec(batchText)?.[1] ?? '';

const digest = (body: string | Buffer): Buffer => createHash('sha256').update(body).digest();
