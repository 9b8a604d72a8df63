import { type DealTerms, GAP_ROWS } from './work.js';

/** Their median is taken, so that one pause of the org or the run changes nothing. */
const ROUNDS_KEPT = 5;

/** What a round takes beyond its rows. In an uneven org that is far more than the shortest pick-up, as it waits for the slowest. */
export class RoundGap {
  private recent: number[] = [];
  private last?: { now: number; handRows: number };

  /** Takes in that a round with hands of `handRows` has just gone out, and gives the gap in rows. */
  public measure({ now, gapMs, msPerRow }: DealTerms, handRows: number): number {
    const { last } = this;
    this.last = { now, handRows };
    if (!msPerRow) return GAP_ROWS;
    if (last) this.recent = [...this.recent.slice(1 - ROUNDS_KEPT), (now - last.now) / msPerRow - last.handRows];
    const median = this.recent.toSorted((one, other) => one - other)[(this.recent.length - 1) >> 1] ?? 0;
    return Math.max(median, gapMs / msPerRow, 1);
  }
}
