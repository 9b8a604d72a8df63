import type { Value } from '../data/column.js';
import { checksumOfFile, sizeOfFile } from '../data/files.js';
import { rowOf } from '../data/table.js';
import { RowError } from './cells.js';
import { addRecord, after, missing, put, type ObjectRule } from './objectRule.js';
import { stampSaved } from './stamps.js';

const version: ObjectRule = {
  before({ settings: { allowances } }, table, change, seeding) {
    if (change.event !== 'insert') return undefined;
    const given = (name: string): boolean => after(table, change, name) !== null;
    const absent = ['PathOnClient', 'VersionData'].find((name) => !given(name));
    if (absent) return missing(absent);
    if (given('ContentDocumentId') && given('FirstPublishLocationId')) {
      const message = 'FirstPublishLocationId can be set only on the first version of a document';
      return new RowError('FIELD_INTEGRITY_EXCEPTION', message, 'FirstPublishLocationId');
    }
    if (seeding) return undefined;
    if (allowances.publicationsUsed >= allowances.publications) {
      return new RowError('LIMIT_EXCEEDED', 'ContentPublication Limit exceeded.');
    }
    allowances.publicationsUsed++;
    return undefined;
  },
  after(org, table, { event, row }) {
    if (event !== 'insert') return;
    const read = (name: string): Value => table.read(row, name);
    const OwnerId = read('OwnerId');
    const isFirst = read('ContentDocumentId') === null;
    const ContentDocumentId = isFirst
      ? addRecord(org, 'ContentDocument', { OwnerId })
      : (read('ContentDocumentId') as number);
    const checksum = checksumOfFile(read('VersionData'))!;
    put(table, row, {
      ContentDocumentId,
      Title: read('Title') ?? String(read('PathOnClient')).replace(/^.*[\\/]|\.\w+$/g, ''),
      Checksum: org.settings.quirks.upperCaseChecksums ? checksum.toUpperCase() : checksum,
      VersionNumber: String(
        table.matching(table.field('ContentDocumentId')!, ContentDocumentId).length + Number(isFirst),
      ),
    });
    put(org.database.table('ContentDocument'), rowOf(ContentDocumentId), {
      LatestPublishedVersionId: table.handle(row),
    });
    if (!isFirst) return stampSaved(org, ContentDocumentId);
    for (const LinkedEntityId of new Set([OwnerId, read('FirstPublishLocationId') ?? OwnerId])) {
      const ShareType = LinkedEntityId === OwnerId ? 'I' : 'V';
      addRecord(org, 'ContentDocumentLink', { ContentDocumentId, LinkedEntityId, ShareType, Visibility: 'AllUsers' });
    }
  },
};

export const FILE_RULES: Record<string, ObjectRule> = {
  ContentVersion: version,
  ContentDocument: {
    before: (_, __, { event }) =>
      event === 'insert'
        ? new RowError('INVALID_TYPE_FOR_OPERATION', 'entity type cannot be inserted: Content Document')
        : undefined,
  },
  ContentDocumentLink: {
    before({ database }, table, change) {
      const [document, entity] = [after(table, change, 'ContentDocumentId'), after(table, change, 'LinkedEntityId')];
      const links = table.matching(table.field('ContentDocumentId')!, document);
      if (change.event !== 'insert' || !links.some((row) => table.read(row, 'LinkedEntityId') === entity))
        return undefined;
      const [documentId, entityId] = [document, entity].map((handle) => database.idOf(handle as number).slice(0, 15));
      const message = `Document with ID: ${documentId} is already linked with the entity with ID: ${entityId}`;
      return new RowError('DUPLICATE_VALUE', message, 'LinkedEntityId');
    },
  },
  Attachment: {
    before({ settings }, table, change) {
      if (sizeOfFile(after(table, change, 'Body')) <= settings.allowances.attachmentBytes) return undefined;
      return new RowError('MAXIMUM_SIZE_OF_ATTACHMENT', 'attachment data exceeded maximum size', 'Body');
    },
  },
};
