import { quoted } from '../../model/quoted.js';
import { findHeader, HEAD_ROWS, type IsColumnName } from '../findHeader.js';
import { sourceMessages as messages } from '../messages.js';
import { type RecordPieces, SourceRecord } from '../sourceRecord.js';
import { openTable, type Table, type TableOptions } from '../table.js';
import { shownText } from '../typedCell.js';
import { addressOf } from './cellAddress.js';
import { nameOf, SheetReader } from './sheetReader.js';
import { SheetRemarks } from './sheetRemarks.js';
import { openWorkbook, type Sheet, type Workbook } from './workbook.js';

export type XlsxOptions = TableOptions & { sheet?: string; isColumnName?: IsColumnName };

/** Reads the header and the first rows of one sheet. Faults further down are found by `read`. */
export async function openXlsxFile(path: string, options: XlsxOptions): Promise<Table> {
  const book = await openWorkbook(path);
  const sheet = await chooseSheet(book, options.sheet);
  const name = nameOf(sheet);
  const head = await headOf(book, sheet);
  const { line = 1, title } = findHeader([head], options.isColumnName) ?? {};
  const names = head.find((record) => record.line === line)?.cells.map((cell) => cell.trim()) ?? [];
  names.length = names.findLastIndex(Boolean) + 1;

  let remarks: SheetRemarks;
  async function* records(): RecordPieces {
    remarks = new SheetRemarks(name, names, line);
    for await (const piece of new SheetReader(book, sheet, remarks).read()) {
      yield piece.flatMap((record) => {
        if (record.line > line) return padded(record, names.length);
        return record.line === line ? new SourceRecord(names, line) : [];
      });
    }
  }
  const table = await openTable({ name, title, records, addressOf }, options);
  return {
    ...table,
    sheet: sheet.name,
    isQuoted: book.isExport,
    cellAt: (column, row) => (names.includes(column) ? addressOf(names.indexOf(column), row) : undefined),
    async read(onRow) {
      let lastRow = line;
      await table.read((cells, row, result) => onRow(cells, (lastRow = row), result));
      table.warnings.push(...remarks.conclude(lastRow).filter((warning) => !table.warnings.includes(warning)));
    },
  };
}

/** The names of the visible sheets that hold anything. */
export const listSheets = async (path: string): Promise<string[]> =>
  (await filledSheets(await openWorkbook(path))).map(({ name }) => name);

async function chooseSheet(book: Workbook, wanted?: string): Promise<Sheet> {
  const listed = (sheets: Sheet[]): string => sheets.map(({ name }) => quoted(name)).join(', ');
  if (wanted !== undefined) {
    const named = book.sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
    const sheet = book.sheets.find(({ name }) => name === wanted) ?? named;
    if (!sheet) throw messages.createError('error.noSuchSheet', [book.path, quoted(wanted), listed(book.sheets)]);
    return sheet;
  }
  const filled = await filledSheets(book);
  if (filled.length === 1) return filled[0];
  if (filled.length > 1) throw messages.createError('error.whichSheet', [book.path, listed(filled)]);
  const hidden = book.sheets.filter(({ isHidden }) => isHidden);
  if (hidden.length > 0) throw messages.createError('error.onlyHidden', [book.path, listed(hidden)]);
  throw messages.createError('error.emptyFile', [book.path]);
}

async function filledSheets(book: Workbook): Promise<Sheet[]> {
  const filled = [];
  for (const sheet of book.sheets.filter(({ isHidden }) => !isHidden)) {
    // A sheet with a fault is not empty. The fault is told if that sheet is read.
    const isFilled = await headOf(book, sheet).then(
      (head) => head.some(({ cells }) => cells.some((cell) => cell.trim())),
      () => true,
    );
    if (isFilled) filled.push(sheet);
  }
  return filled;
}

/** The first records as a spreadsheet would save them in a CSV file: as text, and all of one length. */
async function headOf(book: Workbook, sheet: Sheet): Promise<SourceRecord[]> {
  let head: SourceRecord[] = [];
  for await (const piece of new SheetReader(book, sheet).read()) {
    head = head.concat(piece).slice(0, HEAD_ROWS);
    if (head.length === HEAD_ROWS) break;
  }
  const width = Math.max(0, ...head.map(({ cells }) => cells.length));
  return head.map(({ cells, line }) => padded(new SourceRecord(cells.map(shownText), line), width));
}

function padded(record: SourceRecord, width: number): SourceRecord {
  while (record.cells.length < width) record.cells.push('');
  return record;
}
