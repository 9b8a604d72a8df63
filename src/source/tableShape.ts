import { quoted } from '../model/quoted.js';
import { messages, sourceMessages } from './messages.js';
import type { SourceRecord } from './sourceRecord.js';
import { shownText } from './typedCell.js';

export const MOST_COLUMNS = 5000;

/** Names a cell of a sheet. Columns count from 0. */
export type AddressOf = (column: number, line: number) => string;

/** The header up to its last name. A nameless column with values, such as a row index, gets a name to skip it by. */
export function columnNames(header: SourceRecord, firstRows: SourceRecord[], source: string): string[] {
  const names = header.cells.map((cell) => cell.trim());
  names.length = names.findLastIndex(Boolean) + 1;
  if (names.length > MOST_COLUMNS) throw messages.createError('error.tooManyColumns', [source, names.length]);
  return names.map(
    (name, index) => name || (firstRows.some(({ cells }) => cells[index]?.trim()) ? `Column ${index + 1}` : ''),
  );
}

/** A row with too few or too many cells may have values under the wrong names, so it stops the run. */
export function shapeCheck(
  names: string[],
  source: string,
  addressOf?: AddressOf,
): (cells: string[], line: number) => void {
  const hasGaps = names.includes('');
  return (cells, line) => {
    if (cells.length < names.length) {
      throw messages.createError('error.shortRow', [
        source,
        line,
        cells.length,
        names.length,
        quoted(names[cells.length]),
      ]);
    }
    if (cells.length > names.length || hasGaps) {
      const extra = cells.findIndex((cell, index) => !names[index] && cell.trim() !== '');
      if (extra >= 0 && addressOf) {
        const tokens = [source, addressOf(extra, line), quoted(shownText(cells[extra]))];
        throw sourceMessages.createError('error.cellWithoutHeader', tokens);
      }
      if (extra >= 0) throw messages.createError('error.extraCell', [source, line, extra + 1, quoted(cells[extra])]);
    }
    const last = names.length - 1;
    if (last > 0 && cells[last] === names[last] && names.every((name, index) => cells[index].trim() === name)) {
      throw messages.createError('error.repeatedHeader', [source, line]);
    }
  };
}
