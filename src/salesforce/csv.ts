import { LostReply } from '../model/errors.js';

const [QUOTE, COMMA, NEWLINE, RETURN] = [...'",\n\r'].map((mark) => mark.charCodeAt(0));
const NEEDS_QUOTES = /[",\r\n]|^\s|\s$/;

const csvCell = (cell: string): string => (NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** One line of CSV. It runs on every row, where a library's general writer takes three times as long. */
export function csvLine(cells: string[]): string {
  let line = csvCell(cells[0]);
  for (let column = 1; column < cells.length; column++) line += `,${csvCell(cells[column])}`;
  // An empty line is no row at all.
  return line === '' ? '""\n' : `${line}\n`;
}

const BLANKS_BEFORE_TABLE = /^[\r\n]+(?=(?:"[^"]*")+,|[^"\r\n]*,)/;

const malformed = (): Error => new Error('The org sent CSV that is not well formed.');

/** Reads regular CSV row by row. It jumps from mark to mark, which is three times as fast as a general parser. */
export class CsvCursor {
  private readonly text: string;
  private at = 0;
  private width = 0;

  public constructor(bytes: Buffer) {
    this.text = new TextDecoder().decode(bytes);
    this.rewound();
  }

  public rewound(): this {
    this.at = BLANKS_BEFORE_TABLE.exec(this.text)?.[0].length ?? 0;
    return this;
  }

  /** The next row. With `places`, only the columns that have one are cut out, each into its place. */
  public next(places?: Array<number | undefined>): string[] | undefined {
    const { text, width } = this;
    let { at } = this;
    // In a single column an empty line is a row.
    while (width > 1 && at < text.length && isLineEnd(text.charCodeAt(at))) at++;
    if (at >= text.length) return undefined;

    const cells: string[] = [];
    let column = 0;
    for (let mark = COMMA; mark === COMMA; column++) {
      const place = places ? places[column] : column;
      let end: number;
      if (text.charCodeAt(at) === QUOTE) {
        const firstQuote = (end = text.indexOf('"', at + 1));
        while (end >= 0 && end + 1 < text.length && text.charCodeAt(end + 1) === QUOTE)
          end = text.indexOf('"', end + 2);
        if (end < 0) throw malformed();
        if (place !== undefined)
          cells[place] = end === firstQuote ? text.slice(at + 1, end) : text.slice(at + 1, end).replaceAll('""', '"');
        end++;
      } else {
        for (end = at; end < text.length && (mark = text.charCodeAt(end)) !== COMMA && !isLineEnd(mark);) end++;
        if (place !== undefined) cells[place] = text.slice(at, end);
      }
      mark = end < text.length ? text.charCodeAt(end) : NEWLINE;
      if (mark !== COMMA && !isLineEnd(mark)) throw malformed();
      at = mark === RETURN && text.charCodeAt(end + 1) === NEWLINE ? end + 2 : end + 1;
    }
    if (column !== (this.width ||= column)) throw malformed();
    this.at = at;
    return cells;
  }

  public rest(places?: Array<number | undefined>): string[][] {
    const rows = [];
    for (let cells; (cells = this.next(places));) rows.push(cells);
    return rows;
  }
}

const isLineEnd = (mark: number): boolean => mark === NEWLINE || mark === RETURN;

/** The rows of well-formed CSV, such as a batch's body or a query's results. */
export const parseCsv = (bytes: Buffer): string[][] => new CsvCursor(bytes).rest();

/** Reads a whole file that the org sent. One that breaks off inside a row is fetched again. */
export function readReply<T>(file: Buffer, read: (rows: CsvCursor) => T): T {
  try {
    return read(new CsvCursor(file));
  } catch {
    throw new LostReply('a result file is cut short');
  }
}

export const parseReply = (file: Buffer): string[][] => readReply(file, (rows) => rows.rest());
