import { isValue } from '../mapping/matchKey.js';
import { hashText } from '../model/hash.js';
import { keyOfId, keyOfValue } from './keys.js';

/** The record that each row names in one way, as lock keys. */
export class KeyColumn {
  public readonly keys: Int32Array;
  /** The Id or value behind each key, where it is needed: keeping it costs memory for each parent. */
  public readonly names?: Map<number, string>;
  public isEmpty = true;

  private readonly scope?: number;

  /** Values are Ids, unless a `scope` says what else they are. */
  public constructor(rows: number, options: { keepsNames: boolean; scope?: string }) {
    this.keys = new Int32Array(rows);
    if (options.keepsNames) this.names = new Map();
    if (options.scope) this.scope = hashText(options.scope);
  }

  /** A key that the row has in `known` already is left out. */
  public set(row: number, value: string, known?: KeyColumn): void {
    if (!isValue(value)) return;
    const key = this.scope === undefined ? keyOfId(value) : keyOfValue(this.scope, value);
    if (key === known?.keys[row]) return;
    this.keys[row] = key;
    this.isEmpty = false;
    if (this.names && !this.names.has(key)) this.names.set(key, value);
  }
}
