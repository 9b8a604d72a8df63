import { holdsFor } from '../mapping/comparing/holds.js';
import type { SameValue } from '../mapping/comparing/sameValue.js';
import { type Uncompared, whyUncompared } from '../mapping/comparing/uncompared.js';
import { hiddenFields } from '../rows/current/access.js';
import type { Column, StepRows } from '../rows/stepRows.js';
import type { RecordHistory } from '../run/history/runHistory.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Field } from '../salesforce/describe.js';

/** How a field is found in a record that was read, and judged. */
export type Check = { place: number; holds: SameValue } | { reason: Uncompared['reason'] };

/** The fields that a run can have sent to a step's records, and how each is checked. */
export class FieldChecks {
  /** A record that is read has its Id, and then these. */
  public readonly names: string[] = [];
  private readonly checks = new Map<string, Check>();

  private constructor(
    public readonly columns: Column[],
    fields: Field[],
    hidden: string[],
  ) {
    for (const field of fields) {
      const reason = hidden.includes(field.name) ? 'unreadable' : whyUncompared(field);
      this.checks.set(field.name, reason ? { reason } : { place: this.names.push(field.name), holds: holdsFor(field) });
    }
  }

  /** Other steps on the object may have written to the same records. */
  public static async of(rows: StepRows, steps: StepRows[], { client }: ConnectedOrg): Promise<FieldChecks> {
    const { object } = rows;
    const columns = steps.flatMap((each) => (each.object.name === object.name ? each.columns : []));
    const fields = [...new Map(columns.map(({ field }) => [field.name, field])).values()].filter(
      ({ type }) => type !== 'id',
    );
    const comparable = fields.filter((field) => !whyUncompared(field)).map(({ name }) => name);
    return new FieldChecks(columns, fields, await hiddenFields(client, object, comparable));
  }

  public of({ name }: Field): Check {
    return this.checks.get(name) ?? { reason: 'unreadable' };
  }

  /** The record has every value that can be compared. */
  public areHeld(values: RecordHistory['fields'], record: string[]): boolean {
    return values.every(({ field, sent }) => {
      const check = this.of(field);
      return 'reason' in check || (sent !== undefined && check.holds(sent, record[check.place]));
    });
  }

  public areComparable(values: RecordHistory['fields']): boolean {
    return values.every(({ field }) => 'place' in this.of(field));
  }
}
