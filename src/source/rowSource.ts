/** Rows in, from a file or a query. A reader of files makes one with `openTable`. */
export type RowSource = {
  /** How messages name the source. */
  name: string;
  header: string[];
  /** Every cell of the header is in quotes, as an org's exports have it. */
  isQuoted?: boolean;
  /** Calls `onRow` for each row in order, with one cell for each column and the line on which the row starts. */
  read(onRow: (cells: string[], line: number) => void): Promise<void>;
};
