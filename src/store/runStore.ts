import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { atOneMoment, type Database, inTransaction, type Layout, openDatabase } from './database.js';
import { DriverLock } from './driverLock.js';
import { DamagedContent, messages } from './faults.js';
import { removeFolder } from './folders.js';
import { Journal, JOURNAL_TABLES, rowsOfLine } from './journal.js';
import { OldValueFile, type OldValues } from './oldValueFile.js';
import { OutcomeStore, OUTCOME_TABLES, readTally, type Tally } from './outcomeStore.js';
import { RowFile } from './rowFile.js';
import { fromFormat1, type RunRecord, type StepLoad, type StoredRows } from './runRecord.js';
import type { StateFolder } from './stateFolder.js';
import { parseStored } from './storedJson.js';

const TABLES = `CREATE TABLE run (name TEXT PRIMARY KEY, json TEXT NOT NULL); ${JOURNAL_TABLES}; ${OUTCOME_TABLES}`;

function readRecord(database: Database): RunRecord {
  const stored = database.prepare("SELECT json FROM run WHERE name = 'record'").get();
  if (!stored) throw new DamagedContent(messages.getMessage('info.noRecord'));
  return parseStored<RunRecord>(stored.json);
}

const LAYOUT: Layout = {
  create: (database) => database.exec(TABLES),
  upgradeFrom: {
    1(database) {
      const record = fromFormat1(readRecord(database));
      database.prepare("UPDATE run SET json = ? WHERE name = 'record'").run(JSON.stringify(record));
      // Format 2 tallies more kinds of outcome.
      record.steps.forEach(({ rows }, step) => new OutcomeStore(database, step, rows?.count ?? 0).recount());
    },
  },
};

export const RUN_DATABASE = 'run.db';

/** One run's folder. Anyone may read it; only the holder of its lock changes it, but for asking to cancel. */
export class RunStore {
  public readonly journal: Journal;
  private lock?: DriverLock;
  private readonly outcomeStores = new Map<number, OutcomeStore>();
  private readonly rowFiles = new Map<string, RowFile>();

  private constructor(
    public readonly state: StateFolder,
    public readonly id: string,
    public readonly folder: string,
    private readonly database: Database,
    public record: RunRecord,
  ) {
    this.journal = new Journal(database);
  }

  /** The new run is locked for this process. If it cannot be made, or `register` fails, nothing is left of it. */
  public static create(
    state: StateFolder,
    id: string,
    folder: string,
    record: RunRecord,
    register?: () => void,
  ): RunStore {
    let store: RunStore | undefined;
    try {
      store = new RunStore(state, id, folder, openDatabase(join(folder, RUN_DATABASE), LAYOUT), record);
      store.lock = DriverLock.acquire(folder);
      store.save();
      register?.();
      return store;
    } catch (error) {
      store?.close();
      removeFolder(folder);
      throw error;
    }
  }

  public static open(state: StateFolder, id: string, folder: string): RunStore {
    const database = openDatabase(join(folder, RUN_DATABASE), LAYOUT);
    try {
      return new RunStore(state, id, folder, database, readRecord(database));
    } catch (error) {
      database.close();
      throw error;
    }
  }

  public get loads(): StepLoad[] {
    const { plan, org, steps } = this.record;
    return plan.steps.map(({ object, operation }, step) => ({
      runId: this.id,
      step,
      orgId: org.id,
      object,
      operation,
      fingerprint: steps[step].rows?.fingerprint ?? '',
    }));
  }

  /** It has passed its checks. Of a cancelled run, only a batch shows that. */
  public get wasAdmitted(): boolean {
    const { phase, steps } = this.record;
    return phase === 'cancelled' ? steps.some((_, step) => this.journal.totals(step).batches > 0) : phase !== 'reading';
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

  /** In the order in which they were read. */
  public get oldValues(): OldValues[] {
    return (this.read('oldValues') as OldValues[] | undefined) ?? [];
  }

  /** Kept as old values are, but a field's cell is the Id that the round found for that lookup. */
  public get parentIds(): OldValues[] {
    return (this.read('parentIds') as OldValues[] | undefined) ?? [];
  }

  public keepOldValues(step: number, fields: string[]): OldValueFile {
    return this.keepOfRound('oldValues', 'old', step, fields);
  }

  public keepParentIds(step: number, fields: string[]): OldValueFile {
    return this.keepOfRound('parentIds', 'ids', step, fields);
  }

  public tryLock(): boolean {
    this.lock ??= DriverLock.acquire(this.folder);
    if (!this.lock) return false;
    // The last driver may have moved on since this process first looked.
    this.reread();
    // Current values that a killed driver was reading.
    for (const name of readdirSync(this.folder)) if (name.endsWith('.now')) rmSync(this.pathOf(name), { force: true });
    return true;
  }

  public reread(): RunRecord {
    return (this.record = readRecord(this.database));
  }

  /** Something that the user should know, which stays with the run. */
  public note(text: string): void {
    if (!this.record.notes.includes(text)) this.record.notes.push(text);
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
      this.reread();
      return look();
    });
  }

  /** The same, from now until the store is closed. */
  public freeze(): void {
    this.database.exec('BEGIN');
    this.reread();
  }

  public pathOf(fileName: string): string {
    return join(this.folder, fileName);
  }

  public rowFile({ fileName, count }: Pick<StoredRows, 'fileName' | 'count'>): RowFile {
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

  /** Frees their memory. They are read again if they are asked for. */
  public unloadOutcomes(): void {
    this.outcomeStores.clear();
  }

  public tally(step: number): Tally {
    return readTally(this.database, step);
  }

  /** Rows of a step that the org has, or may have. */
  public rowsInOrg(step: number): number {
    const { unknown, withRecord } = this.tally(step);
    return withRecord + unknown + this.journal.totals(step).rowsInFlight;
  }

  /** Marks the rows in batches whose results have not been fetched. */
  public rowsInFlight(step: number): Uint8Array {
    const marks = new Uint8Array(this.record.steps[step].rows?.count ?? 0);
    for (const { step: own, manifest } of this.journal.unsettled()) {
      if (own !== step || manifest.isLinking) continue;
      for (const first of manifest.rows) for (const row of rowsOfLine(manifest, first)) marks[row] = 1;
    }
    return marks;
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

  private keepOfRound(
    list: 'oldValues' | 'parentIds',
    extension: string,
    step: number,
    fields: string[],
  ): OldValueFile {
    const fileName = `step-${step}-${this[list].filter((each) => each.step === step).length}.${extension}`;
    return new OldValueFile(this.pathOf(fileName), fields.length, (count) => {
      const kept: OldValues = { step, fileName, count, fields, afterCommit: this.outcomes(step).lastCommit };
      this.write(list, [...this[list], kept]);
    });
  }

  private read(name: string): unknown {
    const stored = this.database.prepare('SELECT json FROM run WHERE name = ?').get(name);
    return stored && parseStored(stored.json);
  }

  private write(name: string, value: unknown): void {
    this.database.prepare('REPLACE INTO run VALUES (?, ?)').run(name, JSON.stringify(value));
  }
}
