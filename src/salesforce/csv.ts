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

const FIRST_ROW_ENDS_IN_CRLF = /^(?:"[^"]*"|[^"\n])*\r\n/;

/** The rows of well-formed CSV, such as a batch's body or a query's results. */
export function parseCsv(bytes: Buffer): string[][] {
  const text = new TextDecoder().decode(bytes);
  const found: string[][] = [];
  let faults = 0;
  Papa.parse<string[]>(text, {
    delimiter: ',',
    newline: FIRST_ROW_ENDS_IN_CRLF.test(text) ? '\r\n' : '\n',
    step({ data, errors }) {
      found.push(data);
      faults += errors.length;
    },
  });
  // Whatever Papa Parse can still reach stays in memory until a full collection, so the rows are taken out of reach.
  const data = found.splice(0);
  if (text.endsWith('\n')) data.pop();
  // In a single column an empty line is a row.
  const isTable = data.some((cells) => cells.length > 1);
  const rows = isTable ? data.filter((cells) => cells.length > 1 || cells[0] !== '') : data;
  if (faults > 0 || rows.some(({ length }) => length !== rows[0].length))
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
