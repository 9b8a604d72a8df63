import { field, lookup, owner, picklist, READ_ONLY, text, type ObjectSpec } from './spec.js';

/** Stands, among a lookup's targets, for every object that can have files. */
export const ANY_RECORD = '*';
export const canHaveFiles = (object: string): boolean =>
  /__c$|^(Account|Case|Contact|Contract|Event|Lead|Opportunity|Order|Organization|Product2|Quote|Task|User)$/.test(
    object,
  );

export const FILE_FACTS = [
  field('ContentSize', 'int', READ_ONLY),
  text('FileExtension', 40, READ_ONLY),
  text('FileType', 20, READ_ONLY),
];

const linked = { required: true, updateable: false, onDelete: 'cascade' } as const;

export const FILE_OBJECTS: Record<string, ObjectSpec> = {
  ContentDocument: {
    keyPrefix: '069',
    storageKb: 0,
    fields: [
      text('Title', 255, READ_ONLY),
      ...FILE_FACTS,
      lookup('LatestPublishedVersionId', 'ContentVersion', READ_ONLY),
      owner(),
    ],
  },
  ContentDocumentLink: {
    keyPrefix: '06A',
    storageKb: 0,
    fields: [
      lookup('ContentDocumentId', 'ContentDocument', linked),
      lookup('LinkedEntityId', ANY_RECORD, linked),
      picklist('ShareType', ['V', 'C', 'I'], { restricted: true, default: 'V' }),
      picklist('Visibility', ['AllUsers', 'InternalUsers', 'SharedUsers'], { restricted: true, default: 'AllUsers' }),
    ],
  },
};
