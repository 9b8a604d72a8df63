// Leading apostrophes are looked past, so that a cell which already seems escaped gets one more and comes back whole.
const FORMULA_START = /^'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^'*-\d[\d.,]*(?:e[+-]?\d+)?$/i;

const wouldRun = (cell: string): boolean => FORMULA_START.test(cell) && !NEGATIVE_NUMBER.test(cell);

/** Puts an apostrophe before a cell that a spreadsheet would run as a formula. */
export const escapeFormula = (cell: string): string => (wouldRun(cell) ? `'${cell}` : cell);

export const unescapeFormula = (cell: string): string =>
  cell.startsWith("'") && wouldRun(cell) ? cell.slice(1) : cell;
