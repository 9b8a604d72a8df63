import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import type { Step } from '../plan/schema.js';
import type { RowSource } from './rowSource.js';

export type CsvOptions = {
  encoding?: string;
  delimiter?: Step['delimiter'];
  /** Helps to tell a title from the header. */
  isColumnName?: (text: string) => boolean;
  /** Keeps a result file's sf__Id as a column, for an update or a delete. */
  keepResultId?: boolean;
};

/** A row's sf__Line and sf__Id in one of our result files. */
export type ResultCells = { line: number | undefined; id: string };

export type CsvFile = Omit<RowSource, 'read'> & {
  encoding: string;
  delimiter: NonNullable<Step['delimiter']>;
  /** The sf__ columns that the file has. */
  resultColumns: string[];
  read(onRow: (cells: string[], line: number, result?: ResultCells) => void): Promise<void>;
};

export async function openCsvFile(path: string, options: CsvOptions = {}): Promise<CsvFile> {
  const [header, ...rows] = parse(await readFile(path), { bom: true });
  return {
    name: path,
    header,
    encoding: options.encoding ?? 'utf-8',
    delimiter: 'COMMA',
    resultColumns: [],
    read: (onRow) => Promise.resolve(rows.forEach((cells, index) => onRow(cells, index + 2))),
  };
}
