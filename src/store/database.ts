import { closeSync, openSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import { messages } from './faults.js';

/** The layout of everything in the state folder. Raising it needs an upgrade from the number before. */
const FORMAT_VERSION = 2;

/** Stored files hold customer data. */
export const OWNER_ONLY = { file: 0o600, folder: 0o700 };

export type Database = DatabaseSync;

const pathsOfOpen = new Map<Database, string>();

/** Windows cannot delete a database that is open. */
export function closeDatabasesIn(folder: string): void {
  for (const [database, path] of pathsOfOpen) if (database.isOpen && dirname(path) === folder) database.close();
}

/** The logs go first, since SQLite would play one that was left into a new database of the same name. */
export function removeDatabase(path: string): void {
  for (const suffix of ['-wal', '-shm', '-journal', '']) rmSync(path + suffix, { force: true });
}

/** Opens a bare SQLite file. */
export function connectTo(path: string, timeout: number): Database {
  // SQLite would create the file readable by all. Closing a descriptor drops this process's locks, hence "wx".
  try {
    closeSync(openSync(path, 'wx', OWNER_ONLY.file));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  const database = new (sqlite().DatabaseSync)(path, { timeout });
  for (const other of pathsOfOpen.keys()) if (!other.isOpen) pathsOfOpen.delete(other);
  pathsOfOpen.set(database, path);
  // Each statement is prepared once. A discarded one would keep its last values in memory until it was collected.
  const [prepare, statements] = [database.prepare.bind(database), new Map<string, StatementSync>()];
  database.prepare = (sql): StatementSync =>
    statements.get(sql) ?? (statements.set(sql, prepare(sql)).get(sql) as StatementSync);
  return database;
}

export type Layout = {
  /** Fills a new database. */
  create(database: Database): void;
  /** What turns each earlier format into the next, where anything differs. */
  upgradeFrom?: Record<number, ((database: Database) => void) | undefined>;
};

/**
 * Opens a database whose commits survive a power cut, and that others can read while it is written. A new or older one
 * gets the current format in one transaction.
 */
export function openDatabase(path: string, layout: Layout): Database {
  const database = connectTo(path, 10_000);
  const version = (): number =>
    (database.prepare('PRAGMA user_version').get() as { user_version: number }).user_version;
  try {
    if (version() > FORMAT_VERSION) throw messages.createError('error.newerFormat', [path, version(), FORMAT_VERSION]);
    database.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
    if (version() === FORMAT_VERSION) return database;
    database.exec('PRAGMA journal_mode = WAL');
    inTransaction(database, () => {
      if (version() === 0) layout.create(database);
      else for (let from = version(); from < FORMAT_VERSION; from++) layout.upgradeFrom?.[from]?.(database);
      database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
    });
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export function inTransaction<T>(database: Database, change: () => T): T {
  if (database.isTransaction) return change();
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = change();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    if (database.isTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

/** Lets `look` see the database as it is at one moment. Many small reads are also several times faster in it. */
export async function atOneMoment<T>(database: Database, look: () => T | Promise<T>): Promise<T> {
  database.exec('BEGIN');
  try {
    return await look();
  } finally {
    // A full disk ends the transaction by itself, and its error is the one to tell.
    if (database.isTransaction) database.exec('COMMIT');
  }
}

/** The one value that `select` gives. A row as an object takes twice as long, and leaves garbage in the old generation. */
export function selectValue<T>(database: Database, select: string, ...parameters: SQLInputValue[]): T | undefined {
  const statement = database.prepare(select);
  statement.setReturnArrays(true);
  return statement.get(...parameters)?.[0] as T | undefined;
}

export const toBlob = (numbers: ArrayLike<number>): Uint8Array => new Uint8Array(Uint32Array.from(numbers).buffer);

export const fromBlob = (blob: Uint8Array): Uint32Array => new Uint32Array(Uint8Array.from(blob).buffer);

/** Node 22 warns that the module is experimental, which would reach every user's terminal. */
function sqlite(): typeof import('node:sqlite') {
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = (): void => {};
  try {
    return process.getBuiltinModule('node:sqlite');
  } finally {
    process.emitWarning = emitWarning;
  }
}
