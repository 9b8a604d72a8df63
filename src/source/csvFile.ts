import { type Delimiter, findLayout, type LayoutHints } from './csvLayout.js';
import { readRecords } from './csvRecords.js';
import { type EncodingOptions, openText } from './csvText.js';
import { openTable, type Table, type TableOptions } from './table.js';

export { RESULT_ID } from './resultColumns.js';

export type CsvOptions = EncodingOptions & LayoutHints & TableOptions;

export type CsvFile = Table & { encoding: string; delimiter: Delimiter };

/** Reads the header and the first rows. Faults further down are found by `read`. A user's file is opened by `openFile`. */
export async function openCsvFile(path: string, options: CsvOptions = {}): Promise<CsvFile> {
  const file = await openText(path, options);
  const layout = await findLayout(file, options);
  const table = await openTable({ name: path, title: layout.title, records: () => readRecords(file, layout) }, options);
  return { ...table, isQuoted: layout.isQuoted, encoding: file.encoding, delimiter: layout.delimiter };
}
