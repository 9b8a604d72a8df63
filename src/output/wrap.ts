import { stripVTControlCharacters } from 'node:util';
import { printable } from '../model/text.js';

export const WIDTH = 80;
const COMMAND = /(?:^ *|: )sf [a-z]/;
/** Two gaps between columns. A table that ends in sentences has one. */
const TABLE_ROW = /\S {2,}\S.* {2,}\S/;
/** An indent, with the dash or the count that starts an item of a list. */
const LEAD = /^ *(?:- |[\d,]+ {2})?/;

export const widthOf = (text: string): number => stripVTControlCharacters(text).length;

/** Breaks `text` between words so that it fits 80 columns. `lead` starts the first line, and the rest hang below it. */
export function wrap(text: string, lead = ''): string {
  return breakLine(printable(text), lead, WIDTH);
}

/** Breaks the lines of `text` that are wider than a terminal, except a table's and those that hold a command to paste. */
export const fitted = (text: string, columns?: number): string =>
  columns
    ? text.replace(/^.+$/gm, (line) => {
        const plain = stripVTControlCharacters(line);
        if (plain.length <= columns || COMMAND.test(plain) || TABLE_ROW.test(plain)) return line;
        const lead = LEAD.exec(line)?.[0] ?? '';
        return breakLine(line.slice(lead.length), lead, columns);
      })
    : text;

function breakLine(text: string, lead: string, width: number): string {
  const lines = [lead];
  // A duration stays on one line.
  for (const word of text.split(/ (?!(?:s|min|h)\b)(?<!(?:min|\d h) (?=\d))/)) {
    const line = lines[lines.length - 1];
    if (line.length === lead.length) lines[lines.length - 1] += word;
    else if (widthOf(line) + widthOf(word) < width) lines[lines.length - 1] += ` ${word}`;
    else lines.push(' '.repeat(lead.length) + word);
  }
  return lines.join('\n');
}

/** Sets the sections that have lines apart by blank lines. */
export const sections = (...parts: string[][]): string =>
  parts
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
