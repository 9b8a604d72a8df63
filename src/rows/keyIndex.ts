import { hashText, SECOND_SEED } from '../model/hash.js';

/** Finds a step's rows by a key, in nine bytes a row. Only hashes are held; `keyOf` reads a key back to make sure. */
export class KeyIndex {
  /** For each row, 1 + the previous row with its key. Absent while no key repeats. */
  public earlier?: Uint32Array;

  private readonly slots: Uint32Array;
  private readonly checks: Int32Array;

  public constructor(
    rows: number,
    private readonly keyOf: (row: number) => string,
  ) {
    this.slots = new Uint32Array(Math.ceil(rows * 1.3) + 1);
    this.checks = new Int32Array(rows);
  }

  /** Rows come in rising order. Without `exactly`, keys with one hash count as one. */
  public add(key: string, row: number, exactly = true): void {
    const check = hashText(key, key.length, SECOND_SEED);
    const slot = this.slotOf(key, check, exactly);
    if (this.slots[slot] !== 0) (this.earlier ??= new Uint32Array(this.checks.length))[row] = this.slots[slot];
    this.slots[slot] = row + 1;
    this.checks[row] = check;
  }

  /** The last row with `key`, or -1. Without `exactly`, one key in a billion finds a wrong row, but nothing is read. */
  public last(key: string, exactly = true): number {
    return this.slots[this.slotOf(key, hashText(key, key.length, SECOND_SEED), exactly)] - 1;
  }

  /** The rows with `key`, in file order. */
  public all(key: string): number[] {
    const rows = [];
    for (let row = this.last(key); row >= 0; row = (this.earlier?.[row] ?? 0) - 1) rows.push(row);
    return rows.reverse();
  }

  private slotOf(key: string, check: number, exactly: boolean): number {
    const { slots, checks } = this;
    for (let slot = (hashText(key) >>> 0) % slots.length; ; slot = slot + 1 === slots.length ? 0 : slot + 1) {
      const row = slots[slot] - 1;
      if (row < 0 || (checks[row] === check && (!exactly || this.keyOf(row) === key))) return slot;
    }
  }
}
