import { OrgRefusal, SessionEnded } from '../../model/errors.js';
import type { Api } from '../../model/plan.js';
import type { Attempt, Job } from '../../store/journal.js';
import type { BulkApis } from '../bulkApi.js';
import { messages } from '../messages.js';
import type { LoadSpec, TransportHost } from '../transport.js';

/** A job that batches are being added to. */
export type OpenJob = {
  job: Job;
  batches: number;
  hasTakenBatch: boolean;
  isRetired: boolean;
  /** Sends that have not ended. */
  sending: Set<Promise<unknown>>;
  /** Attempts whose reply was lost. */
  doubted: Attempt[];
  fenced?: Promise<void>;
};

/** The jobs of one pass of a step. It makes a new one whenever the last is full or can no longer be trusted. */
export class JobPool {
  private current?: Promise<OpenJob>;
  private api: Api;
  /** The org has made a job on that API, or the user has named it. */
  private apiIsSettled: boolean;

  public constructor(
    private readonly host: TransportHost,
    private readonly apis: BulkApis,
    public readonly spec: LoadSpec,
  ) {
    this.api = spec.api ?? 'bulk1';
    this.apiIsSettled = spec.api !== undefined || spec.hasFiles;
  }

  /** Calls `use` with a job that has room. Nothing can retire the job between the check and the call. */
  public async withJob<T>(use: (open: OpenJob) => Promise<T>): Promise<T> {
    for (;;) {
      const current =
        this.apiIsSettled && this.apis[this.api].batchesPerJob === 1 ? this.create() : (this.current ??= this.create());
      const open = await current;
      if (!open.isRetired && open.batches < this.apis[open.job.api].batchesPerJob) {
        open.batches++;
        const sending = use(open);
        open.sending.add(sending);
        return sending.finally(() => open.sending.delete(sending));
      }
      if (this.current === current) this.current = undefined;
    }
  }

  private async create(): Promise<OpenJob> {
    const id = await this.createInOrg();
    this.apiIsSettled = true;
    const job = { id, step: this.spec.step.index, api: this.api, isOpen: true };
    this.host.journal.addJob(job);
    return { job, batches: 0, hasTakenBatch: false, isRetired: false, sending: new Set(), doubted: [] };
  }

  private async createInOrg(): Promise<string> {
    const { apis } = this;
    try {
      return await apis[this.api].createJob(this.spec);
    } catch (error) {
      // Bulk v1 may refuse a token that the rest of the API takes.
      const isRefused = error instanceof OrgRefusal || error instanceof SessionEnded;
      if (this.apiIsSettled || !isRefused) throw error;
      const id = await apis.bulk2.createJob(this.spec).catch(() => Promise.reject(error as Error));
      this.api = 'bulk2';
      this.host.note(messages.getMessage('note.bulk2', [(error as Error).message]));
      return id;
    }
  }
}
