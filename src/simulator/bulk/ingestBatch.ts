import type { Fault } from '../http/faultSpec.js';
import type { Chunk, Interruption, Work } from '../model/workers.js';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import type { Change, Load, Operation } from '../saving/change.js';
import { readHeader } from '../saving/header.js';
import { Transaction } from '../saving/transaction.js';
import { BaseBatch } from './baseBatch.js';
import { readContent } from './content.js';
import type { Job } from './job.js';

export type Outcome = { id: string; created: boolean; error?: string };

const CHUNK_ROWS = 200;
const INTERRUPTIONS = {
  lock: 'TooManyLockFailure : Too many lock failure 200 Trying again later.',
  time: 'Timeout : Processing took too long. Trying again later.',
};

export class IngestBatch extends BaseBatch implements Work {
  public readonly serial: boolean;
  /** How many rows have an outcome. A faulty batch reports another number as `processed`. */
  public reached = 0;
  /** Makes the batch fail part-way. */
  public fault?: Fault;
  private load?: Load;
  private rows: string[][] = [];
  private records = new Int32Array();
  private created = new Uint8Array();
  private readonly errors = new Map<number, string>();

  public constructor(org: Org, job: Job, body: Buffer) {
    super(org, job, body);
    this.serial = job.serial;
    org.statistics.firstBatchAt ??= org.clock.now;
    org.workers.enqueue(this);
  }

  public outcome(at: number): Outcome {
    const row = this.records[at];
    const id = row < 0 ? '' : this.org.database.idOf(this.job.table.handle(row));
    return { id, created: this.created[at] === 1, error: this.errors.get(at) };
  }

  public begin(): void {
    this.moveTo('InProgress');
    if (!this.load) this.failOnRefusal(() => this.open());
  }

  public hasMore(): boolean {
    return this.reached < this.end() && !this.isCancelled();
  }

  public nextChunk(): Chunk {
    const cells = this.rows.slice(this.reached, Math.min(this.reached + CHUNK_ROWS, this.end()));
    return new Transaction(this.org, this.load!, cells, this);
  }

  public record(changes: Change[]): void {
    for (const { row, event, error } of changes) {
      this.records[this.reached] = row;
      if (error) this.errors.set(this.reached, error);
      else if (event === 'insert') this.created[this.reached] = 1;
      this.reached++;
    }
    this.processed = this.reached;
    this.failed = this.errors.size;
    this.modifiedDate = this.org.clock.date();
  }

  public finish(): void {
    if (this.state === 'InProgress' && this.fault) {
      this.moveTo('Failed', 'InternalServerError : An unexpected error occurred while processing the batch');
      if (this.fault.report === 'lowCount') this.processed = Math.floor(this.reached / 2);
    } else if (this.state === 'InProgress') {
      this.moveTo(this.reached < this.rows.length ? 'NotProcessed' : 'Completed');
    }
    this.release();
  }

  public interrupt(reason: Interruption): boolean {
    const { bulk1Rounds, bulk2Rounds } = this.org.settings.model;
    const rounds = !this.job.retriesBatches ? 1 : this.job.type === 'Classic' ? bulk1Rounds : bulk2Rounds;
    const state = ++this.retries >= rounds ? 'Failed' : this.job.state === 'Aborted' ? 'NotProcessed' : 'Queued';
    this.moveTo(state, INTERRUPTIONS[reason]);
    if (state !== 'Queued') this.release();
    return state === 'Queued';
  }

  public override abort(): void {
    super.abort();
    this.org.workers.withdraw(this);
  }

  public isCancelled(): boolean {
    return (
      this.job.state === 'Aborted' && this.job.type === 'V2Ingest' && this.org.settings.quirks.bulk2AbortStopsAtOnce
    );
  }

  private open(): void {
    const { table, key, assignee, delimiter, contentType } = this.job;
    const operation = this.job.operation as Operation;
    const { header, rows, files } = readContent(this.body, delimiter, contentType === 'ZIP_CSV');
    const columns = readHeader(this.org.database, table, header);
    const onlyId = columns.every(({ field }) => field.type === 'id');
    if (/delete/i.test(operation) && !onlyId && this.org.settings.quirks.deleteTakesOnlyId) {
      refuse('InvalidBatch', "The 'delete' batch must contain only ids");
    }
    this.load = { table, operation, columns, key, assignee, files };
    this.rows = rows;
    this.records = new Int32Array(rows.length);
    this.created = new Uint8Array(rows.length);
  }

  private end(): number {
    const { length } = this.rows;
    return this.fault ? Math.min(length, this.fault.afterRows ?? Math.floor(length / 2)) : length;
  }

  private release(): void {
    this.rows = [];
    this.load = undefined;
  }
}
