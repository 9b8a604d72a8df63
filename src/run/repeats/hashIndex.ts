import { ENTRY_WORDS, type StoredHashes } from '../../store/insertedRows.js';
import type { RowHashes } from './rowHashes.js';

/** A hash's first bits choose a word of the filter, and its last ones choose two bits in that word. */
const [FEWEST_WORD_BITS, MOST_WORD_BITS] = [12, 22];
const bitsOf = (high: number): number => (1 << high) | (1 << (high >>> 5));

/** The filter lets few hashes through, so a table of their first 16 bits says where the next one is. */
const TABLE_SHIFT = 16;

/** Equal rows of two steps. `places` are in the index, each that of the first entry with its hash. */
export type EqualRows = { places: number[]; earlierRows: number[] };

/** A step's new rows in the order of their hashes, so that comparing them with an earlier step's is one pass over both. */
export class HashIndex {
  /** As `InsertedRows` stores them. Equal rows are in file order. */
  public readonly entries: Uint32Array;
  public readonly size: number;
  private readonly highs: Uint32Array;
  private readonly lows: Uint32Array;
  private readonly rows: Uint32Array;
  private filter?: Int32Array;
  private starts?: Uint32Array;

  /** Uses up `hashes`, whose memory it sorts in. */
  public constructor({ hashes, isNew }: RowHashes) {
    let size = 0;
    for (let row = 0; row < isNew.length; row++) size += isNew[row];
    this.size = size;
    this.entries = new Uint32Array(size * ENTRY_WORDS);
    const [highs, lows, rows] = [0, 1, 2].map((part) => this.entries.subarray(part * size, (part + 1) * size));
    [this.highs, this.lows, this.rows] = [highs, lows, rows];
    for (let row = 0, at = 0; row < isNew.length; row++) {
      const high = hashes[row * 2];
      hashes[row] = hashes[row * 2 + 1];
      if (!isNew[row]) continue;
      highs[at] = high;
      rows[at++] = row;
    }
    const freed = new Uint32Array(hashes.buffer, hashes.byteOffset + isNew.length * 4, size);
    sortByKeys([highs, rows], [lows, freed]);
    for (let place = 0; place < size; place++) {
      const row = rows[place];
      const low = hashes[row] >>> 0;
      // Now and then two rows share the high half alone.
      let at = place;
      for (; at > 0 && highs[at - 1] === highs[place] && lows[at - 1] > low; at--) {
        lows[at] = lows[at - 1];
        rows[at] = rows[at - 1];
      }
      lows[at] = low;
      rows[at] = row;
    }
  }

  /** The row that is the nth to equal the one at `place`, counted from 0; or -1 if there are fewer. */
  public nthEqualRow(place: number, nth: number): number {
    const { highs, lows, rows } = this;
    return highs[place + nth] === highs[place] && lows[place + nth] === lows[place] ? rows[place + nth] : -1;
  }

  public equalRowsIn(earlier: StoredHashes): EqualRows {
    const { highs, lows, size } = this;
    const filter = (this.filter ??= filterOf(highs));
    const starts = (this.starts ??= startsOf(highs, TABLE_SHIFT, 1 << 16));
    const found: EqualRows = { places: [], earlierRows: [] };
    let at = 0;
    let first = 0;
    for (const block of earlier.highs()) {
      for (let entry = -1; (entry = nextThrough(filter, block, entry + 1)) < block.length;) {
        const high = block[entry];
        at = Math.max(at, starts[high >>> TABLE_SHIFT]);
        while (at < size && highs[at] < high) at++;
        if (highs[at] !== high) continue;
        const low = earlier.lowAt(first + entry);
        while (at < size && highs[at] === high && lows[at] < low) at++;
        if (highs[at] !== high || lows[at] !== low) continue;
        found.places.push(at);
        found.earlierRows.push(earlier.rowAt(first + entry));
      }
      first += block.length;
    }
    return found;
  }
}

function filterOf(highs: Uint32Array): Int32Array {
  const wordBits = Math.min(Math.max(33 - Math.clz32(highs.length), FEWEST_WORD_BITS), MOST_WORD_BITS);
  const filter = new Int32Array(1 << wordBits);
  for (let at = 0; at < highs.length; at++) filter[highs[at] >>> (32 - wordBits)] |= bitsOf(highs[at]);
  return filter;
}

/** The next place whose hash the filter lets through, or else the length. It runs for every row that was ever inserted. */
function nextThrough(filter: Int32Array, highs: Uint32Array, from: number): number {
  const shift = Math.clz32(filter.length) + 1;
  for (let at = from; at < highs.length; at++) {
    const bits = bitsOf(highs[at]);
    if ((filter[highs[at] >>> shift] & bits) === bits) return at;
  }
  return highs.length;
}

/** Where the keys with each digit would start, if they were in the order of that digit. */
function startsOf(keys: Uint32Array, shift: number, digits: number): Uint32Array {
  const starts = new Uint32Array(digits + 1);
  for (let at = 0; at < keys.length; at++) starts[((keys[at] >>> shift) & (digits - 1)) + 1]++;
  for (let digit = 1; digit < digits; digit++) starts[digit] += starts[digit - 1];
  return starts;
}

/** A radix sort, several times as fast as the engine's own. Equal keys keep their order. */
function sortByKeys([keys, values]: Uint32Array[], [spareKeys, spareValues]: Uint32Array[]): void {
  const passes = [
    [keys, values, spareKeys, spareValues],
    [spareKeys, spareValues, keys, values],
  ];
  for (let shift = 0; shift < 32; shift += 8) {
    const [fromKeys, fromValues, toKeys, toValues] = passes[(shift / 8) % 2];
    const starts = startsOf(fromKeys, shift, 256);
    for (let at = 0; at < keys.length; at++) {
      const to = starts[(fromKeys[at] >>> shift) & 255]++;
      toKeys[to] = fromKeys[at];
      toValues[to] = fromValues[at];
    }
  }
}
