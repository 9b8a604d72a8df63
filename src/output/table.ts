import chalk from 'chalk';
import { count, printable } from '../model/text.js';

/** Aligned columns, with numbers to the right. sf's own table draws with React, which would double the time of `status`. */
export function table(header: string[], rows: Array<Array<string | number>>): string {
  const texts = rows.map((row) => row.map((cell) => (typeof cell === 'number' ? count(cell) : printable(cell))));
  const widths = header.map((name, column) =>
    texts.reduce((widest, row) => Math.max(widest, row[column].length), name.length),
  );
  const line = (cells: string[]): string =>
    cells
      .map((cell, column) =>
        typeof rows[0]?.[column] === 'number' ? cell.padStart(widths[column]) : cell.padEnd(widths[column]),
      )
      .join('  ')
      .trimEnd();
  return [chalk.bold(line(header)), ...texts.map(line)].join('\n');
}
