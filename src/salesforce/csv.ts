import { csvParseRows } from 'd3-dsv';
import { LostReply } from '../model/errors.js';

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

/** Text is best for a large reply: many large buffers make V8 sweep its whole heap, where text dies young. */
type Csv = Buffer | string;

const textOf = (csv: Csv): string => (typeof csv === 'string' ? csv : new TextDecoder().decode(csv));

type OnRow = (cells: string[]) => void;

/** Visits the rows of well-formed CSV, such as a batch's body or a query's results, and holds none. */
export function eachCsvRow(csv: Csv, visit: OnRow): void {
  let [width, blanks] = [0, 0];
  // In a single column an empty line is a row, which only a later row can show.
  const visitBlanks = (): void => {
    for (; blanks > 0; blanks--) if (width <= 1) visit(['']);
  };
  csvParseRows(textOf(csv), (cells) => {
    if (cells.length === 1 && cells[0] === '') return void blanks++;
    if (cells.length !== (width ||= cells.length)) throw new Error('The org sent CSV that is not well formed.');
    visitBlanks();
    visit(cells);
  });
  visitBlanks();
}

/** The same for a whole file that the org sent. One that breaks off inside a row is fetched again. */
export function eachReplyRow(file: Csv, visit: OnRow): void {
  const text = textOf(file);
  try {
    if (endsInQuotes(text)) throw new Error('A quote is left open.');
    eachCsvRow(text, visit);
  } catch {
    throw new LostReply('a result file is cut short');
  }
}

const collecting =
  (eachRow: typeof eachCsvRow) =>
  (csv: Csv): string[][] => {
    const rows: string[][] = [];
    eachRow(csv, (cells) => rows.push(cells));
    return rows;
  };

export const parseCsv = collecting(eachCsvRow);
export const parseReply = collecting(eachReplyRow);

/** Counts back only to the last quote that follows text, since that one can only be inside a quoted cell. */
function endsInQuotes(text: string): boolean {
  let quotes = 0;
  for (let at = text.length - 1; at >= 0; at--) {
    if (text[at] !== '"') continue;
    quotes++;
    if (at > 0 && !'",\r\n'.includes(text[at - 1])) return quotes % 2 === 0;
  }
  return quotes % 2 === 1;
}
