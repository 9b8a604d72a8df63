import { parse } from 'csv-parse/sync';
import { LostReply } from '../errors.js';

const NEEDS_QUOTES = /[",\r\n]|^\s|\s$/;

const csvCell = (cell: string): string => (NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** One line of CSV. It runs on every row, where csv-stringify takes three times as long. */
export function csvLine(cells: string[]): string {
  let line = csvCell(cells[0]);
  for (let column = 1; column < cells.length; column++) line += `,${csvCell(cells[column])}`;
  // An empty line is no row at all.
  return line === '' ? '""\n' : `${line}\n`;
}

/** The header and rows of a batch's body. */
export const parseBody = (body: Buffer): string[][] => parse(body, { bom: true });

/** The rows of a file that the org sent. One that breaks off inside a row is fetched again. */
export function parseReply(file: Buffer): string[][] {
  try {
    return parse(file, { bom: true, skip_empty_lines: true });
  } catch {
    throw new LostReply('a result file is cut short');
  }
}
