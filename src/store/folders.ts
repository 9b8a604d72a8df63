import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Global } from '@salesforce/core';
import { OWNER_ONLY } from './database.js';

export const statePath = (): string => resolve(process.env.SF_BULKLOAD_DIR || join(Global.SF_DIR, 'bulkload'));

/** A folder in the state folder, made if need be. */
export function stateFolder(...names: string[]): string {
  const folder = join(statePath(), ...names);
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY.folder });
  return folder;
}

export const runFolder = (runId: string): string => join(statePath(), 'runs', runId);

export const removeFolder = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

const scratchFolders: string[] = [];

/** A private folder for rows that no run will keep. It goes when the process ends, Ctrl-C included. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'sf-bulkload-'));
  if (scratchFolders.push(folder) === 1) process.once('exit', () => scratchFolders.forEach(removeFolder));
  return folder;
}
