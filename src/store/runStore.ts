import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { atOneMoment, type Database, inTransaction, openDatabase } from './database.js';
import { DriverLock } from './driverLock.js';
import { removeFolder, runFolder, scratchFolder, stateFolder } from './folders.js';
import { Journal, JOURNAL_TABLES } from './journal.js';
import { OutcomeStore, OUTCOME_TABLES, readTally, type Tally } from './outcomeStore.js';
import { RowFile } from './rowFile.js';
import type { RunRecord, StoredRows } from './runRecord.js';

const TABLES = `CREATE TABLE run (name TEXT PRIMARY KEY, json TEXT NOT NULL); ${JOURNAL_TABLES}; ${OUTCOME_TABLES}`;
const databasePath = (folder: string): string => join(folder, 'run.db');

/** One run's folder. Anyone may read it; only the holder of its lock changes it, but for asking to cancel. */
export class RunStore {
  public readonly journal: Journal;
  public record: RunRecord;

  private lock?: DriverLock;
  private readonly outcomeStores = new Map<number, OutcomeStore>();
  private readonly rowFiles = new Map<string, RowFile>();

  private constructor(
    public readonly id: string,
    public readonly folder: string,
    private readonly database: Database,
  ) {
    this.journal = new Journal(database);
    this.record = this.read('record') as RunRecord;
  }

  /** The new run is locked for this process. */
  public static create(id: string, record: RunRecord, folder = stateFolder('runs', id)): RunStore {
    const store = new RunStore(id, folder, openDatabase(databasePath(folder), TABLES));
    store.tryLock();
    store.record = record;
    store.save();
    return store;
  }

  /** A store outside the state folder, for looking at a load without making it. */
  public static scratch(record: RunRecord): RunStore {
    return RunStore.create('preview', record, scratchFolder());
  }

  public static open(id: string): RunStore | undefined {
    const folder = runFolder(id);
    return existsSync(databasePath(folder))
      ? new RunStore(id, folder, openDatabase(databasePath(folder), TABLES))
      : undefined;
  }

  public get isDriven(): boolean {
    return this.lock !== undefined || DriverLock.isHeld(this.folder);
  }

  public get isFinished(): boolean {
    return this.record.phase === 'finished' || this.record.phase === 'cancelled';
  }

  public get isCancelRequested(): boolean {
    return this.read('cancel') === true;
  }

  public set isCancelRequested(isRequested: boolean) {
    this.write('cancel', isRequested);
  }

  public tryLock(): boolean {
    this.lock ??= DriverLock.acquire(this.folder);
    // The last driver may have moved on since this process first looked.
    if (this.lock) this.record = this.read('record') as RunRecord;
    return this.lock !== undefined;
  }

  /** Stores `record`, and whatever `alongside` writes, in one transaction. */
  public save(alongside?: () => void): void {
    inTransaction(this.database, () => {
      alongside?.();
      this.write('record', this.record);
    });
  }

  /** Lets `look` see the run as it is at one moment, though another process is driving it. */
  public async atOneMoment<T>(look: () => T | Promise<T>): Promise<T> {
    return atOneMoment(this.database, async () => {
      this.record = this.read('record') as RunRecord;
      return look();
    });
  }

  public pathOf(fileName: string): string {
    return join(this.folder, fileName);
  }

  public rowFile({ fileName, count }: StoredRows): RowFile {
    if (!this.rowFiles.has(fileName)) this.rowFiles.set(fileName, new RowFile(this.pathOf(fileName), count));
    return this.rowFiles.get(fileName) as RowFile;
  }

  /** Deletes the row files that corrected ones have replaced. */
  public removeStaleRowFiles(): void {
    const inUse = this.record.steps.map(({ rows }) => rows?.fileName);
    for (const name of readdirSync(this.folder).filter((each) => each.endsWith('.rows') && !inUse.includes(each))) {
      this.rowFiles.get(name)?.close();
      rmSync(this.pathOf(name));
    }
  }

  public outcomes(step: number): OutcomeStore {
    if (!this.outcomeStores.has(step))
      this.outcomeStores.set(step, new OutcomeStore(this.database, step, this.record.steps[step].rows?.count ?? 0));
    return this.outcomeStores.get(step) as OutcomeStore;
  }

  public tally(step: number): Tally {
    return readTally(this.database, step);
  }

  public close(): void {
    for (const rowFile of this.rowFiles.values()) rowFile.close();
    if (this.database.isOpen) this.database.close();
    this.lock?.release();
  }

  public remove(): void {
    this.close();
    removeFolder(this.folder);
  }

  private read(name: string): unknown {
    const stored = this.database.prepare('SELECT json FROM run WHERE name = ?').get(name);
    return stored && JSON.parse(stored.json as string);
  }

  private write(name: string, value: unknown): void {
    this.database.prepare('REPLACE INTO run VALUES (?, ?)').run(name, JSON.stringify(value));
  }
}
