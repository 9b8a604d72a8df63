import { hashText } from '../locks/keys.js';
import type { Step } from '../plan/schema.js';
import type { Binding } from './columns/binding.js';
import { SECOND_SEED } from './keyIndex.js';
import { isValue, matchKeyFor } from './matchKey.js';
import { converterFor, isKey } from './values/convert.js';

/** Room for 250 million rows, of which only what is used takes memory. */
const MOST_BYTES = 2_000_000_000;

/** Shows, as the rows are read, that a key column has no repeats. That is the usual case, and spares a pass over them. */
export class RepeatCheck {
  private readonly bytes = new ArrayBuffer(1 << 16, { maxByteLength: MOST_BYTES });
  private readonly hashes = new Int32Array(this.bytes);
  private filled = 0;
  private readonly convert: ReturnType<typeof converterFor>;
  private readonly match: (value: string) => string;

  private constructor(
    public readonly binding: Binding,
    step: Step,
  ) {
    this.convert = converterFor(binding, step, {});
    this.match = matchKeyFor(binding.field);
  }

  /** Numbers and dates are left out, since their format is not known until all rows are seen. */
  public static forKeys(step: Step, bindings: Binding[]): RepeatCheck[] {
    return bindings
      .filter(
        (binding) => (binding.field.unique || isKey(binding, step)) && /^(id|string|email)$/.test(binding.field.type),
      )
      .map((binding) => new RepeatCheck(binding, step));
  }

  public observe(cells: string[]): void {
    const value = this.convert(this.binding.read(cells));
    if (!isValue(value)) return;
    const key = this.match(value);
    if (this.filled * 4 === this.bytes.byteLength) this.bytes.resize(Math.min(this.filled * 8, MOST_BYTES));
    this.hashes[this.filled++] = hashText(key);
    this.hashes[this.filled++] = hashText(key, key.length, SECOND_SEED);
  }

  /** False also for two keys that merely share a hash, which only costs the pass. */
  public isDistinct(): boolean {
    const { hashes, filled } = this;
    new BigUint64Array(this.bytes, 0, filled / 2).sort();
    let place = 2;
    while (place < filled && (hashes[place] !== hashes[place - 2] || hashes[place + 1] !== hashes[place - 1]))
      place += 2;
    this.bytes.resize(0);
    return place >= filled;
  }
}
