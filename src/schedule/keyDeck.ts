import { sortIntoBuckets } from './buckets.js';
import type { OversizedGroup } from './keyPartitions.js';
import type { Deal } from './roundWidth.js';
import { scramble } from './scramble.js';

/** Passes over the keys in one deal. It makes as many as this much work allows, which is some hundredths of a second. */
const PASSES = { least: 4, most: 40, work: 4_000_000 };
/** In the first pass, what draws a key to a hand, as a share of a row that it completes there. */
const PULL = { ofLinkedKey: 0.15, ofChance: 2 };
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
  private width = 1;
  private draws = 0;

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

  /** Deals the keys into `width` hands. Their rows stay in the deck until they are taken. */
  public deal(width: number): Deal {
    const { handOf, columns } = this;
    this.width = width;
    this.draws++;
    handOf.forEach((_, key) => (handOf[key] = scramble(key, -this.draws) % width));
    const sizes = new Int32Array(width);
    for (const place of this.rowsInHands()) sizes[this.handOfRow(place)]++;
    const passWork = this.left.length * columns * (columns - 1) + handOf.length * width;
    const passes = Math.min(Math.max(Math.round(PASSES.work / passWork), PASSES.least), PASSES.most);
    for (let pass = passes - 1; pass >= 0; pass--) this.moveKeys(sizes, pass / (passes - 1));
    const handRows = sizes.reduce((sum, size) => sum + size) / width;
    return { columns, width, rowsLeft: this.left.length, handRows };
  }

  /** Takes the rows of the last deal's hands, of which no two share a key, and none has more than its `mostRows`. */
  public take(mostRows: (hand: number) => number): Uint32Array[] {
    const { width, isTaken } = this;
    const dealt = this.rowsInHands();
    const even = dealt.length === this.left.length ? Infinity : Math.ceil((dealt.length / width) * LARGEST_SHARE);
    const { rows: places, starts } = sortIntoBuckets(dealt, width, (place) => this.handOfRow(place));
    const hands = Array.from({ length: width }, (_, hand) =>
      places.subarray(starts[hand], Math.min(starts[hand + 1], starts[hand] + Math.min(even, mostRows(hand)))),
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

  /**
   * Moves each key to where it completes most rows. They count for more in a small hand, which keeps the hands even.
   * While there is `heat`, a row's other keys draw it even where they complete nothing, and so does chance: or else most
   * keys would stay near where they fell.
   */
  private moveKeys(sizes: Int32Array, heat: number): void {
    const { links, starts, ends, handOf, columns } = this;
    const gains = new Int32Array(sizes.length);
    const near = new Int32Array(sizes.length);
    const [pull, chance] = [heat * PULL.ofLinkedKey, (heat * PULL.ofChance) / 2 ** 24];
    const draw = ++this.draws * sizes.length;
    for (let key = 0; key < handOf.length; key++) {
      if (starts[key] === ends[key]) continue;
      for (let link = starts[key], end = ends[key]; link < end; link += columns) {
        const hand = handOf[links[link + 1]];
        let apart = 0;
        for (let other = 2; other < columns; other++) {
          const otherHand = handOf[links[link + other]];
          apart |= otherHand ^ hand;
          near[otherHand]++;
        }
        near[hand]++;
        if (apart === 0) gains[hand]++;
      }
      sizes[handOf[key]] -= gains[handOf[key]];
      let bestGain = 0;
      for (let hand = 0, best = -1; hand < sizes.length; hand++) {
        const size = sizes[hand] + gains[hand] / 2 + 5;
        const worth = (gains[hand] + pull * near[hand] + chance * scramble(key, draw + hand)) / (size * size);
        if (worth > best) {
          best = worth;
          bestGain = gains[hand];
          handOf[key] = hand;
        }
        gains[hand] = near[hand] = 0;
      }
      sizes[handOf[key]] += bestGain;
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
