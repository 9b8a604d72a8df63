import { rmSync } from 'node:fs';
import type { SQLInputValue, StatementSync } from 'node:sqlite';
import { BatchedStatement } from './batchedStatement.js';
import { connectTo, type Database, selectValue } from './database.js';
import { pagedJson, type Values } from './paging.js';

/**
 * - record: each source record that is read or referred to. `depth` is 0 for a root, its generation for a child, and null for
 *   the rest. `rank` is the first root's smallest limit that includes it. `step` will save it, and `target` is its Id in the target,
 *   which the record map gave if it `isMapped`. An order or contract may be set back to draft first (`isReopened`), and given its
 *   status last (`setsStatus`). One that `isGiven` is the target's, named by its Id in a dataset, and may be a row's copy as well.
 * - chosen: the records that each root with a limit has chosen.
 * - content: the cells of those that were read.
 * - link: each lookup that is set. `field` is '' where it is not copied.
 * - person: the contact that comes with each person account.
 * - tally: how many links there are of each kind.
 * - special: how many records of each object are not copied as they are, for each reason.
 * - sought, found: the digests of the keys that are looked for in the target, and the records that have them there.
 * - pick: a list of values for the job in hand.
 */
const TABLES = `
  CREATE TABLE record (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, object TEXT NOT NULL, depth INTEGER, rank INTEGER,
    isCopied INTEGER NOT NULL DEFAULT 0, kind TEXT NOT NULL DEFAULT '', step TEXT, target TEXT,
    isMapped INTEGER, isGiven INTEGER, isReopened INTEGER, setsStatus INTEGER);
  CREATE UNIQUE INDEX claimed ON record (target) WHERE target NOT NULL AND isGiven IS NULL;
  CREATE INDEX byObject ON record (object);
  CREATE TABLE chosen (root INTEGER, id TEXT);
  CREATE TABLE content (seq INTEGER PRIMARY KEY, cells TEXT NOT NULL);
  CREATE TABLE link (child INTEGER, field TEXT, parent TEXT, parentObject TEXT, isVia INTEGER, isRequired INTEGER);
  CREATE TABLE person (contact TEXT PRIMARY KEY, account TEXT UNIQUE NOT NULL);
  CREATE TABLE tally (kind TEXT PRIMARY KEY, step TEXT, object TEXT, field TEXT, example TEXT, records INTEGER);
  CREATE TABLE special (object TEXT, kind TEXT, records INTEGER, PRIMARY KEY (object, kind));
  CREATE TABLE sought (digest TEXT, id TEXT, isMasked INTEGER, PRIMARY KEY (digest, id)) WITHOUT ROWID;
  CREATE TABLE found (id TEXT, target TEXT, isMasked INTEGER);
  CREATE INDEX byTarget ON found (target);
  CREATE TABLE pick (value TEXT UNIQUE NOT NULL, detail)`;

const CACHE_KB = 16_384;

type LinkKind = { field: string; isVia: boolean; isRequired: boolean };

export type SubsetRecord = {
  seq: number;
  id: string;
  object: string;
  depth: number | null;
  isCopied: number;
  step: string | null;
  target: string | null;
};

/** A migration's records while the source is read. They are on disk, so that their number does not matter. */
export class Subset {
  private readonly database: Database;
  /** What every record that is read adds. It is flushed before a statement that could see it. */
  private readonly waiting: Record<'copied' | 'content' | 'link' | 'mapped', BatchedStatement>;

  public constructor(private readonly path: string) {
    rmSync(path, { force: true });
    this.database = connectTo(path, 0);
    // Nothing here has to survive the process.
    this.database.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -${CACHE_KB}`);
    this.database.exec(`BEGIN; ${TABLES}`);
    const batched = (sql: string): BatchedStatement => new BatchedStatement(this.database, sql);
    this.waiting = {
      copied: batched('UPDATE record SET isCopied = 1, kind = column2 FROM (VALUES ?) WHERE seq = column1'),
      content: batched('INSERT INTO content VALUES ?'),
      link: batched('INSERT INTO link VALUES ?'),
      mapped: batched(
        'UPDATE OR IGNORE record SET target = column2, isMapped = 1 FROM (VALUES ?) WHERE id = column1 AND target IS NULL',
      ),
    };
  }

  public find(id: string): SubsetRecord | undefined {
    const select = 'SELECT seq, id, object, depth, isCopied, step, target FROM record WHERE id = ?';
    return this.prepare(select).get(id) as SubsetRecord | undefined;
  }

  /** Cheaper than `find`, for the path that every record takes. */
  public seqOf(id: string): number | undefined {
    return selectValue(this.database, 'SELECT seq FROM record WHERE id = ?', id);
  }

  /** It is a root or one of their children, and so brings its own. */
  public bringsChildren(id: string): boolean {
    return selectValue(this.database, 'SELECT 1 FROM record WHERE id = ? AND depth NOT NULL', id) !== undefined;
  }

  /** Gives the new record's `seq`, or undefined if the subset has it already. */
  public add(id: string, object: string, depth: number | null = null): number | undefined {
    const insert = this.database.prepare('INSERT OR IGNORE INTO record (id, object, depth) VALUES (?, ?, ?)');
    const { changes, lastInsertRowid } = insert.run(id, object, depth);
    return changes > 0 ? Number(lastInsertRowid) : undefined;
  }

  /** `kind` is undefined for a record that is read, and yet not copied. */
  public addContent(seq: number, cells: string[], kind?: string): void {
    if (kind !== undefined) this.waiting.copied.add(seq, kind);
    this.waiting.content.add(seq, JSON.stringify(cells));
  }

  public addLink(child: number, parent: string, parentObject: string, { field, isVia, isRequired }: LinkKind): void {
    this.waiting.link.add(child, field, parent, parentObject, +isVia, +isRequired);
  }

  /** The first finding counts, and no two records share a target. */
  public setTarget(id: string, target: string): void {
    this.run('UPDATE OR IGNORE record SET target = ? WHERE id = ? AND target IS NULL', target, id);
  }

  /** The same for a pair from the record map, which names no record twice. */
  public setMappedTarget(id: string, target: string): void {
    this.waiting.mapped.add(id, target);
  }

  /** The record is not copied, and brings no children. Lookups still reach it if the target has it. */
  public leaveOut(id: string, kind: string): void {
    this.run('UPDATE record SET isCopied = 0, depth = NULL WHERE id = ?', id);
    this.countCase(this.find(id)?.object ?? '', kind);
  }

  public countCase(object: string, kind: string, records = 1): void {
    const add = 'INSERT INTO special VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET records = records + excluded.records';
    if (records > 0) this.run(add, object, kind, records);
  }

  /** The target's Ids of an object's records that meet an SQL condition, where they are known. */
  public targets(object: string, condition = 'true'): Values {
    return this.values('record', 'target', `object = ? AND target NOT NULL AND ${condition}`, [object]);
  }

  /** The Ids of the records that meet an SQL condition. */
  public ids(condition: string, ...parameters: SQLInputValue[]): Values {
    return this.values('record', 'id', condition, parameters);
  }

  public foundTargets(): Values {
    return this.values('found', 'target', 'true', []);
  }

  public chosenBy(root: number): Values {
    return this.values('chosen', 'id', 'root = ?', [root]);
  }

  /** The records that meet an SQL condition and were read, in the order of their finding. */
  public rows(condition: string, ...parameters: SQLInputValue[]): Iterable<{ cells: string[]; target: string | null }> {
    const page = `SELECT seq AS place, '{"cells":' || cells || ',"target":' || json_quote(target) || '}' AS json
      FROM record JOIN content USING (seq) WHERE ${condition} AND seq > ? ORDER BY seq LIMIT ?`;
    this.flush();
    return pagedJson(this.database, page, parameters);
  }

  /** Adds to the list in hand, unless it has the value. */
  public pick(value: string, detail: SQLInputValue = null): void {
    this.run('INSERT OR IGNORE INTO pick VALUES (?, ?)', value, detail);
  }

  public picked(): Values {
    return this.values('pick', 'value', 'true', []);
  }

  public detailOf(value: string): string | undefined {
    return selectValue(this.database, 'SELECT detail FROM pick WHERE value = ?', value);
  }

  public clearPicks(): void {
    this.run('DELETE FROM pick');
  }

  /** Gives the number of rows changed. */
  public run(sql: string, ...parameters: SQLInputValue[]): number {
    return Number(this.prepare(sql).run(...parameters).changes);
  }

  public all<T>(sql: string, ...parameters: SQLInputValue[]): T[] {
    return this.prepare(sql).all(...parameters) as T[];
  }

  public number(sql: string, ...parameters: SQLInputValue[]): number {
    return Number(Object.values(this.prepare(sql).get(...parameters) ?? {})[0] ?? 0);
  }

  public remove(): void {
    this.database.close();
    rmSync(this.path);
  }

  private flush(): void {
    const { copied, content, link, mapped } = this.waiting;
    for (const statement of [copied, content, link, mapped]) statement.flush();
  }

  private prepare(sql: string): StatementSync {
    this.flush();
    return this.database.prepare(sql);
  }

  private values(table: string, column: string, condition: string, parameters: SQLInputValue[]): Values {
    const from = `FROM ${table} WHERE ${condition}`;
    const page = `SELECT rowid AS place, json_quote(${column}) AS json ${from} AND rowid > ? ORDER BY rowid LIMIT ?`;
    return {
      count: this.number(`SELECT count(*) ${from}`, ...parameters),
      values: () => pagedJson<string>(this.database, page, parameters),
    };
  }
}
