import { sortIntoBuckets } from './buckets.js';
import { cutUp } from './layouts.js';
import { numberLockGroups } from './lockGroups.js';
import { type BatchLimits, type RowGroup, CHUNK_ROWS, type Work } from './work.js';

/** A lock group up to this share of the rows finishes in time as one chain, in an org of that many workers. */
const CHAIN_SHARE = 1 / 40;
/** When one key has this much of its lock group, the lock group cannot go much faster than that key. */
const DOMINANT_SHARE = 0.85;
const MOST_BUNDLES = 20_000;
/** Rows to a row group, of those that share no key. */
const LOOSE_ROWS = 1000;

const chain = (rows: Uint32Array): RowGroup => ({ rows, partitions: [{ rowsLeft: rows.length }] });

/** Small lock groups are bundled, a large one is a chain, and one too large for a chain is cut up by its keys. */
export function groupRows(work: Work, limits: BatchLimits): RowGroup[] {
  if (limits.serial) return [chain(work.rows.slice())];

  const { count, shared, heaviestKey, lockGroupOf } = numberLockGroups(work);
  const { rows: sorted, starts } = sortIntoBuckets(work.rows, count + 1, lockGroupOf);
  if (work.mayReorder) work.rows.set(sorted);
  const rows = work.mayReorder ? work.rows : sorted;
  const bundleRows = Math.max(Math.min(CHUNK_ROWS, limits.rows), rows.length / MOST_BUNDLES);
  const groups: RowGroup[] = [];
  let bundleStart = 0;
  for (let lockGroup = 0; lockGroup < count; lockGroup++) {
    const [start, end] = [starts[lockGroup], starts[lockGroup + 1]];
    if (end - bundleStart > bundleRows && start > bundleStart) {
      groups.push(chain(rows.subarray(bundleStart, start)));
      bundleStart = start;
    }
    const size = end - start;
    const isOversized =
      size > Math.max(rows.length * CHAIN_SHARE, 2 * CHUNK_ROWS) && heaviestKey[lockGroup] < size * DOMINANT_SHARE;
    if (isOversized && limits.parallel > 1) {
      const oversized = {
        rows: rows.subarray(start, end),
        share: size / rows.length,
        shared,
        columns: work.keys.length,
      };
      for (const group of cutUp(oversized, limits)) groups.push(group);
      bundleStart = end;
    }
  }
  if (bundleStart < starts[count]) groups.push(chain(rows.subarray(bundleStart, starts[count])));
  for (let start = starts[count]; start < rows.length; start += LOOSE_ROWS) {
    groups.push({ rows: rows.subarray(start, start + LOOSE_ROWS), partitions: [] });
  }
  return rows.length > limits.rows ? spread(groups) : groups;
}

/** An order in which the first batches sample the whole file, so that they show early how the load will fare. */
function spread(groups: RowGroup[]): RowGroup[] {
  const GOLDEN_RATIO = 0.618_033_988_75;
  return groups
    .map((group, index) => ({ group, place: (index * GOLDEN_RATIO) % 1 }))
    .sort((one, other) => one.place - other.place)
    .map(({ group }) => group);
}
