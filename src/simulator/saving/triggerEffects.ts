import type { Value } from '../data/column.js';
import { asCsv } from '../data/display.js';
import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import type { Settings } from '../settings.js';
import { parseCell, RowError } from './cells.js';
import { valueAfter, type Change } from './change.js';
import { trySeed } from './seed.js';

export type Trigger = Settings['triggers'][number];
type Values = Record<string, Value>;

/** Puts the record's own values in the place of each `{Field}`. */
export function filledIn({ database }: Org, table: Table, change: Change, values: Values): Values {
  const fill = (text: string): string =>
    text.replace(/\{(\w+)\}/g, (whole, name: string) => {
      const field = table.field(name);
      return field ? asCsv(database, field, valueAfter(table, change, field)) : whole;
    });
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, typeof value === 'string' ? fill(value) : value]),
  );
}

export function beforeSave(org: Org, table: Table, change: Change, { sets, events }: Trigger): void {
  if (!sets || change.error || !events.includes(change.event)) return;
  for (const [name, wanted] of Object.entries(filledIn(org, table, change, sets))) {
    const field = table.field(name)!;
    const text = String(wanted ?? '');
    const parse = (): Value | RowError =>
      field.type === 'reference'
        ? (org.database.handleOf(text) ?? null)
        : parseCell(field, text, 0, org.settings.quirks);
    const value = text === '' ? null : parse();
    if (value instanceof RowError) change.error = value.text;
    else change.values[field.index] = value;
  }
}

export function afterSave(org: Org, table: Table, change: Change, { creates, updatesParent, events }: Trigger): void {
  if (change.error || !events.includes(change.event)) return;
  if (creates) trySeed(org, creates.object, filledIn(org, table, change, creates.values), 'insert');
  const parent = updatesParent && table.read(change.row, updatesParent.lookup);
  if (typeof parent !== 'number' || !org.database.isLive(parent)) return;
  const record = { ...filledIn(org, table, change, updatesParent!.values), Id: org.database.idOf(parent) };
  trySeed(org, org.database.tableOf(parent).name, record, 'update');
}
