import { randomBytes } from 'node:crypto';
import { type Database, inTransaction, type Layout, openDatabase, removeDatabase } from './database.js';
import { isDamage } from './faults.js';
import type { LoadTarget, StepLoad } from './runRecord.js';
import { parseStored } from './storedJson.js';

const TABLES = `
  CREATE TABLE run (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE NOT NULL, isCleaned INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE load (
    runId TEXT NOT NULL, step INTEGER NOT NULL, orgId TEXT NOT NULL, object TEXT NOT NULL,
    operation TEXT NOT NULL, fingerprint TEXT NOT NULL, rowsInOrg INTEGER);
  CREATE TABLE speed (orgId TEXT, object TEXT, operation TEXT, json TEXT NOT NULL, UNIQUE (orgId, object, operation))`;

/** Made on first use, since an index of format 1 has none. */
const UNDONE = 'CREATE TABLE IF NOT EXISTS undone (runId TEXT PRIMARY KEY)';

/** It outlives the run's folder, as the evidence against loading the same file twice. */
export type Load = StepLoad & {
  /** Rows that were or may have been saved. Null while the run's own folder can tell. */
  rowsInOrg: number | null;
};

/** What a run showed of an org's speed on one object. */
export type MeasuredSpeed = {
  runId: string;
  /** Missing when the run never kept all workers busy. */
  workers?: number;
  pickUpMs: number;
  /** While about `parallelism` batches ran. */
  msPerRow: number;
  parallelism: number;
};

/** All runs that share a state folder. */
export class RunIndex {
  private database: Database;

  /** An index that is missing or damaged is made again from `knownRuns`, which come oldest first. */
  public constructor(path: string, knownRuns: () => Array<{ id: string; loads: StepLoad[] }>) {
    const create = (database: Database): void => {
      (this.database = database).exec(TABLES);
      for (const { id, loads } of knownRuns()) {
        this.add(id);
        this.addLoads(loads);
      }
    };
    this.database = openIfSound(path, { create }) ?? openDatabase(path, { create });
  }

  public static newRunId(): string {
    const time = new Date()
      .toISOString()
      .replace(/[-:]|\..*/g, '')
      .replace('T', '-');
    return `${time}-${randomBytes(2).toString('hex')}`;
  }

  public add(runId: string): void {
    this.database.prepare('INSERT OR IGNORE INTO run (id) VALUES (?)').run(runId);
  }

  /** Forgets a run that sent nothing. */
  public forget(runId: string): void {
    this.atomically(() => {
      this.database.prepare('DELETE FROM run WHERE id = ?').run(runId);
      this.database.prepare('DELETE FROM load WHERE runId = ?').run(runId);
    });
  }

  /** Runs that have not been cleaned, newest first. */
  public runIds(): string[] {
    return this.database
      .prepare('SELECT id FROM run WHERE NOT isCleaned ORDER BY seq DESC')
      .all()
      .map(({ id }) => id as string);
  }

  public markCleaned(runId: string, rowsInOrg: number[]): void {
    this.atomically(() => {
      this.database.prepare('UPDATE run SET isCleaned = 1 WHERE id = ?').run(runId);
      const update = this.database.prepare('UPDATE load SET rowsInOrg = ? WHERE runId = ? AND step = ?');
      rowsInOrg.forEach((rows, step) => update.run(rows, runId, step));
    });
  }

  public markUndone(runId: string): void {
    this.database.exec(UNDONE);
    this.database.prepare('INSERT OR IGNORE INTO undone VALUES (?)').run(runId);
  }

  /** An undo of the run has begun. That is still known when both are cleaned. */
  public isUndone(runId: string): boolean {
    this.database.exec(UNDONE);
    return this.database.prepare('SELECT 1 FROM undone WHERE runId = ?').get(runId) !== undefined;
  }

  public addLoads(loads: StepLoad[]): void {
    const insert = 'INSERT INTO load (runId, step, orgId, object, operation, fingerprint) VALUES (?, ?, ?, ?, ?, ?)';
    for (const { runId, step, orgId, object, operation, fingerprint } of loads)
      this.database.prepare(insert).run(runId, step, orgId, object, operation, fingerprint);
  }

  public hasLoads(runId: string): boolean {
    return this.database.prepare('SELECT 1 FROM load WHERE runId = ?').get(runId) !== undefined;
  }

  /** Oldest first. With `laterThan`, only those of runs that began after that one. */
  public loadsOf(orgId: string, object: string, laterThan = ''): Load[] {
    const select = `SELECT load.* FROM load JOIN run ON run.id = runId WHERE orgId = ? AND object = ? COLLATE NOCASE
      AND run.seq > coalesce((SELECT seq FROM run WHERE id = ?), 0) ORDER BY run.seq`;
    return this.database.prepare(select).all(orgId, object, laterThan) as unknown as Load[];
  }

  public saveSpeed({ orgId, object, operation }: LoadTarget, speed: MeasuredSpeed): void {
    this.database
      .prepare('REPLACE INTO speed VALUES (?, ?, ?, ?)')
      .run(orgId, object, operation, JSON.stringify(speed));
  }

  /** Newest first. */
  public speedsOf(orgId: string): Array<LoadTarget & MeasuredSpeed> {
    const speeds = this.database.prepare('SELECT * FROM speed WHERE orgId = ? ORDER BY rowid DESC').all(orgId);
    return speeds.map(({ json, ...target }) => ({
      ...(target as LoadTarget),
      ...parseStored<MeasuredSpeed>(json),
    }));
  }

  /** No other process changes the index meanwhile. */
  public atomically<T>(change: () => T): T {
    return inTransaction(this.database, change);
  }

  public close(): void {
    this.database.close();
  }
}

/** Undefined for a damaged database, which is deleted. */
function openIfSound(path: string, layout: Layout): Database | undefined {
  let database: Database | undefined;
  try {
    database = openDatabase(path, layout);
    if (database.prepare('PRAGMA quick_check(1)').get()?.quick_check === 'ok') return database;
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  database?.close();
  removeDatabase(path);
  return undefined;
}
