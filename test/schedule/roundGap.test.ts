import { expect } from 'chai';
import { RoundGap } from '../../src/schedule/roundGap.js';

describe('RoundGap', () => {
  /** The gap in rows of 10 ms, after rounds of 100 rows that took `roundsMs`. The shortest pick-up is worth 50 rows. */
  function gapAfter(roundsMs) {
    const gap = new RoundGap();
    const terms = { workers: 25, isSaturated: false, parallel: Infinity, mostRows: 10_000, gapMs: 500, msPerRow: 10 };
    let now = 0;
    return [0, ...roundsMs].map((ms) => gap.measure({ ...terms, now: (now += ms) }, 100)).at(-1);
  }

  it('is the pick-up until a round has ended', () => expect(gapAfter([])).to.equal(50));
  it('is what rounds take beyond their rows', () => expect(gapAfter([4000, 4000])).to.equal(300));
  it('is not moved by one pause', () => expect(gapAfter([4000, 4000, 600_000])).to.equal(300));
});
