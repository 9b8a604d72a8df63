import type { Table } from '../data/table.js';
import type { Operation } from '../saving/change.js';
import type { Field } from '../schema/schema.js';
import type { Selection } from '../soql/select.js';
import type { Dialect } from './csv.js';

export type BatchState = 'Queued' | 'InProgress' | 'Completed' | 'Failed' | 'NotProcessed';

export type Batch = {
  readonly id: string;
  readonly body: Buffer;
  readonly createdDate: number;
  readonly seconds: { total: number; active: number; apex: number };
  modifiedDate: number;
  state: BatchState;
  stateMessage?: string;
  processed: number;
  failed: number;
  retries: number;
  /** What a query found. */
  selection?: Selection;
  abort(): void;
};

export type Job = Dialect & {
  readonly id: string;
  readonly type: 'Classic' | 'V2Ingest' | 'V2Query';
  readonly operation: Operation | 'query' | 'queryAll';
  readonly table: Table;
  readonly key?: Field;
  readonly assignee?: number;
  readonly serial: boolean;
  readonly contentType: string;
  readonly version: string;
  readonly createdDate: number;
  /** In model seconds. */
  readonly createdAt: number;
  readonly batches: Batch[];
  readonly retriesBatches: boolean;
  readonly pkChunkRows?: number;
  /** As last set. A Bulk 2.0 job moves on from `UploadComplete` with its batches: see `stateOf`. */
  state: 'Open' | 'Closed' | 'UploadComplete' | 'Aborted' | 'Failed';
  modifiedDate: number;
  errorMessage?: string;
  upload?: Buffer;
  /** The header line of a Bulk 2.0 upload. */
  header?: string[];
};

export const isQuery = ({ operation }: Pick<Job, 'operation'>): boolean => operation.startsWith('query');

export function stateOf({ state, batches, errorMessage }: Job): string {
  if (state !== 'UploadComplete') return state;
  if (batches.every((batch) => batch.state === 'Queued' && batch.retries === 0)) return state;
  if (batches.some((batch) => batch.state === 'Queued' || batch.state === 'InProgress')) return 'InProgress';
  return errorMessage || batches.some((batch) => batch.state === 'Failed') ? 'Failed' : 'JobComplete';
}

export const lastModified = (job: Job): number =>
  job.batches.reduce((latest, batch) => Math.max(latest, batch.modifiedDate), job.modifiedDate);

export const sumOf = (batches: Batch[], figure: (batch: Batch) => number): number =>
  batches.reduce((sum, batch) => sum + figure(batch), 0);
