import type { Value } from '../data/column.js';
import { rowOf, type Table } from '../data/table.js';
import type { Org } from '../org.js';
import type { Field } from '../schema/schema.js';
import { valueAfter, type Change } from './change.js';

export const GROUP_MEMBERSHIP = -1;

/** The records that a transaction locks, by the rules of the platform. */
export function locksOf(org: Org, table: Table, changes: Change[]): Set<number> {
  const { quirks, sharingModels } = org.settings;
  const locks = new Set<number>();
  const lookups = table.fields.filter(
    (field) =>
      field.locks || (quirks.everyLookupLocks && field.type === 'reference' && !field.referenceTo.includes('User')),
  );
  const groupField = table.field(
    table.name === 'User' ? 'UserRoleId' : sharingModels[table.name] === 'Private' ? 'OwnerId' : '',
  );
  const onward = new Map<Table, Field[]>();

  const lock = (handle: Value | undefined, passThrough: boolean): void => {
    if (typeof handle !== 'number' || locks.has(handle)) return;
    locks.add(handle);
    if (!passThrough) return;
    const parent = org.database.tableOf(handle);
    if (!onward.has(parent)) onward.set(parent, onwardLookups(org, table, parent));
    for (const field of onward.get(parent)!) lock(parent.get(rowOf(handle), field), true);
  };

  for (const change of changes) {
    const { event, row, values, error } = change;
    if (error) continue;
    if (row >= 0) locks.add(table.handle(row));
    if (changesGroups(table, change, groupField)) locks.add(GROUP_MEMBERSHIP);
    if (table.name === 'Task') {
      const after = (name: string): Value => valueAfter(table, change, table.field(name));
      if (event === 'insert' && (after('Status') === 'Completed' || after('ActivityDate') === null)) continue;
      lock(org.database.accountBehind(after('WhatId'), after('WhoId')), false);
    }
    for (const field of lookups) {
      const current = row < 0 ? null : table.get(row, field);
      const next = values[field.index];
      const plainLookup = field.custom && !field.masterDetail;
      if (event === 'delete' && (plainLookup || !quirks.deleteLocksParents)) continue;
      if (event === 'update' && !quirks.unchangedParentLocks && (next === undefined || next === current)) continue;
      lock(current, quirks.locksPassThrough && !plainLookup);
      lock(next, quirks.locksPassThrough && !plainLookup);
    }
  }
  return locks;
}

/** Saving a child saves a parent that sums it up, and that save takes the parent's own locks. */
function onwardLookups({ database }: Org, saved: Table, parent: Table): Field[] {
  const sumsUp = parent.fields.some(({ rollUp }) => rollUp);
  const rolledUp = (field: Field): boolean =>
    database.table(field.referenceTo[0]).fields.some(({ rollUp }) => rollUp === `${parent.name}.${field.name}`);
  return parent.fields.filter(
    (field) => field.locks && (saved.name === 'OpportunityLineItem' || (sumsUp && rolledUp(field))),
  );
}

function changesGroups(table: Table, { event, row, values }: Change, groupField: Field | undefined): boolean {
  if (table.name === 'UserRole' || table.name === 'GroupMember' || table.name.includes('Territory')) return true;
  if (event !== 'update') return table.name === 'User';
  const next = groupField && values[groupField.index];
  return next !== undefined && next !== table.get(row, groupField!);
}
