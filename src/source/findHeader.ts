import { isResultColumn } from './resultColumns.js';
import { blankFilter, type SourceRecord } from './sourceRecord.js';

/** The header is looked for among this many records. */
export const HEAD_ROWS = 60;
const TITLE_ROWS = 4;

/** Helps to tell a title from the header. */
export type IsColumnName = (text: string) => boolean;

/** `reading` is its place among those given, and `title` the first text above the header, if there is any. */
type HeaderPlace = { reading: number; line: number; title?: string };

type Row = SourceRecord & { filled: string[] };
/** A row that may be the header. Ranks are compared number by number, and the highest wins. */
type Candidate = { row: Row; rank: number[] };

/** The likeliest header among a source's first records, which a reader may have read in several ways. */
export function findHeader(readings: SourceRecord[][], isColumnName?: IsColumnName): HeaderPlace | undefined {
  const isName = isColumnName && ((text: string): boolean => isResultColumn(text) || isColumnName(text));
  const candidates = readings.flatMap((records, reading) => {
    const rows = records
      .filter(blankFilter())
      .map((record) => ({ ...record, filled: record.cells.map((cell) => cell.trim()).filter(Boolean) }));
    return [...byNames(rows, isName), ...byShape(rows)].map(({ row, rank }) => ({
      rank,
      place: { reading, line: row.line, title: row === rows[0] ? undefined : rows[0].filled.join(' ') },
    }));
  });
  return candidates.sort((one, other) => compareRanks(other.rank, one.rank)).at(0)?.place;
}

/** Rows made mostly of column names. Values such as "Phone" are names too, so the row must also stand out from those above. */
function byNames(rows: Row[], isColumnName?: IsColumnName): Candidate[] {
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
