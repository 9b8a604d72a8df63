import { CsvError, type Options, parse } from 'csv-parse/sync';
import { countBreaks } from './csvText.js';
import { SourceRecord } from './sourceRecord.js';

/** The width of a spreadsheet, which may pad every row to it. */
export const MOST_CELLS = 16_384;

export type Parsed = {
  records: SourceRecord[];
  /** The text from the first row that is unfinished or faulty, and the line on which that starts. */
  rest: string;
  line: number;
  fault?: 'unclosedQuote' | 'strayQuote' | 'tooManyCells';
};

const EMPTY_LINES = /^\s*[\r\n]/;

/** Parses whole lines of CSV, from the start of a row. */
export class CsvParser {
  private readonly options: Options;
  private readonly cellWithQuote: RegExp;

  /** `padded`: spaces stand around the delimiters, as in `Name, "City"`. */
  public constructor(
    delimiter: string,
    private readonly padded: boolean,
  ) {
    this.options = {
      delimiter,
      trim: padded,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      skip_empty_lines: true,
      // Keeps a line of a million delimiters from becoming a million cells.
      ignore_last_delimiters: MOST_CELLS + 1,
    };
    const ends = `\\r\\n${delimiter}`;
    const spaces = `[^\\S${ends}]*`;
    const spacesToEnd = `${spaces}(?=[${ends}])`;
    const quotedCell = `(${spaces}"[^"]*(?:""[^"]*)*"?)(?:${spacesToEnd})?`;
    const excelText = `(${spaces}="(?:[^"\\r\\n]|"")*")${spacesToEnd}`;
    // After only spaces or "=", a quote may have been meant to open the cell.
    const quoteInText = `(?!${spaces}=?")([^"${ends}]+"[^${ends}]*)`;
    this.cellWithQuote = new RegExp(`(?<![^${ends}])(?:${quotedCell}|${excelText}|${quoteInText})`, 'g');
  }

  /** `text` starts on `line`. A run of empty lines gives one record without cells. */
  public parse(text: string, line: number): Parsed {
    const strict = this.parseStrictly(text, line);
    if (strict.fault !== 'strayQuote') return strict;
    const more = this.parseStrictly(this.requoted(strict.rest), strict.line);
    return { ...more, records: strict.records.concat(more.records) };
  }

  /** The cells of a faulty or unfinished row, up to the one in which it breaks off. */
  public cellsBeforeFault(row: string): string[] {
    const cells: string[] = [];
    try {
      parse(row, { ...this.options, to: 1, cast: (cell) => cells.push(cell) });
      cells.pop();
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
    }
    return cells;
  }

  private parseStrictly(text: string, line: number): Parsed {
    const bytes = Buffer.from(text);
    const records: SourceRecord[] = [];
    let fault: Parsed['fault'];
    let before = { bytes: 0, lines: 0, empty_lines: 0 };
    const onRecord: Options['on_record'] = (cells, info) => {
      if (cells.length > MOST_CELLS) throw new RangeError();
      const empty = info.empty_lines - before.empty_lines;
      if (empty > 0) records.push(new SourceRecord([], line));
      records.push(new SourceRecord(cells, (line += empty)));
      // csv-parse counts a CRLF inside quotes as two lines, so its count only tells whether a cell has a break.
      line += info.lines - before.lines - empty > 1 ? 1 + countBreaks(cells.join()) : 1;
      before = info;
      return null;
    };
    try {
      // Each further line ending is looked for at every byte.
      parse(bytes, { ...this.options, on_record: onRecord, ...(!text.includes('\r') && { record_delimiter: '\n' }) });
    } catch (error) {
      fault = faultOf(error);
    }
    const rest = bytes.toString('utf8', before.bytes);
    const empty = EMPTY_LINES.exec(rest)?.[0] ?? '';
    if (empty) records.push(new SourceRecord([], line));
    return { records, rest: rest.slice(empty.length), line: line + countBreaks(empty), fault };
  }

  /**
   * Spells `5" disk`, `="007"` and `"a" ` as RFC 4180 does. The option relax_quotes would let a quote that was never
   * closed swallow the rows up to the next one, and would cut `="a,b"` in two.
   */
  private requoted(text: string): string {
    return text.replace(this.cellWithQuote, (_, quotedCell?: string, excelText?: string, other?: string) => {
      const cell = excelText ?? other ?? '';
      return quotedCell ?? `"${(this.padded ? cell.trim() : cell).replaceAll('"', '""')}"`;
    });
  }
}

function faultOf(error: unknown): Parsed['fault'] {
  if (error instanceof RangeError) return 'tooManyCells';
  if (!(error instanceof CsvError)) throw error;
  if (error.column === MOST_CELLS) return 'tooManyCells';
  return error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'unclosedQuote' : 'strayQuote';
}
