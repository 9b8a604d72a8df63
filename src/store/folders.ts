import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { closeDatabasesIn } from './database.js';

export const removeFolder = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

const scratchFolders: string[] = [];

/** A private folder for rows that no run will keep. It goes when the process ends, Ctrl-C included. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'sf-bulkload-'));
  if (scratchFolders.push(folder) === 1) process.once('exit', removeScratchFolders);
  return folder;
}

function removeScratchFolders(): void {
  for (const folder of scratchFolders) {
    closeDatabasesIn(folder);
    removeFolder(folder);
  }
}
