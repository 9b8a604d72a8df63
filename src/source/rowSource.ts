/** Raw rows in: a CSV file, or a query of a source org. */
export type RowSource = {
  /** How messages name the source. */
  name: string;
  header: string[];
  /** Calls `onRow` for each row in order, with one cell for each column and the line on which the row starts. */
  read(onRow: (cells: string[], line: number) => void): Promise<void>;
};
