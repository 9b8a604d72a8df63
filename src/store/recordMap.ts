import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BatchedStatement } from './batchedStatement.js';
import { atOneMoment, connectTo, type Database, inTransaction, openDatabase, selectValue } from './database.js';
import { pagedJson, type Values } from './paging.js';
import type { StateFolder } from './stateFolder.js';

const TABLES = `
  CREATE TABLE record (source TEXT PRIMARY KEY, target TEXT UNIQUE NOT NULL) WITHOUT ROWID;
  CREATE TABLE root (seq INTEGER PRIMARY KEY, selection TEXT NOT NULL, id TEXT NOT NULL, UNIQUE (selection, id));
  CREATE TABLE run (seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, isAbsorbed INTEGER NOT NULL, isDoubtful INTEGER NOT NULL)`;

const SETTINGS = 'CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT NOT NULL)';

const CACHE_KB = 16_384;

const MAPS = 'maps';
const fileNameOf = (sourceOrgId: string, targetOrgId: string): string => `${sourceOrgId}-${targetOrgId}.db`;

export type MappedRun = {
  id: string;
  /** The map holds every record that the run is known to have saved. */
  isAbsorbed: boolean;
  /** The run may have made records whose Ids were never learned. */
  isDoubtful: boolean;
};

/** What migrations from one org to another have to remember. It outlives their runs. */
export class RecordMap {
  private readonly database: Database;

  public constructor(state: StateFolder, sourceOrgId: string, targetOrgId: string) {
    this.database = openDatabase(join(state.folder(MAPS), fileNameOf(sourceOrgId, targetOrgId)), {
      create: (database) => database.exec(`${TABLES}; ${SETTINGS}`),
      upgradeFrom: { 1: (database) => database.exec(SETTINGS) },
    });
    // A filter's text must not linger once it is replaced.
    this.database.exec('PRAGMA secure_delete = ON');
    this.database.exec(`PRAGMA cache_size = -${CACHE_KB}`);
  }

  /** Opens a copy in another state folder. The original is not changed, nor made if there is none. */
  public static copy(from: StateFolder, to: StateFolder, sourceOrgId: string, targetOrgId: string): RecordMap {
    const name = fileNameOf(sourceOrgId, targetOrgId);
    const path = join(from.path, MAPS, name);
    if (existsSync(path)) {
      const database = connectTo(path, 10_000);
      try {
        database.prepare('VACUUM INTO ?').run(join(to.folder(MAPS), name));
      } finally {
        database.close();
      }
    }
    return new RecordMap(to, sourceOrgId, targetOrgId);
  }

  public sourceOf(target: string): string | undefined {
    return selectValue(this.database, 'SELECT source FROM record WHERE target = ?', target);
  }

  /** The target Ids that start with an object's key prefix. */
  public targets(keyPrefix: string): Values {
    const from = 'FROM record WHERE target < ? AND target > ?';
    const end = `${keyPrefix}~`;
    const page = `SELECT target AS place, json_quote(target) AS json ${from} ORDER BY target LIMIT ?`;
    return {
      count: this.database.prepare(`SELECT count(*) n ${from}`).get(end, keyPrefix)?.n as number,
      values: () => pagedJson<string>(this.database, page, [end], keyPrefix),
    };
  }

  /** The roots that earlier migrations chose with this object and filter, in the order of their choosing. */
  public roots(selection: string): Iterable<string> {
    const page =
      'SELECT seq AS place, json_quote(id) AS json FROM root WHERE +selection = ? AND seq > ? ORDER BY seq LIMIT ?';
    return pagedJson<string>(this.database, page, [selection]);
  }

  public addRoots(selection: string, ids: Iterable<string>): void {
    const insert = this.database.prepare('INSERT OR IGNORE INTO root (selection, id) VALUES (?, ?)');
    this.atomically(() => {
      for (const id of ids) insert.run(selection, id);
    });
  }

  public renameRoots(selection: string, name: string): void {
    this.database.prepare('UPDATE OR REPLACE root SET selection = ? WHERE selection = ?').run(name, selection);
  }

  public setting(name: string): string | undefined {
    return this.database.prepare('SELECT value FROM setting WHERE name = ?').get(name)?.value as string | undefined;
  }

  public saveSetting(name: string, value: string): void {
    this.database.prepare('REPLACE INTO setting VALUES (?, ?)').run(name, value);
  }

  /** Oldest first. */
  public runs(): MappedRun[] {
    return this.database
      .prepare('SELECT * FROM run ORDER BY seq')
      .all()
      .map((run) => ({ id: run.id as string, isAbsorbed: run.isAbsorbed === 1, isDoubtful: run.isDoubtful === 1 }));
  }

  /**
   * Stores a run's standing, together with the pairs of a source and a target Id that it has shown. Once a later run has
   * started it `isOutdated`, and its pairs only fill gaps.
   */
  public saveRun(
    { id, isAbsorbed, isDoubtful }: MappedRun,
    pairs: Iterable<[string, string]> = [],
    isOutdated = false,
  ): void {
    const add = new BatchedStatement(
      this.database,
      `INSERT OR ${isOutdated ? 'IGNORE' : 'REPLACE'} INTO record VALUES ?`,
    );
    const upsert = `INSERT INTO run (id, isAbsorbed, isDoubtful) VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET isAbsorbed = excluded.isAbsorbed, isDoubtful = excluded.isDoubtful`;
    this.atomically(() => {
      for (const [source, target] of pairs) add.add(source, target);
      add.flush();
      this.database.prepare(upsert).run(id, Number(isAbsorbed), Number(isDoubtful));
    });
  }

  /** No other process changes the map meanwhile. */
  public atomically<T>(change: () => T): T {
    return inTransaction(this.database, change);
  }

  public async whileReading<T>(look: () => T | Promise<T>): Promise<T> {
    return atOneMoment(this.database, look);
  }

  public close(): void {
    this.database.close();
  }
}
