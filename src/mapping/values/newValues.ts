import { quoted } from '../../model/quoted.js';
import { count } from '../../model/text.js';
import type { Field } from '../../salesforce/describe.js';
import type { Converter } from './badCell.js';
import { multiPicklistConverter, picklistConverter } from './picklists.js';
import { messages } from './valueMessages.js';

const MOST_COUNTED = 1000;
const MOST_SHOWN = 20;

/** Counts the values that an unrestricted picklist does not have, and that the org will take all the same. */
export class NewValues {
  private readonly counts = new Map<string, number>();
  private readonly known: Set<string>;
  private readonly convert: Converter;
  private total = 0;

  private constructor(private readonly field: Field) {
    this.known = new Set(field.picklistValues.map(({ value }) => value));
    this.convert = field.type === 'picklist' ? picklistConverter(field) : multiPicklistConverter(field);
  }

  public static of(field: Field): NewValues | undefined {
    return field.type.endsWith('picklist') && !field.restrictedPicklist ? new NewValues(field) : undefined;
  }

  public observe(text: string): void {
    if (this.known.has(text)) return;
    const converted = this.convert(text);
    if (typeof converted !== 'string') return;
    for (const value of this.field.type === 'picklist' ? [converted] : converted.split(';')) {
      if (value === '' || this.known.has(value)) continue;
      this.total++;
      const times = this.counts.get(value) ?? 0;
      if (times > 0 || this.counts.size < MOST_COUNTED) this.counts.set(value, times + 1);
    }
  }

  /** The commonest first, each with its count. Empty if there are none. */
  public listed(): string {
    const shown = [...this.counts].sort((one, other) => other[1] - one[1]).slice(0, MOST_SHOWN);
    const items = shown.map(([value, times]) => `${quoted(value)} (${count(times)})`);
    const rest = shown.reduce((left, [, times]) => left - times, this.total);
    if (rest > 0) items.push(messages.getMessage('info.otherValues', [count(rest)]));
    return items.join(', ');
  }
}
