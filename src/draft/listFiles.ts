import { readdirSync, statSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { messages } from './messages.js';

/** Not the hidden files, nor the lock files that spreadsheets leave beside an open one. */
const DATA_FILE = /^(?![.~]).*\.(csv|tsv)$/i;

/** The given files, and the CSV files directly in the given folders, in the order of their names. */
export function listFiles(paths: string[]): string[] {
  const files = paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
    const names = readdirSync(path).filter((name) => DATA_FILE.test(name));
    if (names.length === 0) throw messages.createError('error.noFiles', [path]);
    return names.sort(new Intl.Collator('en', { numeric: true }).compare).map((name) => join(path, name));
  });
  return [...new Set(files.map((file) => resolve(file)))];
}

export const stemOf = (file: string): string => parse(file).name;
