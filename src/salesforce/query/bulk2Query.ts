import { Messages } from '@salesforce/core';
import { unlessRefused } from '../../model/errors.js';
import type { OrgClient } from '../client.js';
import { asText } from '../reply.js';
import { type PageShelf, scratchShelf } from './pageFile.js';
import { poll, QueryJobFailure, type QueryJob, type Waiting } from './queryJob.js';
import { readPages } from './readPages.js';
import type { CsvSink } from './resultFile.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'query');

export type Bulk2QueryOptions = { allRows?: boolean; columnDelimiter?: string; lineEnding?: string };
type JobInfo = { id: string; state: string; numberRecordsProcessed: number; errorMessage?: string };

export class Bulk2Query implements QueryJob {
  public shelf: PageShelf = scratchShelf;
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
    const { id } = await client.json<JobInfo>({ method: 'POST', path: client.rest('jobs/query'), json, slow: true });
    return new Bulk2Query(client, id);
  }

  /** A job that an earlier process started, unless the org has dropped it or will never finish it. */
  public static async find(client: OrgClient, id: string): Promise<Bulk2Query | undefined> {
    const job = new Bulk2Query(client, id);
    const info = await unlessRefused(client.json<JobInfo>({ path: job.path }));
    return info && info.state !== 'Failed' && info.state !== 'Aborted' ? job : undefined;
  }

  public async read(sink: CsvSink, waiting?: Waiting): Promise<number> {
    const total = await poll(async () => this.totalOnceComplete(), waiting);
    if (total === 0 && !sink.header) return 0;
    const records = await readPages({ client: this.client, path: this.path, total }, sink, this.shelf);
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
}
