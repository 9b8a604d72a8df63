import { numberLockGroups } from './lockGroups.js';
import type { Work } from './work.js';

/** The rows of the largest lock group, and of the busiest single key: no schedule is faster than the latter. */
export function measureSkew(work: Work): { largestLockGroup: number; busiestKey: number } {
  const { count, heaviestKey, lockGroupOf } = numberLockGroups(work);
  const sizes = new Uint32Array(count + 1);
  for (let at = 0; at < work.rows.length; at++) sizes[lockGroupOf(work.rows[at])]++;
  let [largestLockGroup, busiestKey] = [1, 1];
  for (let lockGroup = 0; lockGroup < count; lockGroup++) {
    largestLockGroup = Math.max(largestLockGroup, sizes[lockGroup]);
    busiestKey = Math.max(busiestKey, heaviestKey[lockGroup]);
  }
  return { largestLockGroup, busiestKey };
}
