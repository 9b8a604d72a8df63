import { DisjointSets } from './disjointSets.js';
import { SharedKeys } from './sharedKeys.js';
import type { Work } from './work.js';

/** Rows joined by shared keys, numbered in the order of the file. Rows that share none have the number `count`. */
export type LockGroups = {
  count: number;
  shared: SharedKeys;
  heaviestKey: Uint32Array;
  lockGroupOf: (row: number) => number;
};

export function numberLockGroups(work: Work): LockGroups {
  const shared = new SharedKeys(work);
  const columns = work.keys.length;
  const firstKeyOf = (row: number): number => {
    let key = -1;
    for (let column = 0; column < columns && key < 0; column++) key = shared.at(row, column);
    return key;
  };

  const sets = new DisjointSets(shared.weights.length);
  if (columns > 1) {
    for (const row of work.rows) {
      const first = firstKeyOf(row);
      for (let column = 1; column < columns; column++) {
        const key = shared.at(row, column);
        if (key >= 0 && key !== first) sets.join(first, key);
      }
    }
  }

  const lockGroupOfSet = new Int32Array(shared.weights.length).fill(-1);
  let count = 0;
  for (const row of work.rows) {
    const key = firstKeyOf(row);
    if (key >= 0 && lockGroupOfSet[sets.find(key)] < 0) lockGroupOfSet[sets.find(key)] = count++;
  }
  const lockGroupOfKey = lockGroupOfSet.map((_, key) => lockGroupOfSet[sets.find(key)]);
  const heaviestKey = new Uint32Array(count);
  lockGroupOfKey.forEach(
    (lockGroup, key) => (heaviestKey[lockGroup] = Math.max(heaviestKey[lockGroup], shared.weights[key])),
  );

  const lockGroupOf = (row: number): number => {
    const key = firstKeyOf(row);
    return key < 0 ? count : lockGroupOfKey[key];
  };
  return { count, shared, heaviestKey, lockGroupOf };
}
