import { CLEAR } from '../../mapping/columns/binding.js';
import { type SameValue, sameValueFor } from '../../mapping/comparing/sameValue.js';
import { matchKeyFor } from '../../mapping/matchKey.js';
import { isPolymorphic } from '../../salesforce/describe.js';
import type { Line, RoundScope, RoundStage } from '../rounds/roundStage.js';
import type { Slot } from '../rounds/slots.js';
import type { FoundRecords } from './currentValues.js';
import type { RecordKeys } from './recordKeys.js';

/** What a query calls the value that stands in a slot. One type of a polymorphic parent has no such path. */
export const pathOf = ({ field, name, byExternalId }: Slot): string | undefined =>
  byExternalId && isPolymorphic(field) ? undefined : name;

/** As the first stage it puts each line beside its record, and the later stages ask it what the record holds. */
export class RoundRecords implements RoundStage {
  private readonly places: Map<string, number>;
  /** For each slot, where a record has the value to compare with, or -1. */
  private readonly compared: number[];
  private readonly comparisons: SameValue[];
  /** For each slot, where a record has the field itself. */
  private readonly own: number[];

  public constructor(
    { slots }: RoundScope,
    private readonly keys: RecordKeys,
    private readonly current: FoundRecords,
  ) {
    this.places = new Map(current.columns.map((name, place) => [name, place]));
    this.compared = slots.map((slot) => this.placeOf(pathOf(slot) ?? ''));
    this.own = slots.map(({ field }) => this.placeOf(field.name));
    this.comparisons = slots.map(({ field, byExternalId }) => {
      if (!byExternalId) return sameValueFor(field);
      const keyOf = matchKeyFor(byExternalId.by);
      return (sent, stored) => sent === stored || keyOf(sent) === keyOf(stored);
    });
  }

  public take(line: Line): boolean {
    const key = this.keys.of(line.cells, line.row);
    if (!Array.isArray(key)) {
      line.keyFault = key;
      return true;
    }
    const found = this.current.find(key);
    const meant = this.keys.meant(key, found, this.current.columns);
    line.matches = meant;
    line.record = meant.length === 1 ? meant[0] : undefined;
    line.likelyRecord = line.record ?? (found.length === 1 ? found[0] : undefined);
    return true;
  }

  /** Where a record has a field, or -1 if that was not read. */
  public placeOf(name: string): number {
    return this.places.get(name) ?? -1;
  }

  public valueOf({ record }: Line, name: string): string | undefined {
    const place = this.placeOf(name);
    return place < 0 ? undefined : record?.[place];
  }

  /** What the line's record has in place of one of its values. */
  public storedOf({ record }: Line, slot: number): string | undefined {
    return this.compared[slot] < 0 ? undefined : record?.[this.compared[slot]];
  }

  /** Sending this one of the line's values would change nothing. */
  public isSame(line: Line, slot: number): boolean {
    const sent = line.values[slot];
    if (sent === '') return true;
    const stored = this.storedOf(line, slot);
    // A parent without an external Id reads like no parent.
    if (sent === CLEAR && this.own[slot] !== this.compared[slot]) return line.record?.[this.own[slot]] === '';
    return stored !== undefined && this.comparisons[slot](sent, stored);
  }

  public isUnchanged(line: Line): boolean {
    for (let slot = 0; slot < this.compared.length; slot++) if (!this.isSame(line, slot)) return false;
    return line.record !== undefined;
  }

  public isAmbiguous({ matches }: Line): boolean {
    return matches !== undefined && matches.length > 1;
  }

  public dispose(): void {
    this.current.dispose();
  }
}
