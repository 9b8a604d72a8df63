import type { OversizedGroup } from './keyPartitions.js';
import { sortIntoBuckets } from './lockGroups.js';

/** More find few further rows. */
const PASSES = 3;
/** A round lasts as long as its largest hand, so rows beyond this share of the mean stay for a later one. */
const LARGEST_SHARE = 1.03;

/** The keys of an oversized group, to be dealt into hands. A hand gets the rows left whose keys are all in it. */
export class KeyDeck {
  private readonly columns: number;
  /** The places in `oversized.rows` of the rows that are left. */
  private left: Uint32Array;
  private readonly isTaken: Uint8Array;
  /** Each row's keys. One that it lacks is replaced by one that it has. */
  private readonly keys: Int32Array;
  /** For each key, from `starts` to `ends`, its rows left: a row's place, and then its other keys. */
  private readonly links: Int32Array;
  private readonly starts: Uint32Array;
  private readonly ends: Uint32Array;
  private readonly handOf: Uint8Array;
  private deals = 0;

  public constructor(private readonly oversized: OversizedGroup) {
    const { rows, shared, columns } = oversized;
    this.columns = columns;
    this.left = rows.map((_, place) => place);
    this.isTaken = new Uint8Array(rows.length);
    this.keys = new Int32Array(rows.length * columns);
    this.handOf = new Uint8Array(shared.weights.length);
    let size = 0;
    this.starts = shared.weights.map((weight) => (size += weight * columns) - weight * columns);
    this.ends = this.starts.slice();
    this.links = new Int32Array(size);

    const own = new Int32Array(columns);
    rows.forEach((row, place) => {
      let count = 0;
      for (let column = 0; column < columns; column++) {
        const key = shared.at(row, column);
        if (key >= 0 && (count === 0 || own.lastIndexOf(key, count - 1) < 0)) own[count++] = key;
      }
      for (let column = 0; column < columns; column++) this.keys[place * columns + column] = own[column % count];
      for (let one = 0; one < count && count > 1; one++) {
        this.links[this.ends[own[one]]++] = place;
        for (let other = 0; other < columns - 1; other++)
          this.links[this.ends[own[one]]++] = own[(one + 1 + (other % (count - 1))) % count];
      }
    });
  }

  public get rowsLeft(): Uint32Array {
    const { left, oversized } = this;
    const rows = new Uint32Array(left.length);
    for (let at = 0; at < left.length; at++) rows[at] = oversized.rows[left[at]];
    return rows;
  }

  /** Takes the rows of `width` hands, of which no two share a key, and none has more than `mostRows`. */
  public deal(width: number, mostRows: number): Uint32Array[] {
    const { handOf, isTaken } = this;
    this.deals++;
    handOf.forEach((_, key) => (handOf[key] = scramble(key, this.deals) % width));
    const sizes = new Int32Array(width);
    for (const place of this.rowsInHands()) sizes[this.handOfRow(place)]++;
    for (let pass = 0; pass < PASSES; pass++) this.moveKeys(sizes);

    const dealt = this.rowsInHands();
    const even = dealt.length === this.left.length ? Infinity : Math.ceil((dealt.length / width) * LARGEST_SHARE);
    const { rows: places, starts } = sortIntoBuckets(dealt, width, (place) => this.handOfRow(place));
    const hands = Array.from({ length: width }, (_, hand) =>
      places.subarray(starts[hand], Math.min(starts[hand + 1], starts[hand] + Math.min(even, mostRows))),
    );
    for (const hand of hands) for (const place of hand) isTaken[place] = 1;
    this.dropTaken();
    return hands.filter(({ length }) => length > 0).map((hand) => hand.map((place) => this.oversized.rows[place]));
  }

  private rowsInHands(): Uint32Array {
    const { left } = this;
    const found: number[] = [];
    for (let at = 0; at < left.length; at++) if (this.handOfRow(left[at]) >= 0) found.push(left[at]);
    return Uint32Array.from(found);
  }

  private handOfRow(place: number): number {
    const { keys, handOf, columns } = this;
    const hand = handOf[keys[place * columns]];
    for (let column = 1; column < columns; column++) if (handOf[keys[place * columns + column]] !== hand) return -1;
    return hand;
  }

  /** Moves each key to where it completes most rows. They count for more in a small hand, which keeps the hands even. */
  private moveKeys(sizes: Int32Array): void {
    const { links, starts, ends, handOf, columns } = this;
    const gains = new Int32Array(sizes.length);
    for (let key = 0; key < handOf.length; key++) {
      if (starts[key] === ends[key]) continue;
      gains.fill(0);
      for (let link = starts[key], end = ends[key]; link < end; link += columns) {
        const hand = handOf[links[link + 1]];
        let other = 2;
        while (other < columns && handOf[links[link + other]] === hand) other++;
        if (other === columns) gains[hand]++;
      }
      sizes[handOf[key]] -= gains[handOf[key]];
      for (let hand = 0, best = 0; hand < sizes.length; hand++) {
        if (gains[hand] === 0) continue;
        const size = sizes[hand] + gains[hand] / 2 + 5;
        const worth = gains[hand] / (size * size);
        if (worth > best) [best, handOf[key]] = [worth, hand];
      }
      sizes[handOf[key]] += gains[handOf[key]];
    }
  }

  private dropTaken(): void {
    const { left, links, starts, ends, isTaken, columns } = this;
    let kept = 0;
    for (let at = 0; at < left.length; at++) if (isTaken[left[at]] === 0) left[kept++] = left[at];
    this.left = left.subarray(0, kept);
    for (let key = 0; key < ends.length; key++) {
      let end = ends[key];
      for (let link = starts[key]; link < end;) {
        if (isTaken[links[link]] === 0) link += columns;
        else links.copyWithin(link, (end -= columns), end + columns);
      }
      ends[key] = end;
    }
  }
}

/** Stands in for chance, so that one load is always scheduled in one way. */
function scramble(key: number, deal: number): number {
  const mixed = Math.imul(key ^ Math.imul(deal, 0x9e3779b1), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 8;
}
