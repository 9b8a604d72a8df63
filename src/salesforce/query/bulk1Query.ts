import { Messages } from '@salesforce/core';
import { LostReply, OrgRefusal, unlessRefused } from '../../model/errors.js';
import type { OrgClient, Request } from '../client.js';
import { asText } from '../reply.js';
import { jobInfoXml, readXml } from '../xml.js';
import { outlineOf } from './outline.js';
import { type Page, type PageShelf, scratchShelf } from './pageFile.js';
import { PagesAhead } from './pagesAhead.js';
import { poll, QueryJobFailure, type QueryJob, type Waiting } from './queryJob.js';
import { ResultFile, type CsvSink } from './resultFile.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'query');

export type Bulk1QueryOptions = { allRows?: boolean; chunkSize: number };
type JobInfo = { id: string; state: string };
type BatchInfo = { id: string; state: string; stateMessage?: string; numberRecordsProcessed: string };

const ask = async <T>(client: OrgClient, request: Request, root: string): Promise<T> =>
  client.send({ ...request, path: client.async(request.path) }, async (reply) => readXml<T>(await asText(reply), root));

const jobRequest = (path: string, children: Record<string, string>, headers?: Request['headers']): Request => ({
  method: 'POST',
  path,
  headers: { 'content-type': 'application/xml', ...headers },
  body: jobInfoXml(children),
});

/** A Bulk API v1 query. With PK chunking, the org sets its batch aside and adds one for each range of Ids. */
export class Bulk1Query implements QueryJob {
  public shelf: PageShelf = scratchShelf;
  private queryBatchId = '';
  /** The records of each batch that has finished, and is not empty. */
  private readonly totals = new Map<string, number>();
  private readonly readBatchIds = new Set<string>();
  private isRead = false;

  private constructor(
    private readonly client: OrgClient,
    public readonly id: string,
  ) {}

  public static async start(client: OrgClient, soql: string, options: Bulk1QueryOptions): Promise<Bulk1Query> {
    const { object, canBeChunked } = await outlineOf(soql);
    const chunkSize = canBeChunked ? options.chunkSize : undefined;
    for (let failures = 0, waitedMs = 0; ; failures++) {
      const job = new Bulk1Query(client, await createJob(client, object, options.allRows, chunkSize));
      try {
        await job.submit(soql);
        return job;
      } catch (error) {
        // The query may have arrived, and twice in one job it would give every record twice.
        await job.discard();
        if (!(error instanceof LostReply)) throw error;
        waitedMs += await client.backOff(failures, waitedMs, error.message);
      }
    }
  }

  /** A job that an earlier process started, unless the org has dropped it, or it is not plain how far it has got. */
  public static async find(client: OrgClient, id: string): Promise<Bulk1Query | undefined> {
    const job = new Bulk1Query(client, id);
    const batches = (await unlessRefused(job.batches())) ?? [];
    const own = batches.length === 1 ? batches : batches.filter(({ state }) => state === 'NotProcessed');
    const isSound = own.length === 1 && batches.every(({ state }) => state !== 'Failed');
    if (!isSound || (await job.abandonedState())) return void (await job.discard());
    job.queryBatchId = own[0].id;
    return job;
  }

  /** Each batch is a page, and those that have finished are downloaded side by side. */
  public async read(sink: CsvSink, waiting?: Waiting): Promise<number> {
    const fetchPage = async (id: string, to: CsvSink): Promise<Page> => ({ records: await this.readBatch(id, to) });
    const ahead = new PagesAhead(this.shelf, fetchPage, sink.onArrival);
    let records = 0;
    try {
      while (!this.isRead) {
        const ready = await poll(async () => this.readyBatches(), waiting);
        for (const id of this.totals.keys()) ahead.want(id);
        for (const { id } of ready) {
          if (this.totals.has(id)) records += (await ahead.read(id, sink)).records;
          this.readBatchIds.add(id);
        }
      }
    } finally {
      ahead.close();
    }
    return records;
  }

  public async discard(): Promise<void> {
    const request = jobRequest(`job/${this.id}`, { state: this.isRead ? 'Closed' : 'Aborted' });
    await ask(this.client, { ...request, once: true }, 'jobInfo').catch(() => {});
  }

  private async submit(soql: string): Promise<void> {
    const request = { path: `job/${this.id}/batch`, headers: { 'content-type': 'text/csv' }, body: soql, once: true };
    this.queryBatchId = (await ask<BatchInfo>(this.client, { method: 'POST', ...request }, 'batchInfo')).id;
  }

  private async batches(): Promise<BatchInfo[]> {
    type List = { batchInfo?: BatchInfo | BatchInfo[] };
    const request = { path: `job/${this.id}/batch`, insists: true };
    return [(await ask<List>(this.client, request, 'batchInfoList')).batchInfo ?? []].flat();
  }

  /** The job's state, if it will give no more records. */
  private async abandonedState(): Promise<string | undefined> {
    const { state } = await ask<JobInfo>(this.client, { path: `job/${this.id}`, insists: true }, 'jobInfo');
    return state === 'Aborted' || state === 'Failed' ? state : undefined;
  }

  /** The finished batches that come next in the org's order, or undefined when the next one is still to finish. */
  private async readyBatches(): Promise<BatchInfo[] | undefined> {
    const batches = await this.batches();
    const queryBatch = batches.find(({ id }) => id === this.queryBatchId);
    if (!queryBatch) return undefined;

    const parts = queryBatch.state === 'NotProcessed' ? batches.filter((batch) => batch !== queryBatch) : [queryBatch];
    const failed = parts.find(({ state }) => state === 'Failed' || state === 'NotProcessed');
    if (failed) throw new QueryJobFailure(this.id, failed.state, failed.stateMessage);

    // The file of an empty batch holds a sentence, not CSV.
    for (const { id, state, numberRecordsProcessed } of parts)
      if (state === 'Completed' && Number(numberRecordsProcessed) !== 0)
        this.totals.set(id, Number(numberRecordsProcessed));
    const unread = parts.filter(({ id }) => !this.readBatchIds.has(id));
    const running = unread.findIndex(({ state }) => state !== 'Completed');
    if (running >= 0) return running > 0 ? unread.slice(0, running) : undefined;

    // An abort sets the query's batch aside too, which must not pass for a query that found nothing.
    const state = await this.abandonedState();
    if (state) throw new QueryJobFailure(this.id, state, queryBatch.stateMessage);
    this.isRead = true;
    return unread;
  }

  private async readBatch(batchId: string, sink: CsvSink): Promise<number> {
    const total = this.totals.get(batchId) as number;
    const path = `job/${this.id}/batch/${batchId}/result`;
    const { result = [] } = await ask<{ result?: string | string[] }>(
      this.client,
      { path, insists: true },
      'result-list',
    );
    const files = [result]
      .flat()
      .map((id) => ({ path: this.client.async(`${path}/${id}`), file: new ResultFile(sink) }));
    // Only their sum is known, so all the files are read again to find one that was short.
    for (let failures = 0, waitedMs = 0; ; failures++) {
      let records = 0;
      for (const { path, file } of files) {
        await this.client.send({ path, slow: true, insists: true }, async ({ body }) => file.read(body, 0));
        records += file.records;
      }
      if (records === total) return records;
      if (records > total) throw messages.createError('error.wrongRecordCount', [this.id, records, total]);
      waitedMs += await this.client.backOff(failures, waitedMs, messages.getMessage('info.shortResults', [records]));
    }
  }
}

/** Share and history objects are chunked by their parent's Ids: CaseShare by Case's, Memo__History by Memo__c's. */
function parentOf(object: string): string {
  const stem = /^(?!LoginHistory$)(\w+?)(?:Share|(?:Field)?History)$/i.exec(object)?.[1];
  return stem ? `; parent=${stem.replace(/__$/, '__c')}` : '';
}

/** Without chunking when the org has none for this object. */
async function createJob(client: OrgClient, object: string, allRows = false, chunkSize?: number): Promise<string> {
  const job = { operation: allRows ? 'queryAll' : 'query', object, concurrencyMode: 'Parallel', contentType: 'CSV' };
  const headers = chunkSize ? { 'sforce-enable-pkchunking': `chunkSize=${chunkSize}${parentOf(object)}` } : undefined;
  try {
    return (await ask<JobInfo>(client, jobRequest('job', job, headers), 'jobInfo')).id;
  } catch (error) {
    // The words of this refusal are not documented. One for another reason comes again.
    if (chunkSize && error instanceof OrgRefusal) return createJob(client, object, allRows);
    throw error;
  }
}
