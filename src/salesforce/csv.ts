import { csvParseRows } from 'd3-dsv';
import { LostReply } from '../model/errors.js';

const QUOTE = 0x22;
const NEEDS_QUOTES = /[",\r\n]|^\s|\s$/;

const csvCell = (cell: string): string => (NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** One line of CSV. It runs on every row, where a library's general writer takes three times as long. */
export function csvLine(cells: string[]): string {
  let line = csvCell(cells[0]);
  for (let column = 1; column < cells.length; column++) line += `,${csvCell(cells[column])}`;
  // An empty line is no row at all.
  return line === '' ? '""\n' : `${line}\n`;
}

/** The rows of well-formed CSV, such as a batch's body or a query's results. */
export function parseCsv(bytes: Buffer): string[][] {
  const data = csvParseRows(new TextDecoder().decode(bytes));
  // In a single column an empty line is a row.
  const isTable = data.some((cells) => cells.length > 1);
  const rows = isTable ? data.filter((cells) => cells.length > 1 || cells[0] !== '') : data;
  if (rows.some(({ length }) => length !== rows[0].length))
    throw new Error('The org sent CSV that is not well formed.');
  return rows;
}

/** The rows of a whole file that the org sent. One that breaks off inside a row is fetched again. */
export function parseReply(file: Buffer): string[][] {
  try {
    if (endsInQuotes(file)) throw new Error('A quote is left open.');
    return parseCsv(file);
  } catch {
    throw new LostReply('a result file is cut short');
  }
}

function endsInQuotes(file: Buffer): boolean {
  let quotes = 0;
  for (let at = 0; at < file.length; at++) if (file[at] === QUOTE) quotes++;
  return quotes % 2 === 1;
}
