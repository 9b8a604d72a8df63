import { Messages } from '@salesforce/core';
import { LostReply } from '../../model/errors.js';
import type { OrgClient } from '../client.js';
import { asText, type ReplyReader } from '../reply.js';
import { poll, QueryJobFailure, type QueryJob, type Waiting } from './queryJob.js';
import { ResultFile, type CsvSink } from './resultFile.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'query');

export type Bulk2QueryOptions = { allRows?: boolean; columnDelimiter?: string; lineEnding?: string };
type JobInfo = { id: string; state: string; numberRecordsProcessed: number; errorMessage?: string };

/** Bounds what a broken download costs, and makes a page the same each time it is asked for. */
const PAGE_RECORDS = 100_000;

export class Bulk2Query implements QueryJob {
  private readonly path: string;
  private hasEnded = false;

  private constructor(
    private readonly client: OrgClient,
    public readonly id: string,
  ) {
    this.path = client.rest(`jobs/query/${id}`);
  }

  public static async start(client: OrgClient, soql: string, options: Bulk2QueryOptions = {}): Promise<Bulk2Query> {
    const { allRows, columnDelimiter, lineEnding } = options;
    const json = { operation: allRows ? 'queryAll' : 'query', query: soql, columnDelimiter, lineEnding };
    const { id } = await client.json<JobInfo>({ method: 'POST', path: client.rest('jobs/query'), json });
    return new Bulk2Query(client, id);
  }

  public async read(sink: CsvSink, waiting?: Waiting): Promise<number> {
    const total = await poll(async () => this.totalOnceComplete(), waiting);
    if (total === 0 && !sink.header) return 0;
    const records = await this.readFrom('', sink, total, Promise.resolve(0));
    if (records !== total) throw messages.createError('error.wrongRecordCount', [this.id, records, total]);
    return records;
  }

  public async discard(): Promise<void> {
    const { client, path } = this;
    if (!this.hasEnded) {
      await client.json({ method: 'PATCH', path, json: { state: 'Aborted' }, once: true }).catch(() => {});
    }
    await client.send({ method: 'DELETE', path, once: true }, asText).catch(() => {});
  }

  private async totalOnceComplete(): Promise<number | undefined> {
    const { state, numberRecordsProcessed, errorMessage } = await this.client.json<JobInfo>({
      path: this.path,
      insists: true,
    });
    this.hasEnded = ['JobComplete', 'Failed', 'Aborted'].includes(state);
    if (state === 'JobComplete') return numberRecordsProcessed;
    if (this.hasEnded) throw new QueryJobFailure(this.id, state, errorMessage);
    return undefined;
  }

  /**
   * Reads the pages from `locator` on, once the `earlier` records are read, and resolves to the number of all. The org
   * prepares each page while the one before it downloads.
   */
  private async readFrom(locator: string, sink: CsvSink, total: number, earlier: Promise<number>): Promise<number> {
    const from = locator && `&locator=${encodeURIComponent(locator)}`;
    const path = `${this.path}/results?maxRecords=${PAGE_RECORDS}${from}`;
    const page = new ResultFile(sink);
    let later: Promise<number> | undefined;
    const read: ReplyReader<number> = async ({ headers, body }) => {
      const next = headers['sforce-locator'];
      if (typeof next !== 'string') throw new LostReply(messages.getMessage('info.noLocator'));
      const before = await earlier;
      if (next !== 'null' && !later) {
        later = this.readFrom(next, sink, total, soFar);
        // Its failure is seen below, after this page.
        later.catch(() => {});
      }
      await page.read(body, next === 'null' ? total - before : Number(headers['sforce-numberofrecords']));
      return before + page.records;
    };
    const soFar = this.client.send({ path, headers: { accept: 'text/csv' }, slow: true, insists: true }, read);
    const records = await soFar;
    return later ?? records;
  }
}
