import { type Delimiter, findLayout, type LayoutHints } from './csvLayout.js';
import { messages } from './csvMessages.js';
import { type CsvRecord, readRecords } from './csvRecords.js';
import { openText } from './csvText.js';
import { unescapeFormula } from './formulaEscape.js';
import { quoted } from '../model/quoted.js';
import { withoutReportFooter } from './reportFooter.js';
import type { RowSource } from './rowSource.js';

const MOST_COLUMNS = 5000;
const FIRST_ROWS = 20;
export const RESULT_ID = 'sf__Id';

export type CsvOptions = LayoutHints & {
  encoding?: string;
  /** Keeps a result file's sf__Id as a column, for an update or a delete. */
  keepResultId?: boolean;
};

/** A row's sf__Line and sf__Id in one of our result files. */
export type ResultCells = { line: number | undefined; id: string };

export type CsvFile = Omit<RowSource, 'read'> & {
  encoding: string;
  delimiter: Delimiter;
  /** The sf__ columns that the file has. */
  resultColumns: string[];
  warnings: string[];
  read(onRow: (cells: string[], line: number, result?: ResultCells) => void): Promise<void>;
};

// A field of a package whose namespace is "sf" has a second pair of underscores.
const isResultColumn = (name: string): boolean => /^sf__(?!.*__)/i.test(name);

/** Reads the header and the first rows. Faults further down are found by `read`. */
export async function openCsvFile(path: string, options: CsvOptions = {}): Promise<CsvFile> {
  const file = await openText(path, options.encoding);
  const { isColumnName } = options;
  const layout = await findLayout(file, {
    delimiter: options.delimiter,
    isColumnName: isColumnName && ((text) => isResultColumn(text) || isColumnName(text)),
  });
  const [top, ...firstRows] = await firstOf(readRecords(file, layout), path);
  const names = columnNames(top, firstRows, path);
  const indexOf = (wanted: string): number => names.findIndex((name) => name.toLowerCase() === wanted.toLowerCase());
  const [lineAt, idAt] = [indexOf('sf__Line'), indexOf(RESULT_ID)];
  const kept = [...names.keys()].filter(
    (index) => names[index] !== '' && (!isResultColumn(names[index]) || (options.keepResultId && index === idAt)),
  );
  // Salesforce's own result files have sf__ columns too, but no sf__Line, and nothing in them is escaped.
  const isOurs = lineAt >= 0;
  const pick = (cells: string[]): string[] =>
    kept.map((index) => (isOurs ? unescapeFormula(cells[index]) : cells[index]));
  const checkShape = shapeCheck(names, path);

  return {
    name: path,
    header: pick(names),
    encoding: file.encoding,
    delimiter: layout.delimiter,
    resultColumns: names.filter(isResultColumn),
    warnings: layout.title ? [messages.getMessage('warning.title', [path, top.line, quoted(layout.title)])] : [],
    async read(onRow) {
      for await (const records of withoutReportFooter(readRecords(file, layout))) {
        for (const { cells, line } of records) {
          if (line === top.line) continue;
          checkShape(cells, line);
          if (isOurs) onRow(pick(cells), line, { line: Number(cells[lineAt]) || undefined, id: cells[idAt] ?? '' });
          else onRow(cells.length === kept.length ? cells : pick(cells), line);
        }
      }
    },
  };
}

async function firstOf(pieces: AsyncIterable<CsvRecord[]>, path: string): Promise<CsvRecord[]> {
  let records: CsvRecord[] = [];
  for await (const piece of pieces) {
    records = records.concat(piece);
    if (records.length >= FIRST_ROWS) break;
  }
  if (records.length === 0) throw messages.createError('error.emptyFile', [path]);
  return records;
}

/** The header up to its last name. A nameless column with values, such as a row index, gets a name to skip it by. */
function columnNames(header: CsvRecord, firstRows: CsvRecord[], path: string): string[] {
  const names = header.cells.map((cell) => cell.trim());
  names.length = names.findLastIndex(Boolean) + 1;
  if (names.length > MOST_COLUMNS) throw messages.createError('error.tooManyColumns', [path, names.length]);
  return names.map(
    (name, index) => name || (firstRows.some(({ cells }) => cells[index]?.trim()) ? `Column ${index + 1}` : ''),
  );
}

/** A row with too few or too many cells may have values under the wrong names, so it stops the run. */
function shapeCheck(names: string[], path: string): (cells: string[], line: number) => void {
  const hasGaps = names.includes('');
  return (cells, line) => {
    if (cells.length < names.length) {
      throw messages.createError('error.shortRow', [
        path,
        line,
        cells.length,
        names.length,
        quoted(names[cells.length]),
      ]);
    }
    if (cells.length > names.length || hasGaps) {
      const extra = cells.findIndex((cell, index) => !names[index] && cell.trim() !== '');
      if (extra >= 0) throw messages.createError('error.extraCell', [path, line, extra + 1, quoted(cells[extra])]);
    }
    const last = names.length - 1;
    if (last > 0 && cells[last] === names[last] && names.every((name, index) => cells[index].trim() === name)) {
      throw messages.createError('error.repeatedHeader', [path, line]);
    }
  };
}
