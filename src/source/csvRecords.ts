import type { SfError } from '@salesforce/core';
import { type CsvError, Parser } from 'csv-parse';
import { type Layout, SEPARATORS } from './csvLayout.js';
import { messages } from './csvMessages.js';
import { countBreaks, readText, type TextFile } from './csvText.js';
import { quoted } from './quoted.js';

/** Five times what Salesforce takes in a record, which leaves room for columns that are not loaded. */
const LONGEST_ROW = 2_000_000;

export type CsvRecord = { cells: string[]; line: number; afterBlank: boolean };

/** The file's records from the header on, a few hundred at a time. Blank ones are left out. */
export async function* readRecords(file: TextFile, layout: Layout): AsyncGenerator<CsvRecord[]> {
  const parser = new RecordParser(file.path, layout);
  let toSkip = layout.offset;
  for await (const text of readText(file)) {
    yield* parser.feed(text.slice(Math.max(toSkip, 0)));
    toSkip -= text.length;
  }
  yield* parser.feed(undefined);
}

// Ctrl-Z ends the files of some old databases, and a code fence a table that was copied from a chat.
const isBlank = (cell: string): boolean => cell.trim() === '' || cell === '\x1a' || cell === '```';

/** Takes each record as csv-parse finds it, since the options that would tell its line halve the speed. */
class RecordParser extends Parser {
  declare private readonly state: {
    field: { toString(encoding: string): string };
    record: string[];
    quoting: boolean;
    recordHasError: boolean;
    expectedRecordLength: number;
  };

  private records: CsvRecord[] = [];
  private header?: string[];
  private fault?: SfError;
  /** Lines above the header, and those that the records so far took up. */
  private linesTaken: number;
  private linesByParser = 0;
  private emptyLines = 0;
  private afterBlank = false;
  private charactersInRow = 0;

  public constructor(
    private readonly path: string,
    { delimiter, headerLine, padded }: Layout,
  ) {
    super({
      delimiter: SEPARATORS[delimiter],
      record_delimiter: ['\r\n', '\n', '\r'],
      trim: padded,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_error: true,
    });
    this.linesTaken = headerLine - 1;
    this.on('skip', (error: CsvError) => this.onFault(error));
  }

  private get line(): number {
    return this.linesTaken + this.info.empty_lines + 1;
  }

  /** Parses the next piece of text, or what is left when there is none. */
  public async *feed(text: string | undefined): AsyncGenerator<CsvRecord[]> {
    const before = this.line;
    await new Promise((resolve) => (text === undefined ? this.end(resolve) : this.write(text, resolve)));
    this.charactersInRow = this.line === before ? this.charactersInRow + (text?.length ?? 0) : 0;
    if (this.charactersInRow > LONGEST_ROW) this.stopAt(this.state.quoting ? 'unclosedQuote' : 'endlessRow');
    if (this.records.length > 0) yield this.records;
    this.records = [];
    if (this.fault) throw this.fault;
  }

  public override push(cells: string[] | null): boolean {
    if (cells === null || this.fault) return true;
    const { line } = this;
    const { lines, empty_lines: emptyLines } = this.info;
    // The parser counts a CRLF in quotes twice, so its count only shows whether the record has breaks at all.
    const hasBreaks = lines - emptyLines - this.linesByParser > 1;
    this.linesByParser = lines - emptyLines;
    this.linesTaken += hasBreaks ? 1 + countBreaks(cells.join()) : 1;

    const blank = cells.every(isBlank);
    if (!blank) this.records.push({ cells, line, afterBlank: this.afterBlank || emptyLines > this.emptyLines });
    if (!blank) this.header ??= cells;
    this.afterBlank = blank;
    this.emptyLines = emptyLines;
    // Otherwise it builds an error, only to drop it, for each row that lacks the header's trailing delimiters.
    this.state.expectedRecordLength = cells.length;
    return true;
  }

  private onFault({ code }: CsvError): void {
    // A quote after other text, as in 5" disk, has one reading. After only spaces or "=" it may have been meant to open.
    if (code === 'INVALID_OPENING_QUOTE' && !/^\s*=?$/.test(this.state.field.toString('utf8'))) {
      this.state.recordHasError = false;
    } else {
      this.stopAt(code === 'CSV_QUOTE_NOT_CLOSED' ? 'unclosedQuote' : 'strayQuote');
    }
  }

  private stopAt(kind: 'unclosedQuote' | 'strayQuote' | 'endlessRow'): void {
    if (this.fault) return;
    const { record } = this.state;
    const name = this.header?.[record.length];
    const column = `${record.length + 1}${name ? ` (${quoted(name.trim())})` : ''}`;
    this.fault = messages.createError(`error.${kind}`, [this.path, this.line + countBreaks(record.join()), column]);
  }
}
