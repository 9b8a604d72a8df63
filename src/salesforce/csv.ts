import { csvParseRows } from 'd3-dsv';
import { LostReply } from '../model/errors.js';

const QUOTE = 0x22;
const BEFORE_OPENING_QUOTES = [...Buffer.from('",\r\n')];
const BOM_BYTES = 3;
const NEEDS_QUOTES = /[",\r\n]|^\s|\s$/;

const csvCell = (cell: string): string => (NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** One line of CSV. It runs on every row, where a library's general writer takes three times as long. */
export function csvLine(cells: string[]): string {
  let line = csvCell(cells[0]);
  for (let column = 1; column < cells.length; column++) line += `,${csvCell(cells[column])}`;
  // An empty line is no row at all.
  return line === '' ? '""\n' : `${line}\n`;
}

/** A cell as `csvLine` writes it, and the rest of its line. */
const OWN_CELL = '(?:(?:"[^"]*")+|[^,"\\n]*)';
const OWN_REST = '[^"\\n]*(?:"[^"]*"[^"\\n]*)*(?:\\n|$)';

/** The first of some lines that `csvLine` wrote. */
export const headerOf = (lines: string): string[] => csvParseRows(new RegExp(OWN_REST).exec(lines)?.[0] ?? '')[0];

/**
 * Visits one column below the header of lines that `csvLine` wrote, and never of a reply. It passes over the other cells
 * without making them. False if `visit` gave false, which ends it.
 */
export function eachCellIn(lines: string, column: number, visit: (cell: string) => boolean): boolean {
  const line = new RegExp(`(?:${OWN_CELL},){${column}}(${OWN_CELL})${OWN_REST}`, 'y');
  line.test(lines);
  while (line.lastIndex < lines.length) {
    const [, cell] = line.exec(lines) as RegExpExecArray;
    if (!visit(cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell)) return false;
  }
  return true;
}

type OnRow = (cells: string[]) => void;

/** Visits the rows of well-formed CSV, such as a batch's body or a query's results, and holds none. */
export function eachCsvRow(bytes: Buffer, visit: OnRow): void {
  let [width, blanks] = [0, 0];
  // In a single column an empty line is a row, which only a later row can show.
  const visitBlanks = (): void => {
    for (; blanks > 0; blanks--) if (width <= 1) visit(['']);
  };
  csvParseRows(new TextDecoder().decode(bytes), (cells) => {
    if (cells.length === 1 && cells[0] === '') return void blanks++;
    if (cells.length !== (width ||= cells.length)) throw new Error('The org sent CSV that is not well formed.');
    visitBlanks();
    visit(cells);
  });
  visitBlanks();
}

/** The same for a whole file that the org sent. One that breaks off inside a row is fetched again. */
export function eachReplyRow(file: Buffer, visit: OnRow): void {
  try {
    if (endsInQuotes(file)) throw new Error('A quote is left open.');
    eachCsvRow(file, visit);
  } catch {
    throw new LostReply('a result file is cut short');
  }
}

const collecting =
  (eachRow: typeof eachCsvRow) =>
  (bytes: Buffer): string[][] => {
    const rows: string[][] = [];
    eachRow(bytes, (cells) => rows.push(cells));
    return rows;
  };

export const parseCsv = collecting(eachCsvRow);
export const parseReply = collecting(eachReplyRow);

/** Counts back only to the last quote that follows text, since that one can only be inside a quoted cell. */
function endsInQuotes(file: Buffer): boolean {
  let quotes = 0;
  for (let at = file.length - 1; at >= 0; at--) {
    if (file[at] !== QUOTE) continue;
    quotes++;
    if (at > BOM_BYTES && !BEFORE_OPENING_QUOTES.includes(file[at - 1])) return quotes % 2 === 0;
  }
  return quotes % 2 === 1;
}
