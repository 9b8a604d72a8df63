import { OrgRefusal } from '../model/errors.js';
import type { Attempt, Journal } from '../store/journal.js';
import type { BatchCounts, LineResult, LineResults, LoadSpec } from './transport.js';

/** Salesforce's limits on one batch. Bulk 2.0 gets the same, so that each job is one batch inside the org. */
export const BATCH_LIMITS = { rows: 10_000, bytes: 10_000_000 };

export type JobSpec = Omit<LoadSpec, 'step' | 'api'>;

export type BatchRef = { jobId: string; batchId: string };

export type BatchStatus = BatchCounts & {
  /** "gone" means that the org has purged the job, and with it the results. */
  state: 'queued' | 'running' | 'completed' | 'failed' | 'aborted' | 'gone';
  message: string;
  /** By the org's clock. */
  createdAt?: number;
  /** It is aborted, but may still be saving rows, and nothing will say when it has ended. */
  mayStillRun?: boolean;
};

export const GONE: BatchStatus = {
  state: 'gone',
  rowsProcessed: 0,
  rowsFailed: 0,
  processingMs: 0,
  apexMs: 0,
  message: '',
};

export const UNSENT: LineResult = { state: 'unsent' };
export const UNKNOWN: LineResult = { state: 'unknown' };

/** A batch as it was sent. Its evidence is read from disk only when it is needed. */
export type SentBatch = {
  lines: number;
  evidence(): Buffer;
  /** How far the org said that it had got, just before this run aborted it. It outlives the process. */
  abortedWhile?: 'open' | 'queued';
};

export const sentBatch = (journal: Journal, attempt: Attempt): SentBatch => ({
  lines: attempt.manifest.rows.length,
  evidence: () => journal.evidenceOf(attempt),
  get abortedWhile(): SentBatch['abortedWhile'] {
    return journal.markOf(attempt) as SentBatch['abortedWhile'];
  },
  set abortedWhile(stage) {
    journal.mark(attempt, stage);
  },
});

/** `refusal` is why the org did not give a file that it may still hold. */
export type ResultFiles = { lines: LineResults; refusal?: OrgRefusal };

/** Bulk API v1 and Bulk API 2.0 as `BulkTransport` sees them: batches whose boundaries the client sets. */
export type BulkApi = {
  readonly batchesPerJob: number;

  createJob(spec: JobSpec): Promise<string>;
  /** Splits off the lines of `body` whose results could be taken for another line's. They must go in another batch. */
  confusableLines(body: Buffer, keyColumn?: string): Set<number>;
  /** What must be on disk before `body` is sent, so that the batch and its results can be recognised later. */
  evidenceOf(body: Buffer): Buffer;
  /** Gives the batch's Id. After `OrgRefusal` or `OrgOutage` the org does not have the batch; after any other error it may. */
  send(jobId: string, body: Buffer): Promise<string>;
  /**
   * Makes sure that no further batch can land in the job, and then says of each of `doubted` which batch it became, or
   * undefined if none. Throws `OrgRefusal` when the org no longer knows the job.
   */
  fence(jobId: string, doubted: SentBatch[], claimedIds: Set<string>): Promise<Array<string | undefined>>;
  /** By batch Id. A batch that the org says nothing of yet is left out. */
  poll(batches: BatchRef[]): Promise<Map<string, BatchStatus>>;
  /** One result for each line of a batch that has ended. */
  results(batch: BatchRef & SentBatch, status: BatchStatus, keyColumn?: string): Promise<ResultFiles>;
  /** No more batches will be added. */
  close(jobId: string): Promise<void>;
  /** Stops what has not started. */
  abort(jobId: string, batch: SentBatch): Promise<void>;
};

/** By the name that their jobs have in the journal. */
export type BulkApis = Record<string, BulkApi>;

export const isUnknownJob = (error: unknown): boolean =>
  error instanceof OrgRefusal &&
  (error.status === 404 || error.status === 410 || /^(InvalidJob|NOT_FOUND|Gone)$/i.test(error.errorCode));

/** It was aborted before it began. The time bears the count out, which alone may be too low. */
export const wasAbortedIdle = ({ state, rowsProcessed, processingMs }: BatchStatus): boolean =>
  state === 'aborted' && rowsProcessed + processingMs === 0;

/** The file of a batch that ended early may truly be short, so it is believed in the end. */
export const MOST_SHORT_READS = 4;

/** A result file, or why the org does not give it. */
export type Reading<T> = { file?: T; refusal?: OrgRefusal };

export const orRefusal = async <T>(reading: Promise<T>): Promise<Reading<T>> =>
  reading.then(
    (file) => ({ file }),
    (error: unknown) => {
      if (!(error instanceof OrgRefusal)) throw error;
      return { refusal: error };
    },
  );

type Counters = Partial<
  Record<
    | 'numberRecordsProcessed'
    | 'numberRecordsFailed'
    | 'totalProcessingTime'
    | 'apiActiveProcessingTime'
    | 'apexProcessingTime',
    number | string
  > &
    Record<'createdDate' | 'systemModstamp', string>
>;

/** Both APIs name their counters alike. */
export const statusOf = (state: BatchStatus['state'], counters: Counters, message?: string | null): BatchStatus => ({
  state,
  rowsProcessed: Number(counters.numberRecordsProcessed ?? 0),
  rowsFailed: Number(counters.numberRecordsFailed ?? 0),
  // A running job has been seen with a total of 0 and an active time above it.
  processingMs: Number(counters.totalProcessingTime ?? 0) || Number(counters.apiActiveProcessingTime ?? 0),
  apexMs: Number(counters.apexProcessingTime ?? 0),
  createdAt: Date.parse(counters.createdDate ?? '') || undefined,
  orgTime: Date.parse(counters.systemModstamp ?? '') || undefined,
  message: message ?? '',
});
