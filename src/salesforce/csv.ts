import Papa from 'papaparse';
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

// Made once: each call of Papa.parse leaves its rows in memory until a full collection.
const [lfParser, crlfParser] = (['\n', '\r\n'] as const).map((newline) => new Papa.Parser({ delimiter: ',', newline }));
const FIRST_ROW_ENDS_IN_CRLF = /^(?:"[^"]*"|[^"\n])*\r\n/;

/** The rows of well-formed CSV, such as a batch's body or a query's results. */
export function parseCsv(bytes: Buffer): string[][] {
  const text = new TextDecoder().decode(bytes);
  const parser = FIRST_ROW_ENDS_IN_CRLF.test(text) ? crlfParser : lfParser;
  const { data, errors } = parser.parse(text, 0, false) as Papa.ParseResult<string[]>;
  if (text.endsWith('\n')) data.pop();
  // In a single column an empty line is a row.
  const isTable = data.some((cells) => cells.length > 1);
  const rows = isTable ? data.filter((cells) => cells.length > 1 || cells[0] !== '') : data;
  if (errors.length > 0 || rows.some(({ length }) => length !== rows[0].length))
    throw new Error('The org sent CSV that is not well formed.');
  return rows;
}

/** The rows of a whole file that the org sent. One that breaks off inside a row is fetched again. */
export function parseReply(file: Buffer): string[][] {
  try {
    return parseCsv(file);
  } catch {
    throw new LostReply('a result file is cut short');
  }
}
