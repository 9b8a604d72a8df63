import type { RecordPieces, SourceRecord } from './sourceRecord.js';
import { shownText } from './typedCell.js';

const MOST_LINES = 10;
// The sign is often garbled or lost on the way.
const COPYRIGHT = /^Copyright \S{0,3} ?\d{4}[\d–-]* salesforce(?:\.com)?, inc\./i;
const CONFIDENTIAL = /^Confidential Information - Do Not Distribute$/i;
const TOTAL = /^(?:Grand )?Totals?(?: ?\([\d,. ]+ records?\))?$/i;
const AGGREGATE = /^(?:Sum|Count|Avg|Average|Min|Max|Unique Count)$/i;
const FIGURE = /^(?:[A-Z]{3} )?[^\p{L}]+$/u;
const ROW_COUNT = /^\((\d+) row(?:s|\(s\))?(?: affected)?\)$/;
const COMPLETION_TIME = /^Completion time: \d/;

/** Dashes under a column's name. */
export const isRule = (cell: string): boolean => /^\s*[-=]{2,}\s*$/.test(cell);

/** Leaves out the lines that Salesforce adds below a report, or a database below its rows, and tells `onFooter` the first. */
export async function* withoutReportFooter(
  pieces: RecordPieces,
  onFooter: (first: SourceRecord, kind: 'footer' | 'rowCount') => void,
): RecordPieces {
  let held: SourceRecord[] = [];
  const top: SourceRecord[] = [];
  let count = 0;
  try {
    for await (const piece of pieces) {
      if (count < 2) top.push(...piece.slice(0, 2));
      count += piece.length;
      const records = held.concat(piece);
      held = records.splice(-MOST_LINES);
      yield records;
    }
  } catch (error) {
    // A fault in one of these rows comes first in the file.
    yield held;
    throw error;
  }
  const rowCount = rowCountStart(held, top, count);
  const footer = held.splice(rowCount ?? footerStart(held));
  yield held;
  if (footer.length > 0) onFooter(footer[0], rowCount === undefined ? 'footer' : 'rowCount');
}

/** psql and sqlcmd end with "(2 rows)" or the like, and SSMS adds the time. Only the right number proves such a line. */
function rowCountStart(last: SourceRecord[], [header, second]: SourceRecord[], count: number): number | undefined {
  const alone = last.map(({ cells }) => (cells.length === 1 ? cells[0].trim() : ''));
  const start = alone.findLastIndex((text) => !COMPLETION_TIME.test(text));
  const stated = ROW_COUNT.exec(alone[start] ?? '')?.[1];
  if (stated === undefined || last[start] === header) return undefined;
  const notRows = second.cells.every(isRule) ? 2 : 1;
  // A row of nothing but nulls is a blank line, and is counted too.
  const [fewest, most] = [count - (last.length - start) - notRows, last[start].line - header.line - notRows];
  return fewest <= Number(stated) && Number(stated) <= most ? start : undefined;
}

const filledIn = ({ cells }: SourceRecord): string[] => cells.map((cell) => shownText(cell).trim()).filter(Boolean);

/** Only Salesforce's own notices prove a footer: without them, a last row named Total is a row. */
function footerStart(records: SourceRecord[]): number {
  const rows = records.map(filledIn);
  const oneCellFrom = rows.findLastIndex((cells) => cells.length > 1) + 1;
  const notice = rows.findIndex(([text], at) => at >= oneCellFrom && (COPYRIGHT.test(text) || CONFIDENTIAL.test(text)));
  // Alone, the confidentiality notice could be a record's title, unless it ends the file.
  if (notice < 0 || (notice < rows.length - 1 && !rows.slice(notice).some(([text]) => COPYRIGHT.test(text))))
    return records.length;

  // A Classic report has a blank line and its own name above the notices. A Lightning report has its totals there.
  const isNamed = notice > oneCellFrom && !records[notice].afterBlank && records[notice - 1].afterBlank;
  const start = isNamed ? notice - 1 : notice;
  let total = start - 1;
  while (total >= 0 && AGGREGATE.test(rows[total][0]) && areFigures(rows[total])) total--;
  if (total < 0 || !TOTAL.test(rows[total][0]) || !areFigures(rows[total].slice(1))) return start;
  // Below a Classic report's last row there is a blank line and no total, so there the word is a record's name.
  const isLabelled = rows.slice(total, start).some((cells) => cells.some((cell) => AGGREGATE.test(cell)));
  return isNamed && !isLabelled && !records[total].afterBlank ? start : total;
}

const areFigures = (cells: string[]): boolean => cells.every((cell) => AGGREGATE.test(cell) || FIGURE.test(cell));
