import type { Step } from '../model/plan.js';
import { CsvDialect } from './csvDialect.js';
import { messages } from './csvMessages.js';
import { linesOf, readText, type TextFile } from './csvText.js';
import { quoted } from '../model/quoted.js';

export type Delimiter = NonNullable<Step['delimiter']>;

/** The usual ones come first, and win a tie. */
export const SEPARATORS: Record<Delimiter, string> = {
  COMMA: ',',
  SEMICOLON: ';',
  TAB: '\t',
  PIPE: '|',
  CARET: '^',
  BACKQUOTE: '`',
};

const HEAD_CHARACTERS = 60_000;
const HEAD_ROWS = 60;
const TITLE_ROWS = 4;
const SEP_LINE = /^"?sep=([^\r\n])"?[,;\t ]*(?=[\r\n]|$)/i;

/** Where a file's table starts, and how its cells are set apart. */
export type Layout = {
  delimiter: Delimiter;
  headerLine: number;
  /** The number of characters before the header. */
  offset: number;
  /** Spaces stand around the delimiters, as in `Name, "City"`. */
  padded: boolean;
  /** The first line of text above the header, if any. */
  title?: string;
};

export type LayoutHints = {
  delimiter?: Delimiter;
  /** Helps to tell a title from the header. */
  isColumnName?: (text: string) => boolean;
};

type Row = { cells: string[]; filled: string[]; line: number; afterBlank: boolean };
/** A row that may be the header. Ranks are compared number by number, and the highest wins. */
type Candidate = { row: Row; rank: number[] };

export async function findLayout(file: TextFile, hints: LayoutHints): Promise<Layout> {
  const head = await readHead(file);
  const sepLine = SEP_LINE.exec(head);
  const stated = hints.delimiter ?? (sepLine ? delimiterOf(sepLine[1], file) : undefined);
  const text = `${head.slice(sepLine?.[0].length)}\n`;

  const readings = (stated ? [stated] : (Object.keys(SEPARATORS) as Delimiter[])).map((delimiter) => ({
    delimiter,
    rows: looseRows(text, SEPARATORS[delimiter]),
  }));
  const candidates = readings.flatMap(({ delimiter, rows }) =>
    [...byNames(rows, hints.isColumnName), ...byShape(rows)].map((found) => ({ ...found, delimiter, top: rows[0] })),
  );
  const best = candidates.sort((one, other) => compareRanks(other.rank, one.rank)).at(0);

  const delimiter = best?.delimiter ?? readings[0].delimiter;
  const headerLine = best?.row.line ?? (sepLine ? 2 : 1);
  const lines = linesOf(head).slice(0, headerLine);
  return {
    delimiter,
    headerLine,
    offset: lines.slice(0, headerLine - 1).join('').length,
    padded: isPadded(lines.at(-1) ?? '', SEPARATORS[delimiter]),
    title: best && best.top !== best.row ? best.top.filled.join(' ') : undefined,
  };
}

async function readHead(file: TextFile): Promise<string> {
  let head = '';
  for await (const text of readText(file)) {
    head += text;
    if (head.length >= HEAD_CHARACTERS) break;
  }
  if (/^[^\r\n\0]*\0/.test(head)) throw messages.createError('error.notText', [file.path]);
  return head;
}

function delimiterOf(separator: string, file: TextFile): Delimiter {
  const known = Object.entries(SEPARATORS).find(([, character]) => character === separator);
  if (!known) throw messages.createError('error.unknownDelimiter', [file.path, quoted(separator)]);
  return known[0] as Delimiter;
}

/** The first rows that are not blank, as far as they can be read. Faults are left for the strict reading to report. */
function looseRows(text: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  let line = 1;
  let afterBlank = false;
  for (const { cells, height } of tolerantRows(text, delimiter).take(HEAD_ROWS)) {
    const filled = cells.map((cell) => cell.trim()).filter(Boolean);
    if (filled.length > 0) rows.push({ cells, filled, line, afterBlank });
    afterBlank = filled.length === 0;
    line += height;
  }
  return rows;
}

/** A row with a stray quote, as a title may have, is cut at every delimiter. */
function* tolerantRows(text: string, delimiter: string): Generator<{ cells: string[]; height: number }> {
  const dialect = new CsvDialect(delimiter, true);
  let lines: string[] = [];
  for (const line of linesOf(text)) {
    // Only a quote can end a cell that has run over a line.
    if (lines.push(line) > 1 && !line.includes('"')) continue;
    const { rows, beforeStrayQuote } = dialect.rowsIn(lines.join(''));
    if (rows.length === 0 && beforeStrayQuote === undefined) continue;
    yield { cells: rows[0] ?? lines.join('').split(delimiter), height: lines.length };
    lines = [];
  }
}

/** Rows made mostly of column names. Values such as "Phone" are names too, so the row must also stand out from those above. */
function byNames(rows: Row[], isColumnName: LayoutHints['isColumnName']): Candidate[] {
  if (!isColumnName) return [];
  let widestAbove = 0;
  let namesAbove = 0;
  return rows.flatMap((row, index) => {
    const width = row.filled.length;
    const names = new Set(row.filled.filter(isColumnName)).size;
    const followsTitle = index <= TITLE_ROWS && namesAbove === 0 && (row.afterBlank || width === 1);
    const fits = names * 2 >= width && (width > widestAbove || followsTitle);
    widestAbove = Math.max(widestAbove, width);
    namesAbove += names;
    return fits ? [{ row, rank: [names, -row.line, row.cells.length] }] : [];
  });
}

/** The first row that is about as wide as the table, which is the rows of the commonest length. */
function byShape(rows: Row[]): Candidate[] {
  const lengths = Map.groupBy(rows, (row) => row.cells.length);
  const table = [...lengths.values()].reduce((most, group) => (group.length >= most.length ? group : most), []);
  const extent = (row: Row): number => row.cells.findLastIndex((cell) => cell.trim() !== '') + 1;
  const width = Math.max(...table.map(extent));
  const row = rows.find(
    (each) => extent(each) >= width || (each.filled.length * 2 > width && (table.includes(each) || each === rows[0])),
  );
  if (!row) return [];
  const splits = [table[0], row].map(({ cells }) => Number(cells.length > 1));
  return [{ row, rank: [0, ...splits, table.length / rows.length, row.filled.length] }];
}

const compareRanks = (one: number[], other: number[]): number =>
  one.map((value, index) => value - other[index]).find(Boolean) ?? 0;

function isPadded(header: string, separator: string): boolean {
  const gaps = header.replace(/"[^"]*"/g, 'x').trim();
  return gaps.includes(`${separator} `) || gaps.includes(` ${separator}`);
}
