import type { Value } from '../data/column.js';
import { rowOf, type Table } from '../data/table.js';
import type { Org } from '../org.js';
import type { Field } from '../schema/schema.js';

/** A lookup whose parent sums up its children, and the fields that are summed. */
export type RollUp = { lookup: Field; sums: Field[] };

/** Marks a record as saved by a user, who is the one logged in unless another is given. */
export function stampSaved({ database, clock }: Org, handle: number, user?: number): void {
  stamp(database.tableOf(handle), handle, {
    LastModifiedDate: clock.date(),
    LastModifiedById: user ?? null,
    SystemModstamp: null,
  });
}

/** Marks a record as changed by the platform. */
export function stampTouched({ database, clock }: Org, handle: number): void {
  stamp(database.tableOf(handle), handle, { SystemModstamp: clock.date() });
}

function stamp(table: Table, handle: number, values: Record<string, Value>): void {
  for (const name in values) {
    const field = table.field(name);
    if (field && table.stored(rowOf(handle), field) !== values[name]) table.set(rowOf(handle), field, values[name]);
  }
}

export const rollUpsOf = ({ database }: Org, child: Table): RollUp[] =>
  child.fields.flatMap((lookup) => {
    const summaries = lookup.referenceTo
      .flatMap((parent) => database.table(parent).fields)
      .filter(({ rollUp }) => rollUp === `${child.name}.${lookup.name}`);
    const sums = summaries.flatMap((summary) => child.field(summary.sums ?? '') ?? []);
    return summaries.length > 0 ? [{ lookup, sums }] : [];
  });

export function stampSummarising(org: Org, parent: Value | undefined, user?: number): void {
  if (typeof parent !== 'number' || !org.database.isLive(parent)) return;
  if (org.settings.quirks.rollUpsModifyParent) stampSaved(org, parent, user);
  else stampTouched(org, parent);
}
