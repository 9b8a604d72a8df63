import type { Api, Operation } from '../model/plan.js';
import type { Allocate } from '../model/reusedBuffer.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { InFlightBatch, Progress } from '../schedule/inFlightBatch.js';
import type { Attempt, Journal, Manifest } from '../store/journal.js';

/** Gets batches into the org, each at most once, and learns what became of their lines. */
export type Transport = {
  /** Gives the way to send the batches of one pass of a step. */
  open(spec: LoadSpec): Send;
  /** Takes over attempts that an earlier process left. One that the org surely lacks leaves the journal instead. */
  recover(attempts: Attempt[]): Promise<Delivery[]>;
  /** Some batch will end only in a `poll`. */
  readonly needsPolling: boolean;
  /** Looks at the org once. The scheduler says when, and hears the answer. */
  poll(): Promise<Array<[InFlightBatch, Progress]>>;
  /** Stops the batches that have not started. */
  cancel(): Promise<void>;
  /** Makes every wait for a batch fail with `reason`. The batches stay in the journal. */
  abandon(reason: Error): void;
  /** Nothing more will be sent. */
  close(): Promise<void>;
};

/** What a transport gets from the run. */
export type TransportHost = ConnectedOrg & {
  journal: Journal;
  /** With a `reason`, nothing more is to be sent. */
  stop: { readonly reason?: Error; drain(reason: Error): void };
  note(text: string): void;
  /** What any run knows of some new records, which are given with their times on this computer's clock. */
  makersOf(load: { step: number; object: string }, createdAt: Map<string, number>): Map<string, Maker>;
};

/** A row that is known to be saved has made a record, or an unknown row of another step or run may have. */
export type Maker = 'savedRow' | 'perhapsUnknownRow';

export type LoadSpec = {
  step: { index: number; name: string };
  /** Without one, whichever Bulk API the org takes. */
  api?: Api;
  object: string;
  operation: Operation;
  externalId?: string;
  assignmentRuleId?: string;
  serial: boolean;
  /** Its bodies are zips with files beside the rows. */
  hasFiles: boolean;
  /** Saves what a duplicate rule only alerts on. Only REST can. */
  allowsDuplicates?: boolean;
  /** The run may write to the records of the next batches again. */
  isWrittenAgain?(): boolean;
  /** Hears that the org will not take the rows by this API. True if they will go by another, so the run need not stop. */
  handOver?(reason: string): boolean;
};

/** Makes a batch of any of a round's rows: its CSV, and what the journal keeps of it. */
export type BatchMaker = {
  bodyOf(rows: Uint32Array, allocate?: Allocate): Buffer;
  manifestOf(rows: Uint32Array): Manifest;
  /** Defined for a batch that is one file, to be sent as a request of its own. */
  uploadOf?(rows: Uint32Array): Upload | undefined;
};

export type Upload = { fields: Record<string, unknown>; file: { field: string; path: string; bytes: number } };

/** The attempt is in the journal before the org can have it. `unsent` are the rows that the org surely does not have. */
export type Send = (
  maker: BatchMaker,
  rows: Uint32Array,
) => Promise<{ delivery?: Delivery; unsent: ArrayLike<number> }>;

/** A batch that the org has, or may have had. An earlier process's has no `flight`. */
export type Delivery = { attempt: Attempt; untilEnded(flight?: InFlightBatch): Promise<EndedBatch> };

export type BatchCounts = {
  /** Failed rows included. */
  rowsProcessed: number;
  rowsFailed: number;
  processingMs: number;
  apexMs: number;
  /** When it ended by the org's own clock, if the org says. */
  orgTime?: number;
};

export type EndedBatch = BatchCounts & {
  /** Known before the results are read. */
  isAllSaved: boolean;
  /** The org gave it up without reaching a row, and may do so every time. */
  hasStalled: boolean;
  /** A smaller one may get through. */
  hasTimedOut: boolean;
  /** Why the org gave it up, for the user. */
  message: string;
  /** `keyColumn` tells the lines apart. */
  results(keyColumn?: string): Promise<BatchResults>;
};

export type LineResult =
  | { state: 'saved'; id: string; created: boolean }
  /** With `mayBeAnothers`, the org refused the whole batch, perhaps for one line. */
  | { state: 'failed'; error: string; mayBeAnothers?: boolean }
  /** Surely not saved. */
  | { state: 'unsent' }
  | { state: 'unknown' };

/** One result for each line. An array will do. Those of a large batch are made as they are asked for. */
export type LineResults = { readonly length: number; at(line: number): LineResult | undefined };

export type BatchResults = {
  lines: LineResults;
  /** The error of the unknown lines' rows. */
  unknownError: string;
  /** The org may yet say what became of the unknown lines, so the attempt is kept for `recover`. */
  isProvisional: boolean;
  /** Unknown lines are worth sending again, where that cannot make a second record. */
  mayRepeat: boolean;
};
