import { rowOf, type Table } from '../data/table.js';
import { RowError } from './cells.js';
import type { Change } from './change.js';
import { addRecord, after, type ObjectRule, put } from './objectRule.js';

const failedActivation = (message: string): RowError => new RowError('FAILED_ACTIVATION', message);
const ORDER_LOCKED = new RowError('ENTITY_IS_LOCKED', 'Unable to modify activated order.');

const setsMoreThanStatus = (table: Table, { values }: Change): boolean =>
  table.fields.some(({ name, index, updateable }) => updateable && name !== 'Status' && values[index] !== undefined);

const activatable: ObjectRule = {
  before({ database }, table, change, seeding) {
    if (seeding) return undefined;
    const was = change.row >= 0 && table.read(change.row, 'Status') === 'Activated';
    const is = after(table, change, 'Status') === 'Activated';
    if (was && table.name === 'Order') return setsMoreThanStatus(table, change) ? ORDER_LOCKED : undefined;
    if (was) return is ? undefined : failedActivation('An activated contract cannot go back to draft.');
    if (!is) return undefined;
    if (change.event === 'insert') return failedActivation('For a new record, choose a draft status.');
    if (setsMoreThanStatus(table, change)) return failedActivation('Only the status can change in an activation.');
    const isContractDraft = database.read(table.read(change.row, 'ContractId'), 'Status') === 'Draft';
    return isContractDraft ? failedActivation("The order's contract is not activated.") : undefined;
  },
};

export const SALES_RULES: Record<string, ObjectRule> = {
  Order: activatable,
  Contract: activatable,
  OrderItem: {
    before: ({ database }, table, change, seeding) =>
      !seeding && database.read(after(table, change, 'OrderId'), 'Status') === 'Activated' ? ORDER_LOCKED : undefined,
  },
  Lead: {
    before(_, table, change, seeding) {
      if (seeding || !after(table, change, 'IsConverted')) return undefined;
      if (change.row >= 0) return new RowError('CANNOT_UPDATE_CONVERTED_LEAD', 'cannot reference converted lead');
      if (after(table, change, 'ConvertedAccountId') !== null) return undefined;
      return new RowError('FIELD_INTEGRITY_EXCEPTION', 'Converted Account empty for a Converted Lead');
    },
  },
  Opportunity: {
    after(org, table, { event, row }) {
      const ContactId = table.read(row, 'ContactId');
      if (event === 'insert' && ContactId !== null)
        addRecord(org, 'OpportunityContactRole', { OpportunityId: table.handle(row), ContactId, IsPrimary: true });
    },
  },
  OpportunityContactRole: {
    after({ database }, table, { row }) {
      if (!table.read(row, 'IsPrimary')) return;
      const opportunity = rowOf(table.read(row, 'OpportunityId') as number);
      put(database.table('Opportunity'), opportunity, { ContactId: table.read(row, 'ContactId') });
    },
  },
  Case: {
    before({ database }, table, { event, values }) {
      const field = table.field('BusinessHoursId');
      if (field && event === 'insert') values[field.index] ??= database.table('BusinessHours').handle(0);
      return undefined;
    },
  },
  AccountContactRelation: {
    before({ database }, table, change) {
      if (change.event !== 'insert') return undefined;
      const [account, contact] = [after(table, change, 'AccountId'), after(table, change, 'ContactId')];
      const own = database.read(contact, 'AccountId');
      if (contact !== null && own === null)
        return new RowError('INVALID_CROSS_REFERENCE_KEY', 'A private contact cannot be related to an account.');
      const others = table.matching(table.field('ContactId')!, contact).map((row) => table.read(row, 'AccountId'));
      if (![own, ...others].includes(account)) return undefined;
      return new RowError('INVALID_CROSS_REFERENCE_KEY', 'The contact already has a relationship with this account.');
    },
  },
};

/** Where contacts can have several accounts, each has a direct relation to its own. */
export const keepDirectRelation: ObjectRule['after'] = (org, table, { row }) => {
  const relations = org.database.find('AccountContactRelation');
  if (!relations) return;
  const [AccountId, ContactId] = [table.read(row, 'AccountId'), table.handle(row)];
  if (AccountId === null) return;
  const direct = relations
    .matching(relations.field('ContactId')!, ContactId)
    .find((at) => relations.read(at, 'IsDirect'));
  if (direct === undefined) addRecord(org, relations.name, { AccountId, ContactId, IsDirect: true });
  else put(relations, direct, { AccountId });
};

/** A new owner ends an account's team. */
export const endTeamOfOldOwner: NonNullable<ObjectRule['writing']> = (org, table, change) => {
  if (change.row < 0 || after(table, change, 'OwnerId') === table.read(change.row, 'OwnerId')) return;
  const team = org.database.find('AccountTeamMember');
  for (const row of team?.matching(team.field('AccountId')!, table.handle(change.row)) ?? []) {
    org.recycleBin.delete(team!.handle(row), true);
  }
};
