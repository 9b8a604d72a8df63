import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { sourceMessages as messages } from '../source/messages.js';
import { BAD_FLAGS_EXIT_CODE } from './badFlags.js';

const STANDARD_INPUT = '-';

const [FOLDER_START, COPY_NAME] = [join(tmpdir(), 'bulkload-'), 'standard-input'];
/** Any command's copy, since a run's notes outlast the command that made them. */
const COPY = new RegExp(`${FOLDER_START.replace(/\W/g, '\\$&')}\\w{6}[\\\\/]${COPY_NAME}`, 'g');

/** The user has never heard of the copy, which is gone by the time that the text is read. */
export const namingStandardInput = (text: string): string =>
  text.replace(COPY, messages.getMessage('info.standardInput'));

/**
 * Puts a copy of standard input in the place of "-", since a file is read more than once. The copy lasts as long as the
 * command: a run keeps its own rows.
 */
export async function withStandardInput(files: string[]): Promise<string[]> {
  if (!files.includes(STANDARD_INPUT)) return files;
  if (process.stdin.isTTY) throw messages.createError('error.nothingPiped', [], [], BAD_FLAGS_EXIT_CODE);
  const folder = mkdtempSync(FOLDER_START);
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const copy = join(folder, COPY_NAME);
  await pipeline(process.stdin, createWriteStream(copy));
  return files.map((file) => (file === STANDARD_INPUT ? copy : file));
}

/** For a command that writes down where its files are. */
export function refuseStandardInput(files: string[]): void {
  if (files.includes(STANDARD_INPUT)) throw messages.createError('error.inputInPlan', [], [], BAD_FLAGS_EXIT_CODE);
}
