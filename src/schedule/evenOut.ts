import { sortIntoBuckets } from './buckets.js';
import { scramble } from './scramble.js';

/** Each row's two keys, or -1, and each key's rank among those of its object, which gives it its place in a timetable. */
export type Pairs = { keys: Int32Array; rankOf: Uint32Array };

/** Swaps to try for each key. Further ones are seldom kept. */
const TRIES = 16;
/** Rows to move in all, which takes about a second. */
const MOST_MOVES = 8_000_000;

/**
 * A batch waits for the largest of those before it, so chance differences in size add up round by round. This swaps the
 * ranks of two keys of an object wherever that lowers the sum of the squares of the sizes.
 */
export function evenOut(
  { keys, rankOf }: Pairs,
  objects: number[][],
  batches: number,
  batchOf: (place: number) => number,
): void {
  // Batches this large differ little by chance, and few of their keys would get a turn.
  if (keys.length * 2 > MOST_MOVES) return;
  const uses = sortIntoBuckets(
    new Uint32Array(keys.length).map((_, at) => at),
    rankOf.length + 1,
    (at) => keys[at] + 1,
  );
  const batchAt = new Uint32Array(keys.length / 2).map((_, place) => batchOf(place));
  const sizes = new Int32Array(batches);
  for (const batch of batchAt) sizes[batch]++;

  let moves = 0;
  /** Gives the change in the sum, halved. */
  const swap = (one: number, other: number): number => {
    [rankOf[one], rankOf[other]] = [rankOf[other], rankOf[one]];
    let change = 0;
    for (const key of [one, other]) {
      for (let use = uses.starts[key + 1]; use < uses.starts[key + 2]; use++, moves++) {
        const place = uses.rows[use] >> 1;
        change -= --sizes[batchAt[place]];
        change += sizes[(batchAt[place] = batchOf(place))]++;
      }
    }
    return change;
  };
  for (let draw = 1; draw <= TRIES; draw++) {
    for (const ofObject of objects) {
      for (const key of ofObject) {
        if (moves > MOST_MOVES) return;
        const other = ofObject[scramble(key, draw) % ofObject.length];
        if (swap(key, other) > 0) swap(key, other);
      }
    }
  }
}
