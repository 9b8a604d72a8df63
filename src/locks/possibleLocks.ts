import { measureSkew } from '../schedule/skew.js';
import { CHUNK_ROWS, type Work } from '../schedule/work.js';
import { keyOfId } from './keys.js';
import type { Automation } from './lockPlan.js';

/** Records that the data does not show to be locked, but that a trigger or flow could well update. */
export type PossibleLock = {
  /** As `--lock-on` takes it. */
  name: string;
  keys: () => Int32Array[];
  /** Why the rows are grouped by it, if they are. */
  adopted?: 'beforehand' | 'afterFailures';
};

/** A lock group of this share of the rows does not hold up the end. With no automation in sight, the margin is wider. */
const HARMLESS_SHARE = { some: 1 / 40, unknown: 1 / 100, none: 0 };

/** Groups the rows by each possible lock that costs no parallelism, which is far cheaper than regrouping after failures. */
export function adoptHarmlessLocks(work: Work, possibleLocks: PossibleLock[], automation: Automation): void {
  if (possibleLocks.length === 0) return;
  const harmless = Math.max(
    work.rows.length * HARMLESS_SHARE[automation],
    measureSkew(work).busiestKey * 1.02,
    CHUNK_ROWS,
  );
  for (const possible of possibleLocks) {
    const keys = [...work.keys, ...possible.keys()];
    if (measureSkew({ ...work, keys }).largestLockGroup > harmless) continue;
    work.keys = keys;
    possible.adopted = 'beforehand';
  }
}

/** The possible locks that hold one of the records that lock errors named, unless a known lock explains that record. */
export function possibleLocksNamedIn(ids: Iterable<string>, work: Work, possibleLocks: PossibleLock[]): PossibleLock[] {
  const unexplained = new Set([...ids].map(keyOfId));
  for (const keys of work.keys) for (const key of keys) unexplained.delete(key);
  if (unexplained.size === 0) return [];
  return possibleLocks.filter(
    (possible) => !possible.adopted && possible.keys().some((keys) => keys.some((key) => unexplained.has(key))),
  );
}
