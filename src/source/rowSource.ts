import type { ResultCells } from './resultColumns.js';

/** Rows in, from a file or a query. A reader of files makes one with `openTable`. */
export type RowSource = {
  /** How messages name the source. */
  name: string;
  /** Of a workbook. */
  sheet?: string;
  header: string[];
  /** The address of a cell of a sheet, such as C7. */
  cellAt?(column: string, line: number): string | undefined;
  /** It has the mark of an org's exports. In CSV, every cell of the header is in quotes. */
  isQuoted?: boolean;
  /** What is left out. Complete once the rows have been read. */
  warnings?: string[];
  /** Calls `onRow` for each row in order, with one cell for each column and the line on which the row starts. Cells may be typed: see `typedCell.ts`. A row of a result file has its `result` too. */
  read(onRow: (cells: string[], line: number, result?: ResultCells) => void): Promise<void>;
};
