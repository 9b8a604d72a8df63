import Papa from 'papaparse';
import { countBreaks, LINE_BREAK, linesOf } from './csvText.js';

export type Rows = {
  rows: string[][];
  /** The number of lines that each row takes up. Absent where that is one for all. */
  heights?: number[];
  /** The text from the first row that is unfinished or faulty. */
  rest: string;
  /** That row as far as a cell that has text outside its quotes. */
  beforeStrayQuote?: string;
};

/** Where a cell is in its row, counted from 0. */
export type CellPlace = { line: number; column: number; isQuoteOpen: boolean };

const QUOTED = '"[^"]*(?:""[^"]*)*"?';

/** Fits Papa Parse, which knows one line ending and no padding, to files as people write them. */
export class CsvDialect {
  private readonly parser: Papa.Parser;
  private readonly paddedCell?: RegExp;
  private readonly quoteAfterSpace: RegExp;
  private readonly quotedCell: RegExp;

  /** `padded`: spaces stand around the delimiters, as in `Name, "City"`. */
  public constructor(delimiter: string, padded: boolean) {
    this.parser = new Papa.Parser({ delimiter, newline: '\n' });
    const cellEnds = `\\n${delimiter}`;
    const [cellStart, space] = [`(?<![^${cellEnds}])`, `[^\\S${cellEnds}]`];
    if (padded) this.paddedCell = new RegExp(`${cellStart}(?:${space}*${QUOTED})?[^${cellEnds}]*`, 'g');
    this.quoteAfterSpace = new RegExp(`(?:${space}|=)"`);
    this.quotedCell = new RegExp(`${cellStart}(${space}*=?)${QUOTED}`, 'g');
  }

  /** `text` is whole lines, from the start of a row. */
  public rowsIn(text: string): Rows {
    const plain = this.plain(text);
    const whole = this.parse(plain, true);
    const strayAt = Math.min(this.doubtfulQuoteIn(plain), (whole.errors[0]?.index ?? Infinity) - 1);
    const { data: rows, meta } = strayAt === Infinity ? whole : this.parse(plain.slice(0, strayAt), true);
    if (meta.cursor === plain.length && rows.length === countBreaks(plain)) return { rows, rest: '' };

    const { heights, lines } = restoreBreaks(rows, text.match(LINE_BREAK) ?? []);
    const rest = meta.cursor === plain.length ? '' : linesOf(text).slice(lines).join('');
    return { rows, heights, rest, ...(strayAt < Infinity && { beforeStrayQuote: plain.slice(meta.cursor, strayAt) }) };
  }

  /** The cell in which an unfinished row breaks off. */
  public lastCellOf(unfinished: string): CellPlace {
    const { data, errors } = this.parse(this.plain(unfinished), false);
    const before = data[0]?.slice(0, -1) ?? [];
    return { line: countBreaks(before.join()), column: before.length, isQuoteOpen: errors.length > 0 };
  }

  private plain(text: string): string {
    const lines = text.replace(/\r\n?/g, '\n');
    return this.paddedCell ? lines.replace(this.paddedCell, (cell) => cell.trim()) : lines;
  }

  private parse(plain: string, wholeRowsOnly: boolean): Papa.ParseResult<string[]> {
    return this.parser.parse(plain, 0, wholeRowsOnly) as Papa.ParseResult<string[]>;
  }

  /** A quote after other text, as in 5" disk, has one reading. After only spaces or "=" it may have been meant to open. */
  private doubtfulQuoteIn(plain: string): number {
    if (!this.quoteAfterSpace.test(plain)) return Infinity;
    return plain.matchAll(this.quotedCell).find(([, before]) => before !== '')?.index ?? Infinity;
  }
}

/** Gives the cells their own kind of line break back. `breaks` are all those of the text, in order. */
function restoreBreaks(rows: string[][], breaks: string[]): { heights: number[]; lines: number } {
  let lines = 0;
  const heights = rows.map((cells) => {
    const first = lines;
    cells.forEach((cell, column) => {
      if (cell.includes('\n')) cells[column] = cell.replaceAll('\n', () => breaks[lines++]);
    });
    return ++lines - first;
  });
  return { heights, lines };
}
