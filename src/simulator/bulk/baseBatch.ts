import type { Org } from '../org.js';
import { Refusal } from '../refusal.js';
import type { Batch, BatchState, Job } from './job.js';

/** What batches of rows and batches of queries have in common. It joins its job as it is made. */
export abstract class BaseBatch implements Batch {
  public readonly id: string;
  public readonly createdDate: number;
  public readonly seconds = { total: 0, active: 0, apex: 0 };
  public modifiedDate: number;
  public state: BatchState = 'Queued';
  public stateMessage?: string;
  public processed = 0;
  public failed = 0;
  public retries = 0;

  public constructor(
    protected readonly org: Org,
    protected readonly job: Job,
    public readonly body: Buffer,
  ) {
    this.id = org.nextId('751');
    this.createdDate = this.modifiedDate = org.clock.date();
    job.batches.push(this);
  }

  public abort(): void {
    if (this.state === 'Queued') this.moveTo('NotProcessed');
  }

  protected moveTo(state: BatchState, message?: string): void {
    this.state = state;
    this.stateMessage = message;
    this.modifiedDate = this.org.clock.date();
  }

  /** Bad content is accepted at first, and fails the batch only when it runs. */
  protected failOnRefusal(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.moveTo('Failed', `${error.code} : ${error.message}`);
    }
  }
}
