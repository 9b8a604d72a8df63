import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { encodingOf } from '../plan/writtenText.js';
import { sheetsOf } from '../source/openFile.js';
import { messages } from './messages.js';

/** Not the hidden files, nor the lock files that spreadsheets leave beside an open one. */
const DATA_FILE = /^(?![.~]).*\.(csv|tsv|xlsx|jsonl?|ndjson)$/i;

const UNNAMED_SHEET = /^(?:Sheet|Tabelle|Feuil|Hoja|Foglio|Blad|Planilha|Records)\s*\d*$/i;
/** Enough for a whole first line. */
const JSON_HEAD_BYTES = 2 ** 21;
/** A list of records, a query's `records`, one record on each line, or the CSV that an export writes under any name. */
const JSON_ROWS = /^\s*(?:\[\s*\{(?!\s*"sobject")|\{[^[]*"records"\s*:\s*\[|\{.*\}\s*\n\{|")/;

export type DraftTable = { file: string; sheet?: string };

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** The given files, and the files of rows directly in the given folders, in the order of their names. */
export function listFiles(paths: string[]): string[] {
  const files = paths.flatMap((path) => {
    if (!isFolder(path)) return path;
    const names = readdirSync(path).filter((name) => DATA_FILE.test(name) && holdsRows(join(path, name)));
    if (names.length === 0) throw messages.createError('error.noFiles', [path]);
    return names.sort(new Intl.Collator('en', { numeric: true }).compare).map((name) => join(path, name));
  });
  return [...new Set(files.map((file) => resolve(file)))];
}

/** The names that may tell what a table holds, the likelier first. */
export const stemsOf = ({ file, sheet }: DraftTable): string[] => [
  ...(sheet && !UNNAMED_SHEET.test(sheet) ? [sheet] : []),
  parse(file).name,
];

/** A file, or each sheet of a workbook. One that cannot be read is listed whole, and fails when it is opened. */
export async function tablesIn(file: string, sheet?: string): Promise<DraftTable[]> {
  const sheets = sheet ? [sheet] : await sheetsOf(file).catch(() => []);
  return sheets.length > 0 ? sheets.map((name) => ({ file, sheet: name })) : [{ file }];
}

/** Plans and projects are JSON too, and lie beside the data. */
function holdsRows(path: string): boolean {
  if (!/\.json$/i.test(path)) return true;
  const start = Buffer.alloc(JSON_HEAD_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    const length = readSync(descriptor, start);
    return JSON_ROWS.test(new TextDecoder(encodingOf(start)).decode(start.subarray(0, length)));
  } finally {
    closeSync(descriptor);
  }
}
