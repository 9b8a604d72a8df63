import { type Binding, isKey } from '../mapping/columns/binding.js';
import { isValue, matchKeyFor } from '../mapping/matchKey.js';
import { converterFor } from '../mapping/values/convert.js';
import type { Step } from '../model/plan.js';
import { DistinctKeys } from './distinctKeys.js';

/** Shows, as the rows are read, that a key column has no repeats. That is the usual case, and spares a pass over them. */
export class RepeatCheck {
  public readonly keys = new DistinctKeys();
  private readonly convert: ReturnType<typeof converterFor>;
  private readonly match: (value: string) => string;

  private constructor(
    public readonly binding: Binding,
    step: Step,
  ) {
    this.convert = converterFor(binding, step, {});
    this.match = matchKeyFor(binding.field);
  }

  /** Numbers and dates are left out, since their format is not known until all rows are seen, and so are computed keys, which a retry may change. */
  public static forKeys(step: Step, bindings: Binding[]): RepeatCheck[] {
    return bindings
      .filter(
        (binding) => (binding.field.unique || isKey(binding, step)) && /^(id|string|email)$/.test(binding.field.type),
      )
      .filter((binding) => !binding.check)
      .map((binding) => new RepeatCheck(binding, step));
  }

  public observe(cells: string[]): void {
    const value = this.convert(this.binding.read(cells));
    if (isValue(value)) this.keys.add(this.match(value));
  }
}
