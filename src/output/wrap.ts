import { printable } from './text.js';

const WIDTH = 80;

/** Breaks `text` between words so that it fits 80 columns. `lead` starts the first line, and the rest hang below it. */
export function wrap(text: string, lead = ''): string {
  const lines = [lead];
  // A duration stays on one line.
  for (const word of printable(text).split(/ (?!(?:s|min|h)\b)(?<!(?:min|\d h) (?=\d))/)) {
    const line = lines[lines.length - 1];
    if (line.length === lead.length) lines[lines.length - 1] += word;
    else if (line.length + word.length < WIDTH) lines[lines.length - 1] += ` ${word}`;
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
