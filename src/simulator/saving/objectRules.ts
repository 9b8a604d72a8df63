import { rowOf } from '../data/table.js';
import { RowError } from './cells.js';
import { FILE_RULES } from './fileRules.js';
import { after, missing, type ObjectRule, put } from './objectRule.js';
import { endTeamOfOldOwner, keepDirectRelation, SALES_RULES } from './salesRules.js';
import { series } from './series.js';

const PERSON_FIELDS = { FirstName: 'FirstName', LastName: 'LastName', PersonEmail: 'Email' };

const personAccounts: ObjectRule = {
  before({ database, settings }, table, change) {
    if (!settings.personAccounts) return undefined;
    const given = (name: string): boolean => change.values[table.field(name)!.index] !== undefined;
    const type = after(table, change, 'RecordTypeId');
    const isPerson =
      change.row >= 0
        ? table.read(change.row, 'IsPersonAccount')
        : type === null
          ? given('LastName')
          : database.read(type, 'IsPersonType');
    const foreign = (isPerson ? ['Name', 'ParentId'] : Object.keys(PERSON_FIELDS)).find(given);
    if (foreign) {
      return new RowError('INVALID_FIELD_FOR_INSERT_UPDATE', `Unable to create/update fields: ${foreign}.`, foreign);
    }
    const needed = isPerson ? 'LastName' : 'Name';
    change.values[table.field('IsPersonAccount')!.index] = isPerson;
    return after(table, change, needed) === null ? missing(needed) : undefined;
  },
  after({ database }, table, { row }) {
    if (!table.read(row, 'IsPersonAccount')) return;
    const contacts = database.table('Contact');
    const existing = table.read(row, 'PersonContactId') as number | null;
    if (existing === null) database.storedKb += contacts.type.storageKb;
    const contact = existing === null ? contacts.add() : rowOf(existing);
    const shared = {
      ...PERSON_FIELDS,
      OwnerId: 'OwnerId',
      CreatedDate: 'CreatedDate',
      SystemModstamp: 'LastModifiedDate',
    };
    for (const [from, to] of Object.entries(shared)) put(contacts, contact, { [to]: table.read(row, from) });
    put(contacts, contact, { AccountId: table.handle(row), IsPersonAccount: true });
    put(table, row, { PersonContactId: contacts.handle(contact), Name: contacts.read(contact, 'Name') });
  },
};

/** What single standard objects ask of a record, beyond what their fields say. */
export const OBJECT_RULES: Record<string, ObjectRule | undefined> = {
  ...SALES_RULES,
  ...FILE_RULES,
  Task: series,
  Event: series,
  Account: { ...personAccounts, writing: endTeamOfOldOwner },
  Contact: {
    after: keepDirectRelation,
    before({ database, settings }, table, change) {
      if (!settings.personAccounts || !database.read(after(table, change, 'AccountId'), 'IsPersonAccount')) {
        return undefined;
      }
      return new RowError('INVALID_PERSON_ACCOUNT_OPERATION', 'cannot reference person contact');
    },
  },
  PricebookEntry: {
    before({ database }, table, change) {
      const [book, product] = [after(table, change, 'Pricebook2Id'), after(table, change, 'Product2Id')];
      if (change.event !== 'insert' || book === null || product === null) return undefined;
      const books = table.matching(table.field('Product2Id')!, product).map((row) => table.read(row, 'Pricebook2Id'));
      if (books.includes(book)) {
        return new RowError('FIELD_INTEGRITY_EXCEPTION', 'This price definition already exists in this price book');
      }
      if ([book, ...books].some((one) => database.read(one, 'IsStandard'))) return undefined;
      return new RowError('STANDARD_PRICE_NOT_DEFINED', 'Before creating a custom price, create a standard price.');
    },
  },
};
