import type { Shaping } from '../mapping/shaping/shaping.js';
import { detached } from '../model/detached.js';
import type { StepRows } from '../rows/stepRows.js';
import { shownText } from '../source/typedCell.js';

const [KEPT_SHOWN, FILTERED_SHOWN] = [3, 1];
const [MOST_COUNTED, MOST_LISTED] = [100_000, 1000];

/** What shaping makes of one field of a row: `after`, or `error`. `before` holds the cells that it comes from. */
export type ShapedValue = { field: string; before: string[]; after?: string; error?: string };

/** A row that the filter leaves out has no values, and `before` holds the cells that the filter read. */
export type ShapedRow = { line: number; isFiltered: boolean; before: string[]; values: ShapedValue[] };

/** The values that a column's table has no entry for, the commonest first, and what becomes of their rows. */
export type LackingValues = {
  column: string;
  then: 'fail' | 'otherwise' | 'keep';
  rows: number;
  values: Array<{ value: string; rows: number }>;
};

export type ShapingPreview = { samples: ShapedRow[]; lacking: LackingValues[] };

/** Undefined for a step that loads its cells as they are. */
export async function shapingPreviewOf(rows: StepRows): Promise<ShapingPreview | undefined> {
  const { shaping } = rows;
  if (!shaping) return undefined;
  const tallies = [...shaping.tables.values()].map((table) => ({ table, rows: 0, counts: new Map<string, number>() }));
  const samples: ShapedRow[] = [];
  const room = { kept: KEPT_SHOWN, filtered: FILTERED_SHOWN };
  await rows.file.scan((cells, row, line) => {
    const isFiltered = shaping.filter?.run(cells) === false;
    if (room[isFiltered ? 'filtered' : 'kept']-- > 0) {
      const before = textsAt(shaping.filter?.places, cells);
      samples.push({ line, isFiltered, before, values: isFiltered ? [] : valuesOf(rows, shaping, cells, row) });
    }
    if (isFiltered) return;
    for (const tally of tallies) {
      const value = tally.table.lacks(cells);
      if (value === undefined) continue;
      tally.rows++;
      const count = tally.counts.get(value);
      if (count) tally.counts.set(value, count + 1);
      else if (tally.counts.size < MOST_COUNTED) tally.counts.set(detached(value), 1);
    }
  });
  const lacking = tallies
    .filter((tally) => tally.rows > 0)
    .map(({ table: { column, details }, rows: all, counts }): LackingValues => ({
      column,
      then: details.keepOthers ? 'keep' : details.otherwise === undefined ? 'fail' : 'otherwise',
      rows: all,
      values: [...counts]
        .sort((one, other) => other[1] - one[1])
        .slice(0, MOST_LISTED)
        .map(([value, count]) => ({ value, rows: count })),
    }));
  return { samples, lacking };
}

const textsAt = (places: number[] = [], cells: string[]): string[] => places.map((place) => shownText(cells[place]));

function valuesOf({ columns }: StepRows, shaping: Shaping, cells: string[], row: number): ShapedValue[] {
  return columns.flatMap((column): ShapedValue[] => {
    const { field, lookup, shapedFrom } = column;
    const value = column.valueOf(cells, row);
    const failsFilter = column === columns[0] && typeof shaping.filter?.run(cells) === 'object';
    if (!shapedFrom && !failsFilter) return [];
    return [
      {
        field: lookup ? `${field.relationshipName}.${lookup.by.name}` : field.name,
        before: textsAt(failsFilter ? shaping.filter?.places : shapedFrom, cells),
        ...(typeof value === 'string' ? { after: value } : { error: value.reason }),
      },
    ];
  });
}
