const FIRST_SLOTS = 1024;
const FULLEST = 0.7;

/** A number for each lock key, 0 for one that it lacks. A Map takes five times the memory, and most of it on the heap. */
export class KeyTable {
  private keys = new Int32Array(FIRST_SLOTS);
  private values = new Int32Array(FIRST_SLOTS);
  private used = 0;

  public get(key: number): number {
    return this.values[this.slotOf(key)];
  }

  /** `key` is not 0. */
  public set(key: number, value: number): void {
    const slot = this.slotOf(key);
    this.values[slot] = value;
    if (this.keys[slot] === key) return;
    this.keys[slot] = key;
    if (++this.used > this.keys.length * FULLEST) this.grow();
  }

  public delete(key: number): void {
    const { keys, values } = this;
    const mask = keys.length - 1;
    let gap = this.slotOf(key);
    if (keys[gap] === 0) return;
    // A search ends at an empty slot, so the keys that were pushed past this one move back.
    for (let slot = (gap + 1) & mask; keys[slot] !== 0; slot = (slot + 1) & mask) {
      if (((slot - this.homeOf(keys[slot])) & mask) < ((slot - gap) & mask)) continue;
      keys[gap] = keys[slot];
      values[gap] = values[slot];
      gap = slot;
    }
    keys[gap] = values[gap] = 0;
    this.used--;
  }

  public changeValues(change: (value: number) => number): void {
    this.keys.forEach((key, slot) => key !== 0 && (this.values[slot] = change(this.values[slot])));
  }

  private homeOf(key: number): number {
    return Math.imul(key, 0x9e3779b1) >>> Math.clz32(this.keys.length - 1);
  }

  private slotOf(key: number): number {
    const { keys } = this;
    let slot = this.homeOf(key);
    while (keys[slot] !== 0 && keys[slot] !== key) slot = (slot + 1) & (keys.length - 1);
    return slot;
  }

  private grow(): void {
    const { keys, values } = this;
    this.keys = new Int32Array(keys.length * 2);
    this.values = new Int32Array(keys.length * 2);
    this.used = 0;
    keys.forEach((key, slot) => key !== 0 && this.set(key, values[slot]));
  }
}
