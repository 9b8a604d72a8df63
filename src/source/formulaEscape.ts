// Leading apostrophes are looked past, so that a cell which already seems escaped gets one more and comes back whole.
const FORMULA_START = /^'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^'*-\d[\d.,]*(?:e[+-]?\d+)?$/i;

const wouldRun = (cell: string): boolean => FORMULA_START.test(cell) && !NEGATIVE_NUMBER.test(cell);

// A spreadsheet that splits on semicolons or tabs starts a cell there, and at a line break, whatever the quotes say.
// After a line break, a plain item of a list is left alone.
const INNER_BREAK = /[;\t\r\n]/;
const INNER_FORMULA = String.raw`(?:(?<=[;\t]'*)(?=['" ]*(?!-\d[\d.]*(?:;|$))[=+\-@＝＋－＠])|(?=['" ]*(?:[=＝]|[+\-@＋－＠][^\r\n;\t]*[(|!])))`;
const [BEFORE_INNER, ESCAPED_INNER] = ['', "'"].map((mark) => new RegExp(`([;\\t\\r\\n])${mark}${INNER_FORMULA}`, 'g'));

/** Puts an apostrophe before whatever a spreadsheet would run as a formula. */
export function escapeFormula(cell: string): string {
  const escaped = INNER_BREAK.test(cell) ? cell.replace(BEFORE_INNER, "$1'") : cell;
  return wouldRun(escaped) ? `'${escaped}` : escaped;
}

export function unescapeFormula(cell: string): string {
  if (!cell.includes("'")) return cell;
  return (cell.startsWith("'") && wouldRun(cell) ? cell.slice(1) : cell).replace(ESCAPED_INNER, '$1');
}
