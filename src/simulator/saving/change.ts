import type { Value } from '../data/column.js';
import type { Table } from '../data/table.js';
import type { Field } from '../schema/schema.js';
import type { HeaderColumn } from './header.js';

export const OPERATIONS = ['insert', 'update', 'upsert', 'delete', 'hardDelete'] as const;
export type Operation = (typeof OPERATIONS)[number];

/** The cell for JSON's null, since there `#N/A` is just text. */
export const JSON_NULL = '\0';

/** What the rows of one batch have in common. */
export type Load = {
  table: Table;
  operation: Operation;
  columns: HeaderColumn[];
  /** The field by which an upsert matches. */
  key?: Field;
  /** The owner that an assignment rule gives. */
  assignee?: number;
  files?: Record<string, Uint8Array>;
  /** Records put straight into the org pass over field permissions, automation and allowances. */
  seeding?: boolean;
  /** The rows came as JSON, in a call that the client waits for. */
  synchronous?: boolean;
  /** Saves what a duplicate rule only alerts to. */
  allowDuplicates?: boolean;
  /** Who saves the rows, if not the user who is logged in. */
  user?: number;
};

/** What one row asks for, and then what became of it. */
export type Change = {
  event: 'insert' | 'update' | 'delete';
  /** The record's row; -1 while there is none. */
  row: number;
  /** By field index; undefined leaves the field alone. */
  values: Array<Value | undefined>;
  error: string | undefined;
};

/** A field's value as it will be once the change is saved. */
export function valueAfter(table: Table, { row, values }: Change, field: Field | undefined): Value {
  if (!field) return null;
  const value = values[field.index];
  return value !== undefined ? value : row < 0 ? null : table.get(row, field);
}
