import { join } from 'node:path';
import { connectTo, type Database } from './database.js';
import { isBusy } from './faults.js';

/** Lets one process drive a run. It is SQLite's file lock, which the system frees when the process dies. */
export class DriverLock {
  private constructor(private readonly database: Database) {}

  /** Undefined when another process has it. The wait outlasts another's look at whether it is held. */
  public static acquire(runFolder: string): DriverLock | undefined {
    const database = unlessBusy(runFolder, 300, 'PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return database && new DriverLock(database);
  }

  public static isHeld(runFolder: string): boolean {
    const database = unlessBusy(runFolder, 0, 'SELECT 1 FROM sqlite_master');
    database?.close();
    return database === undefined;
  }

  public release(): void {
    if (this.database.isOpen) this.database.close();
  }
}

function unlessBusy(runFolder: string, timeout: number, sql: string): Database | undefined {
  const database = connectTo(join(runFolder, 'driver.lock'), timeout);
  try {
    database.exec(sql);
    return database;
  } catch (error) {
    database.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}
