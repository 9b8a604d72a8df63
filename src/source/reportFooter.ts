import type { RecordPieces, SourceRecord } from './sourceRecord.js';
import { shownText } from './typedCell.js';

const MOST_LINES = 10;
// The sign is often garbled or lost on the way.
const COPYRIGHT = /^Copyright \S{0,3} ?\d{4}[\d–-]* salesforce(?:\.com)?, inc\./i;
const CONFIDENTIAL = /^Confidential Information - Do Not Distribute$/i;
const TOTAL = /^(?:Grand )?Totals?(?: ?\([\d,. ]+ records?\))?$/i;
const AGGREGATE = /^(?:Sum|Count|Avg|Average|Min|Max|Unique Count)$/i;
const FIGURE = /^(?:[A-Z]{3} )?[^\p{L}]+$/u;

/** Leaves out the lines that Salesforce adds below an exported report, and tells `onFooter` the first of them. */
export async function* withoutReportFooter(
  pieces: RecordPieces,
  onFooter: (first: SourceRecord) => void,
): RecordPieces {
  let held: SourceRecord[] = [];
  try {
    for await (const piece of pieces) {
      const records = held.concat(piece);
      held = records.splice(-MOST_LINES);
      yield records;
    }
  } catch (error) {
    // A fault in one of these rows comes first in the file.
    yield held;
    throw error;
  }
  const footer = held.splice(footerStart(held));
  yield held;
  if (footer.length > 0) onFooter(footer[0]);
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
