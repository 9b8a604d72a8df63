import { findLockGroups } from './lockGroups.js';
import type { Work } from './work.js';

/** The rows of the largest lock group, and of the busiest single key: no schedule is faster than the latter. */
export function measureSkew(work: Work): { largestLockGroup: number; busiestKey: number } {
  const { starts, count, heaviestKey } = findLockGroups(work);
  let [largestLockGroup, busiestKey] = [1, 1];
  for (let lockGroup = 0; lockGroup < count; lockGroup++) {
    largestLockGroup = Math.max(largestLockGroup, starts[lockGroup + 1] - starts[lockGroup]);
    busiestKey = Math.max(busiestKey, heaviestKey[lockGroup]);
  }
  return { largestLockGroup, busiestKey };
}
