import { findFamilies } from './families.js';
import { splitIntoGrid } from './grid.js';
import { type BatchLimits, type Cell, CHUNK_ROWS, type Work } from './work.js';

/** A family up to this share of the rows finishes in time as one chain, in an org of that many workers. */
const CHAIN_SHARE = 1 / 40;
/** When one key has this much of its family, the family cannot go much faster than that key. */
const DOMINANT_SHARE = 0.85;
const MOST_BUNDLES = 20_000;
/** Rows to a cell, of those that share no key. */
const LOOSE_ROWS = 1000;

const chain = (rows: Uint32Array): Cell => ({ rows, lanes: [{ rowsLeft: rows.length }] });

/** Small families are bundled, a large one is a chain, and one that is too large for a chain becomes a grid. */
export function cutIntoCells(work: Work, limits: BatchLimits): Cell[] {
  if (limits.serial) return [chain(work.rows.slice())];

  const { rows, starts, count, shared, heaviestKey } = findFamilies(work);
  const bundleRows = Math.max(Math.min(CHUNK_ROWS, limits.rows), rows.length / MOST_BUNDLES);
  const cells: Cell[] = [];
  let bundleStart = 0;
  for (let family = 0; family < count; family++) {
    const [start, end] = [starts[family], starts[family + 1]];
    if (end - bundleStart > bundleRows && start > bundleStart) {
      cells.push(chain(rows.subarray(bundleStart, start)));
      bundleStart = start;
    }
    const size = end - start;
    const isTangled =
      size > Math.max(rows.length * CHAIN_SHARE, 2 * CHUNK_ROWS) && heaviestKey[family] < size * DOMINANT_SHARE;
    if (isTangled && limits.parallel > 1) {
      const tangle = { rows: rows.subarray(start, end), share: size / rows.length, shared, columns: work.keys.length };
      for (const cell of splitIntoGrid(tangle, limits)) cells.push(cell);
      bundleStart = end;
    }
  }
  if (bundleStart < starts[count]) cells.push(chain(rows.subarray(bundleStart, starts[count])));
  for (let start = starts[count]; start < rows.length; start += LOOSE_ROWS) {
    cells.push({ rows: rows.subarray(start, start + LOOSE_ROWS), lanes: [] });
  }
  return rows.length > limits.rows ? spread(cells) : cells;
}

/** An order in which the first batches sample the whole file, so that they show early how the load will fare. */
function spread(cells: Cell[]): Cell[] {
  const GOLDEN_RATIO = 0.618_033_988_75;
  return cells
    .map((cell, index) => ({ cell, place: (index * GOLDEN_RATIO) % 1 }))
    .sort((one, other) => one.place - other.place)
    .map(({ cell }) => cell);
}
