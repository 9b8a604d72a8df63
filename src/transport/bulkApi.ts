import type { Api, Operation } from '../model/plan.js';
import { OrgRefusal } from '../model/errors.js';

/** Salesforce's limits on one batch. Bulk 2.0 gets the same, so that each job is one batch inside the org. */
export const BATCH_LIMITS = { rows: 10_000, bytes: 10_000_000 };

export type JobSpec = {
  object: string;
  operation: Operation;
  externalId?: string;
  assignmentRuleId?: string;
  serial: boolean;
  /** Its batches are zips with files beside the rows, which only Bulk API v1 takes. */
  hasFiles: boolean;
};

export type BatchRef = { jobId: string; batchId: string };

export type BatchStatus = {
  /** "gone" means that the org has purged the job, and with it the results. */
  state: 'queued' | 'running' | 'completed' | 'failed' | 'aborted' | 'gone';
  /** Failed rows included. */
  rowsProcessed: number;
  rowsFailed: number;
  processingMs: number;
  apexMs: number;
  message: string;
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

export type LineResult =
  | { state: 'saved'; id: string; created: boolean }
  | { state: 'failed'; error: string }
  /** Surely not saved. */
  | { state: 'unsent' }
  | { state: 'unknown' };

export const UNSENT: LineResult = { state: 'unsent' };
export const UNKNOWN: LineResult = { state: 'unknown' };

/** A batch as it was sent. Its evidence is read from disk only when it is needed. */
export type SentBatch = { lines: number; evidence(): Buffer };

/** Bulk API v1 and Bulk API 2.0 as the engine sees them: batches whose boundaries the client sets. */
export type BulkApi = {
  readonly name: Api;
  readonly batchesPerJob: number;

  createJob(spec: JobSpec): Promise<string>;
  /** Splits off the lines of `body` whose results could be taken for another line's. They must go in another batch. */
  confusableLines(body: Buffer): Set<number>;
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
  results(batch: BatchRef & SentBatch, status: BatchStatus, keyColumn?: string): Promise<LineResult[]>;
  /** No more batches will be added. */
  close(jobId: string): Promise<void>;
  /** Stops what has not started. */
  abort(jobId: string): Promise<void>;
};

export const isUnknownJob = (error: unknown): boolean =>
  error instanceof OrgRefusal &&
  (error.status === 404 || error.status === 410 || /^(InvalidJob|NOT_FOUND|Gone)$/i.test(error.errorCode));

/** A result file that the org does not have is empty. One that it keeps from this user for now can be fetched later. */
export const emptyIfMissing = async <T>(file: Promise<T[]>): Promise<T[]> =>
  file.catch((error: unknown) => {
    if (!(error instanceof OrgRefusal)) throw error;
    if (error.status === 403 || /^(ExceededQuota|InvalidUser|FeatureNotEnabled)$/.test(error.errorCode)) throw error;
    return [];
  });

type Counters = Partial<
  Record<
    | 'numberRecordsProcessed'
    | 'numberRecordsFailed'
    | 'totalProcessingTime'
    | 'apiActiveProcessingTime'
    | 'apexProcessingTime',
    number | string
  >
>;

/** Both APIs name their counters alike. */
export const statusOf = (state: BatchStatus['state'], counters: Counters, message?: string | null): BatchStatus => ({
  state,
  rowsProcessed: Number(counters.numberRecordsProcessed ?? 0),
  rowsFailed: Number(counters.numberRecordsFailed ?? 0),
  // A running job has been seen with a total of 0 and an active time above it.
  processingMs: Number(counters.totalProcessingTime ?? 0) || Number(counters.apiActiveProcessingTime ?? 0),
  apexMs: Number(counters.apexProcessingTime ?? 0),
  message: message ?? '',
});
