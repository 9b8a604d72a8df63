import { hashText } from '../../model/hash.js';
import { type BucketFile, MOST_BUCKETS } from '../../store/bucketFile.js';

/** Records are mostly looked up in the order of their keys. */
const FEWEST_KEYS_IN_A_BUCKET = 1 << 14;
const SLOTS_FOR_A_KEY = 1.25;

/**
 * Where the last record with each wanted key lies in a file, in under eight bytes a key. Keys are known by their hashes
 * alone, so now and then two of them share a place.
 */
export class RecordPlaces {
  private readonly bytes: ArrayBuffer;
  private readonly checks: Uint16Array;
  /** Until a key has a record, 1 + its bucket, which is less than any place. */
  private readonly places: Uint32Array;
  private readonly keysInABucket: number;
  private wanted = 0;

  public constructor(
    count: number,
    private readonly file: BucketFile,
  ) {
    const slots = Math.ceil(count * SLOTS_FOR_A_KEY) + 1;
    this.bytes = new ArrayBuffer(slots * 6, { maxByteLength: slots * 6 });
    this.places = new Uint32Array(this.bytes, 0, slots);
    this.checks = new Uint16Array(this.bytes, slots * 4, slots);
    this.keysInABucket = Math.max(FEWEST_KEYS_IN_A_BUCKET, Math.ceil(count / MOST_BUCKETS));
  }

  public want(key: string): void {
    const hash = hashText(key);
    const slot = this.slotOf(hash);
    this.checks[slot] = hash;
    this.places[slot] ||= 1 + Math.floor(this.wanted++ / this.keysInABucket);
  }

  /** Stores the record if its key is wanted. Its number in the file is the place of the one before, or 0. */
  public keep(key: string, record: string[]): void {
    const slot = this.slotOf(hashText(key));
    const held = this.places[slot];
    if (held > MOST_BUCKETS) this.places[slot] = this.file.append(this.file.bucketAt(held), record, held);
    else if (held > 0) this.places[slot] = this.file.append(held - 1, record, 0);
  }

  /** Zero if the key has no record. */
  public lastOf(key: string): number {
    const held = this.places[this.slotOf(hashText(key))];
    return held > MOST_BUCKETS ? held : 0;
  }

  /** Gives the memory back at once, as the scheduler is about to need as much. */
  public release(): void {
    this.bytes.resize(0);
  }

  /** A hash's first bits choose the slot, and its last ones are the check. */
  private slotOf(hash: number): number {
    const { places, checks } = this;
    let slot = Math.floor(((hash >>> 0) / 2 ** 32) * places.length);
    while (places[slot] > 0 && checks[slot] !== (hash & 0xffff)) slot = slot + 1 === places.length ? 0 : slot + 1;
    return slot;
  }
}
