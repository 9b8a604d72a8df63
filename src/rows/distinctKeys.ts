import { hashText, SECOND_SEED } from '../model/hash.js';

/** Room for 250 million keys, of which only what is used takes memory. */
const MOST_BYTES = 2_000_000_000;

/** Tells whether any key came twice, in eight bytes a key. */
export class DistinctKeys {
  private readonly bytes = new ArrayBuffer(1 << 16, { maxByteLength: MOST_BYTES });
  private readonly hashes = new Int32Array(this.bytes);
  private filled = 0;

  public add(key: string): void {
    if (this.filled * 4 === this.bytes.byteLength) this.bytes.resize(Math.min(this.filled * 8, MOST_BYTES));
    this.hashes[this.filled++] = hashText(key);
    this.hashes[this.filled++] = hashText(key, key.length, SECOND_SEED);
  }

  /** Can be asked once. False also for two keys that merely share a 64-bit hash. */
  public areDistinct(): boolean {
    const { hashes, filled } = this;
    new BigUint64Array(this.bytes, 0, filled / 2).sort();
    let place = 2;
    while (place < filled && (hashes[place] !== hashes[place - 2] || hashes[place + 1] !== hashes[place - 1]))
      place += 2;
    this.bytes.resize(0);
    return place >= filled;
  }
}
