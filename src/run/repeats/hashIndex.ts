import { ENTRY_WORDS } from '../../store/insertedRows.js';
import type { RowHashes } from './rowHashes.js';

/** The filter has a bit for each value of a hash's first 25 bits. */
const FILTER_SHIFT = 7;

/** Equal rows of two steps. `places` are in the index, each that of the first entry with its hash. */
export type EqualRows = { places: number[]; earlierRows: number[] };

/** A step's new rows in the order of their hashes, so that comparing them with an earlier step's is one pass over both. */
export class HashIndex {
  /** As `InsertedRows` stores them. Equal rows are in file order. */
  public readonly entries: Uint32Array;
  private filter?: Int32Array;

  public constructor({ hashes, isNew }: RowHashes) {
    // The high half and the row fit one number, which the engine sorts without calling back.
    const pairs = new Uint32Array(isNew.reduce((sum, each) => sum + each, 0) * 2);
    for (let row = 0, at = 0; row < isNew.length; row++) {
      if (!isNew[row]) continue;
      pairs[at++] = row;
      pairs[at++] = hashes[row * 2];
    }
    new BigUint64Array(pairs.buffer).sort();
    this.entries = new Uint32Array((pairs.length / 2) * ENTRY_WORDS);
    for (let from = 0, to = 0; from < pairs.length; from += 2, to += ENTRY_WORDS) {
      const row = pairs[from];
      const [high, low] = [pairs[from + 1], hashes[row * 2 + 1] >>> 0];
      // Now and then two rows share the high half alone.
      let at = to;
      while (at > 0 && this.entries[at - ENTRY_WORDS] === high && this.entries[at - ENTRY_WORDS + 1] > low)
        at -= ENTRY_WORDS;
      if (at < to) this.entries.copyWithin(at + ENTRY_WORDS, at, to);
      this.entries[at] = high;
      this.entries[at + 1] = low;
      this.entries[at + 2] = row;
    }
  }

  public get size(): number {
    return this.entries.length / ENTRY_WORDS;
  }

  /** The row that is the nth to equal the one at `place`, counted from 0; or -1 if there are fewer. */
  public nthEqualRow(place: number, nth: number): number {
    const { entries } = this;
    const [first, at] = [place * ENTRY_WORDS, (place + nth) * ENTRY_WORDS];
    return entries[at] === entries[first] && entries[at + 1] === entries[first + 1] ? entries[at + 2] : -1;
  }

  public equalRowsIn(earlier: Iterable<Uint32Array>): EqualRows {
    const { entries } = this;
    const filter = (this.filter ??= this.makeFilter());
    const found: EqualRows = { places: [], earlierRows: [] };
    let at = 0;
    for (const block of earlier) {
      for (let entry = 0; entry < block.length; entry += ENTRY_WORDS) {
        const high = block[entry];
        const bit = high >>> FILTER_SHIFT;
        if ((filter[bit >>> 5] & (1 << bit)) === 0) continue;
        const low = block[entry + 1];
        while (at < entries.length && entries[at] < high) at += ENTRY_WORDS;
        while (at < entries.length && entries[at] === high && entries[at + 1] < low) at += ENTRY_WORDS;
        if (entries[at] !== high || entries[at + 1] !== low) continue;
        found.places.push(at / ENTRY_WORDS);
        found.earlierRows.push(block[entry + 2]);
      }
    }
    return found;
  }

  private makeFilter(): Int32Array {
    const filter = new Int32Array(2 ** (32 - FILTER_SHIFT - 5));
    for (let at = 0; at < this.entries.length; at += ENTRY_WORDS) {
      const bit = this.entries[at] >>> FILTER_SHIFT;
      filter[bit >>> 5] |= 1 << bit;
    }
    return filter;
  }
}
