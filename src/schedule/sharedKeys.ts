import { KeyTable } from './keyTable.js';
import type { Work } from './work.js';

/** Numbers the keys that more than one row has, from 0. A key that only one row has joins nothing. */
export class SharedKeys {
  /** Rows that have each shared key. */
  public readonly weights: Uint32Array;

  /** First each key's weight, and then 1 + its number. */
  private readonly table = new KeyTable();

  public constructor(private readonly work: Work) {
    const { table } = this;
    let count = 0;
    for (const row of work.rows) {
      for (let column = 0; column < work.keys.length; column++) {
        const key = work.keys[column][row];
        if (!this.isNewInRow(row, column)) continue;
        const weight = table.get(key) + 1;
        table.set(key, weight);
        if (weight === 2) count++;
      }
    }
    this.weights = new Uint32Array(count);
    let numbered = 0;
    table.changeValues((weight) => (weight > 1 ? ((this.weights[numbered] = weight), ++numbered) : 0));
  }

  /** The number of the row's key in that column, or -1 when it has none that is shared. */
  public at(row: number, column: number): number {
    const key = this.work.keys[column][row];
    return key === 0 ? -1 : this.table.get(key) - 1;
  }

  private isNewInRow(row: number, column: number): boolean {
    const { keys } = this.work;
    for (let earlier = 0; earlier < column; earlier++) if (keys[earlier][row] === keys[column][row]) return false;
    return keys[column][row] !== 0;
  }
}
