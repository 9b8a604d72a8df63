import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { closeDatabasesIn } from './database.js';

export function removeFolder(folder: string): void {
  closeDatabasesIn(folder);
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

const scratchFolders: string[] = [];

/** A private folder for rows that no run will keep. It goes when the process ends, Ctrl-C included. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'sf-bulkload-'));
  if (scratchFolders.push(folder) === 1) process.once('exit', () => scratchFolders.forEach(removeFolder));
  return folder;
}
