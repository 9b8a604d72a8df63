import { quoted } from '../model/quoted.js';
import { unescapeFormula } from './formulaEscape.js';
import { messages } from './messages.js';
import { withoutReportFooter } from './reportFooter.js';
import { findExistingMark, isResultColumn, placeOf, RESULT_ID, resultCellsReader } from './resultColumns.js';
import type { RowSource } from './rowSource.js';
import { blankFilter, type RecordPieces, type SourceRecord } from './sourceRecord.js';
import { type AddressOf, columnNames, shapeCheck } from './tableShape.js';
import { shownText } from './typedCell.js';

const FIRST_ROWS = 20;

/** What a reader of any format gives. */
type Reader = {
  name: string;
  /** The first text above the header, if any. */
  title?: string;
  /** The records from the header on, afresh at each call. */
  records(): RecordPieces;
  addressOf?: AddressOf;
};

export type TableOptions = {
  /** Keeps a result file's sf__Id as a column, for an update or a delete. */
  keepResultId?: boolean;
  /** Refuses a result file that lists records which its load did not create, for a delete. */
  onlyCreated?: boolean;
};

export type Table = RowSource & {
  /** The sf__ columns that the source has. */
  resultColumns: string[];
  warnings: string[];
};

/** Makes rows under a header of a reader's records. Faults below the first rows are found by `read`. */
export async function openTable(reader: Reader, options: TableOptions): Promise<Table> {
  const { name, title } = reader;
  const [top, ...firstRows] = await firstOf(
    withoutReportFooter(withoutBlanks(reader.records()), () => {}),
    name,
  );
  const names = columnNames(top, firstRows, name);
  const idAt = placeOf(names, RESULT_ID);
  const kept = [...names.keys()].filter(
    (index) => names[index] !== '' && (!isResultColumn(names[index]) || (options.keepResultId && index === idAt)),
  );
  const resultCellsOf = resultCellsReader(names);
  // Only our own result files are escaped.
  const pick = (cells: string[]): string[] =>
    kept.map((index) => (resultCellsOf ? unescapeFormula(cells[index]) : cells[index]));
  const checkShape = shapeCheck(names, name, reader.addressOf);
  const existingMark = options.onlyCreated ? findExistingMark(names) : undefined;
  const warnings = title ? [messages.getMessage('warning.title', [name, top.line, quoted(title)])] : [];
  const noteFooter = ({ line, cells }: SourceRecord, kind: string): void => {
    const note = messages.getMessage(`warning.${kind}`, [name, line, quoted(cells.map(shownText).join(' ').trim())]);
    if (!warnings.includes(note)) warnings.push(note);
  };

  return {
    name,
    header: pick(names),
    resultColumns: names.filter(isResultColumn),
    warnings,
    async read(onRow) {
      let [existing, firstExisting] = [0, 0];
      for await (const records of withoutReportFooter(withoutBlanks(reader.records()), noteFooter)) {
        for (const { cells, line } of records) {
          if (line === top.line) continue;
          checkShape(cells, line);
          if (existingMark?.isOn(cells) && ++existing === 1) firstExisting = line;
          if (resultCellsOf) onRow(pick(cells), line, resultCellsOf(cells));
          else onRow(cells.length === kept.length ? cells : pick(cells), line);
        }
      }
      if (existingMark && existing > 0) {
        const column = quoted(existingMark.column);
        throw messages.createError('error.notCreated', [name, existing, column, firstExisting], [column]);
      }
    },
  };
}

async function* withoutBlanks(pieces: RecordPieces): RecordPieces {
  const isFilled = blankFilter();
  for await (const records of pieces) yield records.filter(isFilled);
}

async function firstOf(pieces: RecordPieces, source: string): Promise<SourceRecord[]> {
  let records: SourceRecord[] = [];
  for await (const piece of pieces) {
    records = records.concat(piece);
    if (records.length >= FIRST_ROWS) break;
  }
  if (records.length === 0) throw messages.createError('error.emptyFile', [source]);
  return records;
}
