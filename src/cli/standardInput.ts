import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { sourceMessages as messages } from '../source/messages.js';
import { BAD_FLAGS_EXIT_CODE } from './badFlags.js';

const STANDARD_INPUT = '-';

/**
 * Puts a copy of standard input in the place of "-", since a file is read more than once. The copy lasts as long as the
 * command: a run keeps its own rows.
 */
export async function withStandardInput(files: string[]): Promise<string[]> {
  if (!files.includes(STANDARD_INPUT)) return files;
  if (process.stdin.isTTY) throw messages.createError('error.nothingPiped', [], [], BAD_FLAGS_EXIT_CODE);
  const folder = mkdtempSync(join(tmpdir(), 'bulkload-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const copy = join(folder, 'standard-input');
  await pipeline(process.stdin, createWriteStream(copy));
  return files.map((file) => (file === STANDARD_INPUT ? copy : file));
}

/** For a command that writes down where its files are. */
export function refuseStandardInput(files: string[]): void {
  if (files.includes(STANDARD_INPUT)) throw messages.createError('error.inputInPlan', [], [], BAD_FLAGS_EXIT_CODE);
}
