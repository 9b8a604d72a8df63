import type { Api } from '../model/plan.js';
import { type Database, fromBlob, inTransaction, toBlob } from './database.js';
import { parseStored } from './storedJson.js';

export const JOURNAL_TABLES = `
  CREATE TABLE job (id TEXT PRIMARY KEY, step INTEGER NOT NULL, api TEXT NOT NULL, isOpen INTEGER NOT NULL);
  CREATE TABLE attempt (
    id INTEGER PRIMARY KEY, step INTEGER NOT NULL, jobId TEXT NOT NULL, batchId TEXT, unsavedRows INTEGER NOT NULL,
    sentAt REAL NOT NULL, endedAt REAL, rows INTEGER NOT NULL, failed INTEGER, lockFailures INTEGER, processingMs REAL, apexMs REAL);
  CREATE TABLE request (attempt INTEGER PRIMARY KEY, rows BLOB NOT NULL, notes TEXT NOT NULL, evidence BLOB NOT NULL)`;

/** Which input rows the lines of a batch stand for. */
export type Manifest = {
  /** The row number of each line. */
  rows: Uint32Array;
  /** The input rows of each line that stands for others than its own number, as with several rows for one record. */
  merged: Record<number, number[] | undefined>;
  /** The lines that went without their lookups to rows of the same load. */
  unlinked: number[];
  /** The batch only fills in such lookups. */
  isLinking: boolean;
};

export const rowsOfLine = ({ merged }: Manifest, firstRow: number): number[] => merged[firstRow] ?? [firstRow];

/** Only undeleting goes by SOAP, and only single files by upload, so no step can choose those. */
export type JobApi = Api | 'soap' | 'upload';

export type Job = { id: string; step: number; api: JobApi; isOpen: boolean };

/** One sending of one batch. Without a `batchId`, the org may or may not have it. */
export type Attempt = {
  id: number;
  step: number;
  api: JobApi;
  jobId: string;
  batchId?: string;
  manifest: Manifest;
  /** It has ended, but the org may yet say more. `lines` are unknown through this attempt alone. */
  hold?: { since: number; lines: number[] };
};

export type AttemptFigures = {
  endedAt: number;
  failed: number;
  lockFailures: number;
  processingMs: number;
  apexMs: number;
  /** When it ended by the org's own clock, if the org says. */
  orgTime?: number;
};

/** Input rows that a batch may have saved, none of them after `orgTime`. */
export type SaveTime = { rows: Uint32Array; orgTime: number };

/** Made on first use, since a run of format 1 has none. */
const SAVE_TIMES =
  'CREATE TABLE IF NOT EXISTS saveTime (step INTEGER NOT NULL, rows BLOB NOT NULL, orgTime REAL NOT NULL)';

export type BatchRecord = AttemptFigures & { step: number; rows: number; sentAt: number };

export type JournalTotals = Record<
  'batches' | 'batchesInFlight' | 'rowsInFlight' | 'lockFailures' | 'processingMs' | 'apexMs',
  number
>;

/** For a batch whose end nobody has seen. */
const UNSEEN_BATCH_MS = 3_600_000;

/** Every job and batch of a run. An attempt is on disk before it is sent. */
export class Journal {
  public constructor(private readonly database: Database) {}

  public addJob({ id, step, api, isOpen }: Job): void {
    this.database.prepare('REPLACE INTO job VALUES (?, ?, ?, ?)').run(id, step, api, Number(isOpen));
  }

  public markClosed(jobId: string): void {
    this.database.prepare('UPDATE job SET isOpen = 0 WHERE id = ?').run(jobId);
  }

  public jobs(): Job[] {
    return (this.database.prepare('SELECT * FROM job').all() as unknown as Job[]).map((job) => ({
      ...job,
      isOpen: Boolean(job.isOpen),
    }));
  }

  public begin(job: Job, manifest: Manifest, evidence: Uint8Array): Attempt {
    const { rows, ...notes } = manifest;
    const unsavedRows = manifest.isLinking
      ? 0
      : rows.reduce((sum, row) => sum + (manifest.merged[row]?.length ?? 1), 0);
    return inTransaction(this.database, () => {
      const { lastInsertRowid: id } = this.database
        .prepare('INSERT INTO attempt (step, jobId, unsavedRows, sentAt, rows) VALUES (?, ?, ?, ?, ?)')
        .run(job.step, job.id, unsavedRows, Date.now(), rows.length);
      this.database
        .prepare('INSERT INTO request VALUES (?, ?, ?, ?)')
        .run(id, toBlob(rows), JSON.stringify(notes), evidence);
      return { id: Number(id), step: job.step, api: job.api, jobId: job.id, manifest };
    });
  }

  public accept(attempt: Attempt, batchId: string): void {
    this.database.prepare('UPDATE attempt SET batchId = ? WHERE id = ?').run(batchId, attempt.id);
    attempt.batchId = batchId;
  }

  /** The org does not have the batch and can no longer get it. */
  public forget(attempt: Attempt): void {
    inTransaction(this.database, () => {
      this.database.prepare('DELETE FROM attempt WHERE id = ?').run(attempt.id);
      this.release(attempt);
    });
  }

  /** To be called in the transaction that stores the rows' outcomes. With `heldLines`, the attempt is held. */
  public end(
    attempt: Attempt,
    { endedAt, failed, lockFailures, processingMs, apexMs, orgTime }: AttemptFigures,
    heldLines?: number[],
  ): void {
    this.database
      .prepare(
        'UPDATE attempt SET endedAt = ?, failed = ?, lockFailures = ?, processingMs = ?, apexMs = ? WHERE id = ?',
      )
      .run(attempt.hold?.since ?? endedAt, failed, lockFailures, processingMs, apexMs, attempt.id);
    if (orgTime) this.keepSaveTime(attempt, orgTime);
    if (heldLines) this.annotate(attempt, { heldLines });
    else this.release(attempt);
  }

  public *saveTimes(step: number): Generator<SaveTime> {
    this.database.exec(SAVE_TIMES);
    for (const { rows, orgTime } of this.database.prepare('SELECT * FROM saveTime WHERE step = ?').iterate(step))
      yield { rows: fromBlob(rows as Uint8Array), orgTime: orgTime as number };
  }

  /** Drops what was kept for learning the attempt's outcomes. */
  public release(attempt: Attempt): void {
    this.database.prepare('DELETE FROM request WHERE attempt = ?').run(attempt.id);
  }

  /** Keeps a word of the transport's own with an attempt that is not settled. */
  public mark(attempt: Attempt, mark: string | undefined): void {
    this.annotate(attempt, { mark: mark ?? null });
  }

  public markOf(attempt: Attempt): string | undefined {
    const select = "SELECT notes ->> 'mark' mark FROM request WHERE attempt = ?";
    return (this.database.prepare(select).get(attempt.id)?.mark as string | null) ?? undefined;
  }

  public evidenceOf(attempt: Attempt): Buffer {
    const { evidence } = this.database.prepare('SELECT evidence FROM request WHERE attempt = ?').get(attempt.id) as {
      evidence: Uint8Array;
    };
    return Buffer.from(evidence.buffer, evidence.byteOffset, evidence.length);
  }

  /** Attempts whose outcomes are not stored yet. */
  public unsettled(): Attempt[] {
    return this.withRequest(false);
  }

  /** Attempts whose unknown rows the org may yet account for. */
  public held(): Attempt[] {
    return this.withRequest(true);
  }

  /** The org may have something to say about some row. */
  public get hasOpenAttempts(): boolean {
    return this.database.prepare('SELECT 1 FROM request LIMIT 1').get() !== undefined;
  }

  public hasBatch(batchId: string): boolean {
    return this.database.prepare('SELECT 1 FROM attempt WHERE batchId = ?').get(batchId) !== undefined;
  }

  public batchIdsOf(jobId: string): Set<string> {
    const batches = this.database
      .prepare('SELECT batchId FROM attempt WHERE jobId = ? AND batchId NOT NULL')
      .all(jobId);
    return new Set(batches.map(({ batchId }) => batchId as string));
  }

  /** The batches of a step that the org has had. */
  public batchesOf(step: number): Array<{ api: JobApi; jobId: string; batchId: string }> {
    const select =
      'SELECT api, jobId, batchId FROM attempt JOIN job ON job.id = jobId WHERE job.step = ? AND batchId NOT NULL';
    return this.database.prepare(select).all(step) as ReturnType<Journal['batchesOf']>;
  }

  public totals(step: number): JournalTotals {
    const select = `SELECT count(*) batches, total(endedAt IS NULL) batchesInFlight, total(unsavedRows * (endedAt IS NULL)) rowsInFlight,
      total(lockFailures) lockFailures, total(processingMs) processingMs, total(apexMs) apexMs FROM attempt WHERE step = ?`;
    return { ...(this.database.prepare(select).get(step) as JournalTotals) };
  }

  /** The time in which at least one batch that has ended was in the org. */
  public busyMs(): number {
    const select = `SELECT total(max(endedAt - max(sentAt, coalesce(before, 0)), 0)) ms FROM (
      SELECT sentAt, endedAt, max(endedAt) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) before
      FROM attempt WHERE endedAt NOT NULL)`;
    return this.database.prepare(select).get()?.ms as number;
  }

  /** One of the run's batches was in the org at some time between these. */
  public hadBatchBetween(from: number, to: number): boolean {
    const select = 'SELECT 1 FROM attempt WHERE sentAt < ? AND coalesce(endedAt, sentAt + ?) > ? LIMIT 1';
    return this.database.prepare(select).get(to, UNSEEN_BATCH_MS, from) !== undefined;
  }

  /** The batches that have ended, in the order in which they were sent. */
  public timeline(): BatchRecord[] {
    const select = `SELECT step, rows, sentAt, endedAt, failed, lockFailures, processingMs, apexMs
      FROM attempt WHERE endedAt NOT NULL ORDER BY id`;
    return this.database.prepare(select).all() as unknown as BatchRecord[];
  }

  private keepSaveTime({ step, manifest }: Attempt, orgTime: number): void {
    const rows = [...manifest.rows].concat(Object.values(manifest.merged).flat() as number[]);
    this.database.exec(SAVE_TIMES);
    this.database.prepare('INSERT INTO saveTime VALUES (?, ?, ?)').run(step, toBlob(rows), orgTime);
  }

  private withRequest(hasEnded: boolean): Attempt[] {
    type Stored = Pick<Attempt, 'id' | 'step' | 'api' | 'jobId'> & {
      batchId: string | null;
      endedAt: number;
      rows: Uint8Array;
      notes: string;
    };
    const select = `SELECT attempt.id, attempt.step, api, jobId, batchId, endedAt, request.rows, notes
      FROM request JOIN attempt ON attempt.id = request.attempt JOIN job ON job.id = jobId
      WHERE (endedAt NOT NULL) = ? ORDER BY attempt.id`;
    const stored = this.database.prepare(select).all(Number(hasEnded)) as unknown as Stored[];
    return stored.map(({ rows, notes, batchId, endedAt, ...attempt }) => {
      const { heldLines, ...manifest } = parseStored<Manifest & { heldLines?: number[] }>(notes);
      const hold = heldLines && { since: endedAt, lines: heldLines };
      return { ...attempt, batchId: batchId ?? undefined, manifest: { ...manifest, rows: fromBlob(rows) }, hold };
    });
  }

  private annotate({ id }: Attempt, notes: object): void {
    const update = 'UPDATE request SET notes = json_patch(notes, ?) WHERE attempt = ?';
    this.database.prepare(update).run(JSON.stringify(notes), id);
  }
}
