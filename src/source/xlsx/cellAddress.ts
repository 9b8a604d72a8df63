const [A, Z] = [65, 90];

/** Columns count from 0 and rows from 1. */
export const addressOf = (column: number, row: number): string => `${columnLetters(column)}${row}`;

export const columnLetters = (column: number): string =>
  (column < 26 ? '' : columnLetters(Math.floor(column / 26) - 1)) + String.fromCharCode(A + (column % 26));

export function columnIn(address: string): number {
  let column = 0;
  for (let at = 0, code; (code = address.charCodeAt(at)) >= A && code <= Z; at++) column = column * 26 + code - A + 1;
  return column - 1;
}

export const rowIn = (address: string): number => Number(address.replace(/^[A-Z]+/, ''));
