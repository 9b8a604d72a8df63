import { DECIMAL_SEPARATORS } from '../../model/choices.js';
import { numberIn, shownText } from '../../source/typedCell.js';
import type { Scan } from '../shaping/shaping.js';
import { ANY_NUMBER, PLAIN_NUMBER, readNumber } from './numbers.js';
import type { Readings } from './readings.js';

const WORD =
  '(?:(?:grand |sub[- ]?)?totals?|sum|(?:zwischen)?summe|gesamt(?:ergebnis|summe)?|ergebnis|totale|totaal|合計|合计)';
const LABEL = new RegExp(`^\\s*${WORD}(?!\\p{L})`, 'iu');
/** Excel calls a group's subtotal "East Total". */
const GROUP_LABEL = new RegExp(`(?<!\\p{L})${WORD}(?!\\p{L})`, 'iu');

export type Row = { cells: string[]; line: number };

export const filledIn = (cells: string[]): string[] => cells.filter((cell) => shownText(cell).trim() !== '');

/** A cell's number with each of the decimal separators. */
function figureIn(cell: string): Readings | undefined {
  const exact = numberIn(cell) ?? (PLAIN_NUMBER.test(cell) && !cell.includes('.') ? cell : undefined);
  return exact ? DECIMAL_SEPARATORS.map(() => exact) : readNumber(cell.trim(), ANY_NUMBER)?.readings;
}

/** Of a table's last rows, the one that looks like its total: it has such a label or only figures, and only notes follow. */
export function likelyTotal(last: Row[]): Row | undefined {
  const place = last.findLastIndex(({ cells }) => filledIn(cells).length > 1 || cells.some(figureIn));
  if (place < 1) return undefined;
  const hasText = ({ cells }: Row): boolean => !filledIn(cells).every(figureIn);
  const row = last[place];
  return row.cells.some((cell) => LABEL.test(cell)) || (!hasText(row) && hasText(last[place - 1])) ? row : undefined;
}

/** A label proves nothing, since a company may be named Total. A figure that is the sum of those above it does. */
export async function addsUp(total: Row, places: number[], scan: Scan): Promise<boolean> {
  const columns = places.flatMap((place) =>
    (figureIn(total.cells[place]) ?? []).map((figure, format) => ({
      place,
      format,
      figure: Number(figure),
      count: 0,
      sums: { all: 0, withoutSubtotals: 0, sinceSubtotal: 0 },
    })),
  );
  if (columns.length === 0) return false;
  await scan((cells, line) => {
    if (line >= total.line) return;
    const isSubtotal = cells.some((cell) => GROUP_LABEL.test(cell));
    for (const column of columns) {
      const value = Number(figureIn(cells[column.place])?.[column.format] ?? 0);
      const { sums } = column;
      if (value !== 0) column.count++;
      sums.all += value;
      if (!isSubtotal) sums.withoutSubtotals += value;
      sums.sinceSubtotal = isSubtotal ? 0 : sums.sinceSubtotal + value;
    }
  });
  // Each figure may have been rounded for display.
  return columns.some(
    ({ figure, count, sums }) =>
      count > 1 && Object.values(sums).some((sum) => Math.abs(sum - figure) < Math.abs(figure) * 1e-4),
  );
}
