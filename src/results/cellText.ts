import { escapeFormula } from '../source/formulaEscape.js';

/** Semicolons and tabs too, since a spreadsheet may split on them. */
const NEEDS_QUOTES = /[",;\t\r\n]|^\s|\s$/;

/** A cell of a file that people open in a spreadsheet. */
export function cellText(cell: string): string {
  const escaped = escapeFormula(cell);
  return NEEDS_QUOTES.test(escaped) ? `"${escaped.replaceAll('"', '""')}"` : escaped;
}
