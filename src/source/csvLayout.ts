import type { Step } from '../model/plan.js';
import { quoted } from '../model/quoted.js';
import { CsvParser, MOST_CELLS } from './csvParser.js';
import { countBreaks, linesOf, readText, type TextFile } from './csvText.js';
import { findHeader, HEAD_ROWS, type IsColumnName } from './findHeader.js';
import { messages } from './messages.js';
import { SourceRecord } from './sourceRecord.js';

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
const SEP_LINE = /^"?sep=([^\r\n])"?[,;\t ]*(?=[\r\n]|$)/i;

/** Where a file's table starts, and how its cells are set apart. */
export type Layout = {
  delimiter: Delimiter;
  headerLine: number;
  /** The number of characters before the header. */
  offset: number;
  /** Spaces stand around the delimiters, as in `Name, "City"`. */
  padded: boolean;
  /** Every cell of the header is in quotes. */
  isQuoted: boolean;
  /** The first line of text above the header, if any. */
  title?: string;
};

export type LayoutHints = { delimiter?: Delimiter; isColumnName?: IsColumnName };

export async function findLayout(file: TextFile, hints: LayoutHints): Promise<Layout> {
  const head = await readHead(file);
  const sepLine = SEP_LINE.exec(head);
  const stated = hints.delimiter ?? (sepLine ? delimiterOf(sepLine[1], file) : undefined);
  const text = `${head.slice(sepLine?.[0].length)}\n`;

  const delimiters = stated ? [stated] : (Object.keys(SEPARATORS) as Delimiter[]);
  const readings = delimiters.map((delimiter) => [...tolerantRecords(text, SEPARATORS[delimiter]).take(HEAD_ROWS)]);
  const header = findHeader(readings, hints.isColumnName);

  const delimiter = delimiters[header?.reading ?? 0];
  const headerLine = header?.line ?? (sepLine ? 2 : 1);
  const lines = linesOf(head).slice(0, headerLine);
  const headerText = lines.at(-1) ?? '';
  return {
    delimiter,
    headerLine,
    offset: lines.slice(0, headerLine - 1).join('').length,
    padded: isPadded(headerText, SEPARATORS[delimiter]),
    isQuoted: headerText
      .trim()
      .split(SEPARATORS[delimiter])
      .every((cell) => /^".+"$/.test(cell)),
    title: header?.title,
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

/** A row with a fault, as a title may have, is cut at every delimiter. The strict reading reports faults later. */
function* tolerantRecords(text: string, delimiter: string): Generator<SourceRecord> {
  const parser = new CsvParser(delimiter, true);
  let [row, line] = ['', 1];
  for (const next of linesOf(text)) {
    const isOpen = row !== '';
    row += next;
    // Only a quote without a partner can end a cell that has run over a line.
    if (isOpen && next.split('"').length % 2 === 1) continue;
    const { records, fault } = parser.parse(row, line);
    if (fault === 'unclosedQuote') continue;
    yield records[0] ?? new SourceRecord(row.split(delimiter, MOST_CELLS), line);
    [row, line] = ['', line + countBreaks(row)];
  }
}

function isPadded(header: string, separator: string): boolean {
  const gaps = header.replace(/"[^"]*"/g, 'x').trim();
  return gaps.includes(`${separator} `) || gaps.includes(` ${separator}`);
}
