import type { ResultCells } from './resultColumns.js';

/** Rows in, from a file or a query. A reader of files makes one with `openTable`. */
export type RowSource = {
  /** How messages name the source. */
  name: string;
  header: string[];
  /** Every cell of the header is in quotes, as an org's exports have it. */
  isQuoted?: boolean;
  /** What is left out. Complete once the rows have been read. */
  warnings?: string[];
  /** Calls `onRow` for each row in order, with one cell for each column and the line on which the row starts. A row of a result file has its `result` too. */
  read(onRow: (cells: string[], line: number, result?: ResultCells) => void): Promise<void>;
};
