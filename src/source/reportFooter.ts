import type { CsvRecord } from './csvRecords.js';

const MOST_LINES = 8;
const COPYRIGHT = /^Copyright \(c\) [\d-]+ salesforce(?:\.com)?, inc\./i;

/** Leaves out the lines that Salesforce adds below an exported report: its name, a copyright notice, who ran it. */
export async function* withoutReportFooter(pieces: AsyncIterable<CsvRecord[]>): AsyncGenerator<CsvRecord[]> {
  let held: CsvRecord[] = [];
  for await (const piece of pieces) {
    const records = held.concat(piece);
    held = records.splice(footerStart(records));
    yield records;
  }
  if (!held.some(({ cells }) => COPYRIGHT.test(cells[0]))) yield held;
}

/** Where the last few records begin, if they follow a blank line and have text in their first cell alone. */
function footerStart(records: CsvRecord[]): number {
  for (let index = records.length - 1; index >= Math.max(0, records.length - MOST_LINES); index--) {
    if (records[index].cells.slice(1).some(Boolean)) break;
    if (records[index].afterBlank) return index;
  }
  return records.length;
}
