import type { Value } from '../data/column.js';
import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import { RowError } from './cells.js';
import { valueAfter, type Change } from './change.js';

export type ObjectRule = {
  /** Seeding may put a record straight into a state that a client reaches only in steps. */
  before?(org: Org, table: Table, change: Change, seeding?: boolean): RowError | undefined;
  /** The record has passed every check, and still has its old values. */
  writing?(org: Org, table: Table, change: Change): void;
  after?(org: Org, table: Table, change: Change): void;
};

export const after = (table: Table, change: Change, name: string): Value =>
  valueAfter(table, change, table.field(name));

export const missing = (name: string): RowError =>
  new RowError('REQUIRED_FIELD_MISSING', `Required fields are missing: [${name}]`, name);

export function put(table: Table, row: number, values: Record<string, Value>): void {
  for (const [name, value] of Object.entries(values)) table.set(row, table.field(name)!, value);
}

/** Adds a record that the org makes by itself. */
export function addRecord({ database, clock }: Org, object: string, values: Record<string, Value>): number {
  const table = database.table(object);
  const row = table.add();
  put(table, row, { CreatedDate: clock.date(), LastModifiedDate: clock.date(), ...values });
  database.storedKb += table.type.storageKb;
  return table.handle(row);
}
