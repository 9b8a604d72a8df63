import { join } from 'node:path';
import type { SQLInputValue } from 'node:sqlite';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { BatchedStatement } from '../store/batchedStatement.js';
import { atOneMoment, type Database, openDatabase, removeDatabase } from '../store/database.js';
import { pagedJson, type Values } from '../store/paging.js';

/**
 * - record: an `Entry` for each. `savedAt` is the run's last save to it or its children, by the org's clock. `wasGone`
 *   says that some reading found it deleted. `level` orders the deletes or undeletes of one object, and `restoreRow` is
 *   its row in the step that restores its fields.
 * - link: the lookups between those records, and what deleting the parent does to the child. One that is not
 *   `isCurrent` is set no longer, but the child's saves have changed that parent's roll-ups.
 *   One that `awaits` only says that the child is to be undeleted after the parent.
 * - binned: what the Recycle Bin held under the records to be undeleted, and those `root`s themselves. One that is not
 *   `isSure` has an older stamp than its parent, so it may have been deleted on its own. One without a root surely was.
 * - later: the records that later runs have saved.
 * - verdict: see `Verdict`.
 * - interim: values that the undo writes first, to make way: an order's draft status, a stand-in for a unique value,
 *   no parent in a hierarchy, or nothing in a lookup that forbids a delete.
 */
const TABLES = `
  CREATE TABLE record (
    id TEXT UNIQUE NOT NULL, object TEXT NOT NULL, effect TEXT NOT NULL, changes TEXT NOT NULL DEFAULT '[]', obstacle TEXT,
    savedAt INTEGER NOT NULL DEFAULT 0, deletableFrom INTEGER NOT NULL DEFAULT 0, isEdited INTEGER NOT NULL DEFAULT 0,
    state TEXT, createdAt INTEGER, modifiedAt INTEGER, modifiedBy TEXT, now TEXT NOT NULL DEFAULT '{}',
    wasGone INTEGER NOT NULL DEFAULT 0, level INTEGER NOT NULL DEFAULT 0, restoreRow INTEGER);
  CREATE INDEX recordByEffect ON record (effect, object);
  CREATE TABLE link (parent TEXT, child TEXT, field TEXT, onDelete TEXT, isCurrent INTEGER, PRIMARY KEY (parent, child, field)) WITHOUT ROWID;
  CREATE TABLE binned (id TEXT UNIQUE, object TEXT, deletedAt INTEGER, lookups TEXT, root TEXT, depth INTEGER, isSure INTEGER);
  CREATE TABLE later (id TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE verdict (id TEXT PRIMARY KEY, fault TEXT, isIdle INTEGER, kept TEXT, settled TEXT, doubted TEXT) WITHOUT ROWID;
  CREATE TABLE interim (id TEXT, kind TEXT, field TEXT, value TEXT, PRIMARY KEY (id, kind, field)) WITHOUT ROWID`;

const ENTRY = `json_object('id', id, 'effect', effect, 'changes', json(changes), 'obstacle', obstacle, 'isEdited', isEdited,
  'savedAt', savedAt, 'deletableFrom', deletableFrom, 'state', state, 'modifiedAt', modifiedAt, 'now', json(now))`;

/** Only these may have changes. Saying so lets the index pass over the records of an insert. */
export const WAS_THERE = "effect IN ('updated', 'deleted')";

/** One of the record's changes is settled or doubted, or its field has the old value or was not read. */
export const MAY_BE_AS_IT_WAS = `EXISTS (SELECT 1 FROM json_each(changes)
  WHERE value ->> 'isSettled' OR value ->> 'isDoubted' OR coalesce(now ->> (value ->> 'field') = value ->> 'old', true))`;

/** The record is in the Recycle Bin, and an undelete that is still to come will bring it back. */
export const COMES_BACK = `EXISTS (SELECT 1 FROM binned CROSS JOIN record root ON root.id = binned.root
  WHERE binned.id = record.id AND isSure AND root.state = 'deleted')`;

const CACHE_KB = 16_384;

/** Ctrl-C is heard only between turns of the event loop. */
const ROWS_IN_A_TURN = 5000;

export type Change = {
  field: string;
  /** '' for null. */
  old: string;
  sent?: string;
  /** It is restored by a step of its own, so that it holds up no other field, or because an undelete may fill it. */
  late?: 'owner' | 'status' | 'unlink' | 'relink';
  /** It was empty when the run read it, but perhaps only by the run's deletes, and no undelete is sure to fill it. */
  isDoubted?: boolean;
  /** The lookup is empty, perhaps because the run deleted its target. Undeleting that would fill it again. */
  mayReturn?: boolean;
  /** It was seen to have its old value again, so whatever it holds later is not the run's. */
  isSettled?: boolean;
};

/** A record that the run has saved. An "incidental" one was made by automation, and goes with a created parent. */
export type Entry = {
  id: string;
  effect: 'created' | 'updated' | 'deleted' | 'incidental';
  changes: Change[];
  /** Why it cannot be undone, even by force. */
  obstacle: string | null;
  /** Zero if the org has not said. */
  savedAt: number;
  /** If it was deleted before this time, that was not the run's doing. */
  deletableFrom: number;
  isEdited: 0 | 1;
  /** From here on, as the org last showed it. Null if it did not. */
  state: 'live' | 'deleted' | null;
  modifiedAt: number | null;
  now: Record<string, string | undefined>;
};

/** Only for a record that is not simply put back. */
export type Verdict = {
  /** `CODE:reason`, for which it is left as it is. */
  fault?: string;
  /** It is deleted already, or live again. */
  isIdle?: boolean;
  /** Fields that keep someone's later value, and fields that have their old one again. */
  kept: string[];
  settled: string[];
  /** Lookups that may have had a target, and are left without one. */
  doubted?: string[];
};

/** What an undo knows of each record, on disk in its folder. It holds the judgement that a resume goes by. */
export class RecordStore {
  private readonly database: Database;

  public constructor(runFolder: string, { isNew = false } = {}) {
    const path = join(runFolder, 'undo.db');
    if (isNew) removeDatabase(path);
    this.database = openDatabase(path, { create: (database) => database.exec(TABLES) });
    this.database.exec(`PRAGMA cache_size = -${CACHE_KB}`);
  }

  /** The undo brings some records back from the Recycle Bin, and with them their children and lookups. */
  public get undeletes(): boolean {
    return this.has("effect = 'deleted' AND obstacle IS NULL");
  }

  /** Gives the number of rows changed. */
  public run(sql: string, ...parameters: SQLInputValue[]): number {
    return Number(this.database.prepare(sql).run(...parameters).changes);
  }

  public batched(sql: string): BatchedStatement {
    return new BatchedStatement(this.database, sql);
  }

  public all<T>(sql: string, ...parameters: SQLInputValue[]): T[] {
    return this.database.prepare(sql).all(...parameters) as T[];
  }

  public get<T>(sql: string, ...parameters: SQLInputValue[]): T | undefined {
    return this.database.prepare(sql).get(...parameters) as T | undefined;
  }

  /** `from` is a table, and any WHERE clause. */
  public count(from: string, ...parameters: SQLInputValue[]): number {
    return (this.get(`SELECT count(*) n FROM ${from}`, ...parameters) as { n: number }).n;
  }

  public has(condition: string, ...parameters: SQLInputValue[]): boolean {
    return this.get(`SELECT 1 FROM record WHERE ${condition}`, ...parameters) !== undefined;
  }

  public objects(condition = 'true'): string[] {
    const select = `SELECT object FROM record WHERE ${condition} GROUP BY object ORDER BY min(rowid)`;
    return this.all<{ object: string }>(select).map(({ object }) => object);
  }

  /** In the form that `fetchRecords` takes. */
  public ids(condition: string, ...parameters: SQLInputValue[]): Values {
    return this.values('record', 'id', condition, ...parameters);
  }

  /** `text` is an SQL expression. */
  public values(table: 'record' | 'binned', text: string, condition: string, ...parameters: SQLInputValue[]): Values {
    return {
      count: this.count(`${table} WHERE ${condition}`, ...parameters),
      values: () => pagedJson<string>(this.database, pageOf(`json_quote(${text})`, condition, table), parameters),
    };
  }

  /** The table may change meanwhile. */
  public async each(condition: string, parameters: SQLInputValue[], visit: (entry: Entry) => unknown): Promise<void> {
    return this.eachValue(ENTRY, condition, parameters, visit);
  }

  /** For a visit that needs less than the entry. `json` is an SQL expression that gives a JSON text. */
  public async eachValue<T>(
    json: string,
    condition: string,
    parameters: SQLInputValue[],
    visit: (value: T) => unknown,
  ): Promise<void> {
    let seen = 0;
    for (const value of pagedJson<T>(this.database, pageOf(json, condition), parameters)) {
      visit(value);
      if (++seen % ROWS_IN_A_TURN === 0) await nextTurn();
    }
  }

  public verdictOf(id: string): Verdict | undefined {
    const row = this.get<Record<string, string | null>>('SELECT * FROM verdict WHERE id = ?', id);
    if (!row) return undefined;
    const [kept, settled, doubted] = [row.kept, row.settled, row.doubted].map((names) =>
      names ? names.split(',') : [],
    );
    return { fault: row.fault ?? undefined, isIdle: Boolean(row.isIdle), kept, settled, doubted };
  }

  public setVerdict(id: string, { fault, isIdle = false, kept, settled, doubted = [] }: Verdict): void {
    const lists = [kept.join(), settled.join(), doubted.join()];
    this.run('REPLACE INTO verdict VALUES (?, ?, ?, ?, ?, ?)', id, fault ?? null, +isIdle, ...lists);
  }

  public async inOneCommit<T>(work: () => Promise<T>): Promise<T> {
    return atOneMoment(this.database, work);
  }

  /** For the first fillings, while nobody else has it open: every read would have to search a log of millions of pages. */
  public async fill<T>(work: () => Promise<T>): Promise<T> {
    this.database.exec('PRAGMA journal_mode = TRUNCATE');
    const result = await this.inOneCommit(work);
    this.database.exec('PRAGMA journal_mode = WAL');
    return result;
  }

  public close(): void {
    if (this.database.isOpen) this.database.close();
  }
}

const pageOf = (json: string, condition: string, table = 'record'): string =>
  `SELECT rowid place, ${json} json FROM ${table} NOT INDEXED WHERE (${condition}) AND rowid > ? ORDER BY rowid LIMIT ?`;
