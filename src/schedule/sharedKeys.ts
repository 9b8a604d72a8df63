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
    for (const row of work.rows) {
      for (let column = 0; column < work.keys.length; column++) {
        const key = work.keys[column][row];
        if (this.isNewInRow(row, column)) table.set(key, table.get(key) + 1);
      }
    }
    const weights: number[] = [];
    table.changeValues((weight) => (weight > 1 ? weights.push(weight) : 0));
    this.weights = Uint32Array.from(weights);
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
