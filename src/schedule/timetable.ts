import { sortIntoBuckets } from './buckets.js';
import { evenOut, type Pairs } from './evenOut.js';
import type { OversizedGroup } from './keyPartitions.js';
import { GAP_ROWS, type KeyPartition, type Layout, type RowGroup, USUAL_WORKERS } from './work.js';

/** Into how many sides the keys of one object are cut. With more, a batch waits for more others. */
const SIDES = 5;
/** The widest that fit. How evenly the keys divide decides among them. */
const DESIGNS_TRIED = 3;

/** The number of a row's batch, from the ranks of its two keys. Batches are numbered round by round. */
type Design = { batches: number; batchOf(one: number, other: number): number };

/**
 * Lays out rows with two locking columns in rounds that leave no partition idle. Batches that are chosen one at a time
 * leave odd partitions over, which costs most when there are few of them. `objects` has the keys, heaviest first.
 */
export function bestTimetable(oversized: OversizedGroup, objects: number[][], budget: number): Layout | undefined {
  const { rows, shared } = oversized;
  const pairs = { keys: new Int32Array(rows.length * 2), rankOf: new Uint32Array(shared.weights.length) };
  for (let at = 0; at < pairs.keys.length; at++) pairs.keys[at] = shared.at(rows[at >> 1], at & 1);
  for (const keys of objects) keys.forEach((key, rank) => (pairs.rankOf[key] = rank));

  // Rounds cost least in all when a batch runs about as long as it waits.
  const widths = widthsUpTo(Math.min(Math.sqrt(rows.length / GAP_ROWS) + 1, USUAL_WORKERS * 2));
  const designs = objects.length > 1 ? widths.map(twoObjects) : widths.filter(turnsEvenly).flatMap(oneObjectDesigns);
  const best = designs
    .filter(({ batches }) => batches <= budget)
    .slice(-DESIGNS_TRIED)
    .map((design) => ({ design, rowsInTurn: layOut(rows, pairs, design).rowsInTurn }))
    .sort((one, other) => one.rowsInTurn - other.rowsInTurn)
    .at(0)?.design;
  if (!best) return undefined;
  evenOut(pairs, objects, best.batches, batchOfPlace(pairs, best));
  return layOut(rows, pairs, best);
}

/** In each round, each partition of one object meets the next one of the other. */
function twoObjects(width: number): Design {
  return {
    batches: width * width,
    batchOf: (one, other) => modulo(other - one, width) * width + (one % width),
  };
}

/**
 * The keys are cut into sides, and a batch takes a partition of each. Each side turns at its own speed, so any two
 * partitions of different sides meet once. Rows within one side come afterwards, laid out in the same way for all sides
 * at once.
 */
function oneObject(width: number, within: Design): Design {
  const inverses = Array.from({ length: SIDES }, (_, speed) =>
    Array.from({ length: width }).findIndex((__, times) => (speed * times) % width === 1),
  );
  return {
    batches: width * width + within.batches * SIDES,
    batchOf(one, other) {
      const [side, otherSide] = [one % SIDES, other % SIDES];
      const [place, otherPlace] = [Math.floor(one / SIDES), Math.floor(other / SIDES)];
      if (side === otherSide) return width * width + within.batchOf(place, otherPlace) * SIDES + side;
      const apart = side < otherSide ? otherPlace - place : place - otherPlace;
      const round = modulo(apart * inverses[Math.abs(otherSide - side)], width);
      return round * width + modulo(place - side * round, width);
    },
  };
}

function oneObjectDesigns(width: number): Design[] {
  const whole = { batches: 1, batchOf: () => 0 };
  const inner = widthsUpTo(width / SIDES + 1)
    .filter(turnsEvenly)
    .map((each) => oneObject(each, whole));
  return (inner.length > 0 ? inner : [whole]).map((within) => oneObject(width, within));
}

const widthsUpTo = (widest: number): number[] => Array.from({ length: widest - 1 }, (_, place) => place + 2);

/** Whether two sides that turn at different speeds meet in every way. */
const turnsEvenly = (width: number): boolean => widthsUpTo(SIDES - 1).every((factor) => width % factor !== 0);

const modulo = (value: number, by: number): number => ((value % by) + by) % by;

function batchOfPlace({ keys, rankOf }: Pairs, design: Design): (place: number) => number {
  // A row that lacks a key may go with any partition in its place.
  const rankAt = (at: number): number => (keys[at] < 0 ? at >> 1 : rankOf[keys[at]]);
  return (place) => design.batchOf(rankAt(place * 2), rankAt(place * 2 + 1));
}

/** Each batch waits only for the last ones before it that had its keys. */
function layOut(rows: Uint32Array, pairs: Pairs, design: Design): Layout {
  const { keys, rankOf } = pairs;
  const { rows: places, starts } = sortIntoBuckets(
    rows.map((_, place) => place),
    design.batches,
    batchOfPlace(pairs, design),
  );
  const lastOfKey = new Int32Array(rankOf.length).fill(-1);
  const ends: number[] = [];
  const turns: KeyPartition[] = [];
  const groups: RowGroup[] = [];
  for (let batch = 0; batch < design.batches; batch++) {
    const members = places.subarray(starts[batch], starts[batch + 1]);
    const before = new Set<number>();
    for (const place of members) {
      for (let at = place * 2; at < place * 2 + 2; at++) {
        if (keys[at] < 0 || lastOfKey[keys[at]] === batch) continue;
        if (lastOfKey[keys[at]] >= 0) before.add(lastOfKey[keys[at]]);
        lastOfKey[keys[at]] = batch;
      }
    }
    ends.push(Math.max(0, ...before.values().map((earlier) => ends[earlier])) + GAP_ROWS + members.length);
    turns.push({ rowsLeft: members.length });
    groups.push({
      rows: members.map((place) => rows[place]),
      partitions: [turns[batch]],
      turn: { after: [...before].map((earlier) => turns[earlier]), rowsBehind: rows.length - starts[batch] },
    });
  }
  return { groups, rowsInTurn: Math.max(...ends) };
}
