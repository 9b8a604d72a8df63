import type { Work } from './work.js';

/** Numbers the keys that more than one row has, from 0. A key that only one row has joins nothing. */
export class SharedKeys {
  /** Rows that have each shared key. */
  public readonly weights: Uint32Array;

  // Open addressing in typed arrays: a Map of ten million keys would take a gigabyte.
  private slotKeys = new Int32Array(1024);
  private slotValues = new Int32Array(1024);
  private used = 0;

  public constructor(private readonly work: Work) {
    for (const row of work.rows) {
      for (let column = 0; column < work.keys.length; column++) {
        if (this.isNewInRow(row, column)) this.count(work.keys[column][row]);
      }
    }
    const weights: number[] = [];
    this.slotValues.forEach((weight, slot) => (this.slotValues[slot] = weight > 1 ? weights.push(weight) - 1 : -1));
    this.weights = Uint32Array.from(weights);
  }

  /** The number of the row's key in that column, or -1 when it has none that is shared. */
  public at(row: number, column: number): number {
    const key = this.work.keys[column][row];
    return key === 0 ? -1 : this.slotValues[this.slotOf(key)];
  }

  private isNewInRow(row: number, column: number): boolean {
    const { keys } = this.work;
    for (let earlier = 0; earlier < column; earlier++) if (keys[earlier][row] === keys[column][row]) return false;
    return keys[column][row] !== 0;
  }

  private count(key: number): void {
    const slot = this.slotOf(key);
    this.slotKeys[slot] = key;
    if (this.slotValues[slot]++ === 0 && ++this.used > this.slotKeys.length * 0.7) this.grow();
  }

  private slotOf(key: number): number {
    const mask = this.slotKeys.length - 1;
    let slot = Math.imul(key, 0x9e3779b1) >>> Math.clz32(mask);
    while (this.slotKeys[slot] !== 0 && this.slotKeys[slot] !== key) slot = (slot + 1) & mask;
    return slot;
  }

  private grow(): void {
    const [keys, values] = [this.slotKeys, this.slotValues];
    this.slotKeys = new Int32Array(keys.length * 2);
    this.slotValues = new Int32Array(keys.length * 2);
    keys.forEach((key, old) => {
      if (key === 0) return;
      const slot = this.slotOf(key);
      this.slotKeys[slot] = key;
      this.slotValues[slot] = values[old];
    });
  }
}
