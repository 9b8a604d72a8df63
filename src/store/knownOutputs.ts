import { join } from 'node:path';
import { connectTo, type Database, inTransaction } from './database.js';
import type { StateFolder } from './stateFolder.js';

/**
 * The digests of files that hold nobody's work: those that a command wrote, and corrected ones that a run has taken in.
 * A file is known by its content, so it may be moved or copied.
 */
export class KnownOutputs {
  public constructor(private readonly state: StateFolder) {}

  public isReplaceable(digest: string): boolean {
    return this.withDatabase(
      (database) => database?.prepare('SELECT 1 FROM output WHERE digest = ?').get(digest) !== undefined,
    );
  }

  public markReplaceable(digests: string[]): void {
    this.exclusively((database) => {
      for (const digest of digests) database?.prepare('INSERT OR IGNORE INTO output VALUES (?)').run(digest);
    });
  }

  /** No other command with this state folder puts its files in place meanwhile. */
  public exclusively(change: (database?: Database) => void): void {
    this.withDatabase((database) => (database ? inTransaction(database, () => change(database)) : change()));
  }

  /** A state folder that cannot be written stops no output. Its files then count as edited, which is the safe side. */
  private withDatabase<T>(use: (database?: Database) => T): T {
    let database: Database | undefined;
    try {
      database = connectTo(join(this.state.folder(), 'outputs.db'), 10_000);
      database.exec('CREATE TABLE IF NOT EXISTS output (digest TEXT PRIMARY KEY) WITHOUT ROWID');
      // Only a write shows a file to be read-only.
      database.exec('PRAGMA user_version = 1');
    } catch {
      database?.close();
      database = undefined;
    }
    try {
      return use(database);
    } finally {
      database?.close();
    }
  }
}
