import { quoted } from '../model/quoted.js';
import { type CsvOptions, openCsvFile } from './csvFile.js';
import type { Delimiter } from './csvLayout.js';
import { firstBytes, openText } from './csvText.js';
import { sourceMessages as messages } from './messages.js';
import type { Table } from './table.js';
import { guardAgainstChange } from './unchangedFile.js';

const [ZIP, OLD_OFFICE] = ['504b0304', 'd0cf11e0'];
const JSON_START = /^\s*(?:(?:\[\s*)?\{\s*"|\[\s*\]\s*$)/;
const MARKUP_START = /^\s*<(?:!doctype|html|head|table|meta|\?xml)\b/i;

export type FileFormat = 'csv' | 'xlsx' | 'json';

export type FileOptions = CsvOptions & { sheet?: string };

/** Only a CSV file has a delimiter, and a workbook has no encoding. */
export type DataFile = Table & { format: FileFormat; encoding?: string; delimiter?: Delimiter };

/** Opens a file of rows with the reader for its kind. */
export async function openFile(path: string, options: FileOptions = {}): Promise<DataFile> {
  const whileUnchanged = await guardAgainstChange(path);
  const file = await whileUnchanged(async (): Promise<DataFile> => {
    const format = await formatOf(path);
    if (options.sheet && format !== 'xlsx') throw messages.createError('error.noSheets', [path, quoted(options.sheet)]);
    if (format === 'csv') return { ...(await openCsvFile(path, options)), format };
    if (format === 'xlsx')
      return { ...(await (await import('./xlsx/xlsxFile.js')).openXlsxFile(path, options)), format };
    const text = await openText(path, options);
    const { openJsonFile } = await import('./json/jsonFile.js');
    return { ...(await openJsonFile(text, options)), format, encoding: text.encoding };
  });
  return { ...file, read: async (onRow) => whileUnchanged(async () => file.read(onRow)) };
}

/** The visible sheets that hold anything. Other files than workbooks have none. */
export async function sheetsOf(path: string): Promise<string[]> {
  // Opening a pipe would wait for its writer.
  await guardAgainstChange(path);
  return (await formatOf(path)) === 'xlsx' ? (await import('./xlsx/xlsxFile.js')).listSheets(path) : [];
}

/** A file's start outranks its name, which standard input lacks and which reports often get wrong. */
async function formatOf(path: string): Promise<FileFormat> {
  const start = await firstBytes(path, 256);
  const signature = start.toString('hex', 0, 4);
  if (signature === OLD_OFFICE) throw messages.createError('error.oldWorkbook', [path]);
  if (signature === ZIP || (/\.xls[xm]$/i.test(path) && start.includes(0))) return 'xlsx';
  const text = new TextDecoder((await openText(path, {})).encoding).decode(start);
  if (MARKUP_START.test(text)) throw messages.createError('error.markup', [path]);
  const isFaultyJson = /\.(?:jsonl?|ndjson)$/i.test(path) && /^\s*[[{]/m.test(text);
  return isFaultyJson || JSON_START.test(text) ? 'json' : 'csv';
}
