import { CsvDialect } from './csvDialect.js';
import { type Layout, SEPARATORS } from './csvLayout.js';
import { messages } from './csvMessages.js';
import { readText, type TextFile } from './csvText.js';
import { quoted } from '../model/quoted.js';

/** Five times what Salesforce takes in a record, which leaves room for columns that are not loaded. */
const LONGEST_ROW = 2_000_000;

export type CsvRecord = { cells: string[]; line: number; afterBlank: boolean };

/** The file's records from the header on, a few hundred at a time. Blank ones are left out. */
export async function* readRecords(file: TextFile, layout: Layout): AsyncGenerator<CsvRecord[]> {
  const reader = new RecordReader(file.path, layout);
  let toSkip = layout.offset;
  for await (const text of readText(file)) {
    yield* reader.take(text.slice(Math.max(toSkip, 0)));
    toSkip -= text.length;
  }
  yield* reader.finish();
}

// Ctrl-Z ends the files of some old databases, and a code fence a table that was copied from a chat.
const isBlank = (cell: string): boolean => cell.trim() === '' || cell === '\x1a' || cell === '```';

/** A last CR may be half of a CRLF. */
const endOfLastLine = (text: string): number => text.lastIndexOf('\n') + 1 || text.slice(0, -1).lastIndexOf('\r') + 1;

/** Numbers the rows by their lines, and carries an unfinished one over to the next piece of text. */
class RecordReader {
  private readonly dialect: CsvDialect;
  private header?: string[];
  private unfinished = '';
  private line: number;
  private afterBlank = false;

  public constructor(
    private readonly path: string,
    { delimiter, headerLine, padded }: Layout,
  ) {
    this.dialect = new CsvDialect(SEPARATORS[delimiter], padded);
    this.line = headerLine;
  }

  /** The rows before a fault come first, since one of them may have a fault of its own. */
  public *take(piece: string): Generator<CsvRecord[]> {
    const text = this.unfinished + piece;
    const end = endOfLastLine(text);
    const { rows, heights, rest, beforeStrayQuote } = this.dialect.rowsIn(text.slice(0, end));
    this.unfinished = rest + text.slice(end);

    const records: CsvRecord[] = [];
    rows.forEach((cells, row) => {
      const blank = cells.every(isBlank);
      if (!blank) records.push({ cells, line: this.line, afterBlank: this.afterBlank });
      this.afterBlank = blank;
      this.line += heights?.[row] ?? 1;
    });
    this.header ??= records[0]?.cells;
    if (records.length > 0) yield records;
    if (beforeStrayQuote !== undefined) throw this.faultIn(beforeStrayQuote, 'strayQuote');
    if (this.unfinished.length > LONGEST_ROW) throw this.faultIn(this.unfinished, 'endlessRow');
  }

  public *finish(): Generator<CsvRecord[]> {
    yield* this.take('\n');
    if (this.unfinished !== '') throw this.faultIn(this.unfinished, 'unclosedQuote');
  }

  private faultIn(row: string, kind: 'strayQuote' | 'endlessRow' | 'unclosedQuote'): Error {
    const { line, column, isQuoteOpen } = this.dialect.lastCellOf(row);
    const name = this.header?.[column];
    const place = [this.path, this.line + line, `${column + 1}${name ? ` (${quoted(name.trim())})` : ''}`];
    return messages.createError(`error.${isQuoteOpen ? 'unclosedQuote' : kind}`, place);
  }
}
