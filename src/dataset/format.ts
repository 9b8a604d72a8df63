import type { Field } from '../salesforce/describe.js';

export const KEY_COLUMN = 'Key';

/** Nobody can write these fields. They tell a load which rows are person accounts, and which the standard price book. */
export const MARKS: Record<string, string[] | undefined> = {
  Account: ['IsPersonAccount', 'PersonContactId'],
  Contact: ['IsPersonAccount'],
  Pricebook2: ['IsStandard'],
};

export type SetupRow = Record<string, string | undefined>;

/** A kind of record that every org has of its own, so that a dataset has only its name. */
export type NamedKind = {
  object: string;
  keyPrefix: string;
  /** The header of a column of names, spelled as in any other file. */
  headerOf(relationship: string): string;
  fields: string[];
  nameOf(row: SetupRow): string | undefined;
  /** What a name tells of its record. `holder` is the row that has it. */
  rowOf(name: string, holder: { object: string; isPerson: boolean }): SetupRow;
};

export const NAMED_KINDS: NamedKind[] = [
  {
    object: 'User',
    keyPrefix: '005',
    headerOf: (relationship) => `${relationship}.Username`,
    fields: ['Username'],
    nameOf: ({ Username }) => Username,
    rowOf: (Username) => ({ Username }),
  },
  {
    object: 'Group',
    keyPrefix: '00G',
    headerOf: (relationship) => `Group:${relationship}.DeveloperName`,
    fields: ['Type', 'DeveloperName'],
    nameOf: ({ Type, DeveloperName }) => (Type === 'Queue' ? DeveloperName : undefined),
    rowOf: (DeveloperName) => ({ Type: 'Queue', DeveloperName }),
  },
  {
    object: 'RecordType',
    keyPrefix: '012',
    headerOf: (relationship) => `${relationship}.DeveloperName`,
    fields: ['NamespacePrefix', 'DeveloperName'],
    nameOf: ({ NamespacePrefix, DeveloperName }) => [NamespacePrefix, DeveloperName].filter(Boolean).join('.'),
    rowOf(name, { object, isPerson }) {
      const [DeveloperName, NamespacePrefix] = name.split(/\.(.*)/s, 2).reverse();
      return { SobjectType: object, NamespacePrefix, DeveloperName, IsPersonType: String(isPerson) };
    },
  },
  {
    object: 'BusinessHours',
    keyPrefix: '01m',
    headerOf: (relationship) => `${relationship}.Name`,
    fields: ['Name'],
    nameOf: ({ Name }) => Name,
    rowOf: (Name) => ({ Name }),
  },
];

/** The columns in which a lookup can name such records. An owner may be a queue even where describe names only User. */
export const namedColumnsOf = (field: Field): Array<{ header: string; kind: NamedKind }> =>
  NAMED_KINDS.filter(
    ({ object }) => field.referenceTo.includes(object) || (object === 'Group' && field.name === 'OwnerId'),
  ).map((kind) => ({ header: kind.headerOf(field.relationshipName ?? field.name), kind }));
