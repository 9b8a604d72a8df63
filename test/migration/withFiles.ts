import { randomBytes } from 'node:crypto';
import { times } from '../support/loads.js';

export const migration = { root: { object: 'Account' }, children: [{ object: 'Contact' }], files: true, mask: 'none' };

export const addVersion = (org, Title, content, more = {}) =>
  org.insert('ContentVersion', [
    { Title, PathOnClient: 'a.bin', VersionData: Buffer.from(content).toString('base64'), ...more },
  ])[0];

/** Accounts that each share a file with their contact, and have an attachment. Every other one has the same content. */
export function addFiles(org, count) {
  return times(count, (index) => {
    const content = index % 2 ? randomBytes(2000) : Buffer.from('<html>logo</html>');
    const [account] = org.insert('Account', [{ Name: `A${index}` }]);
    const [contact] = org.insert('Contact', [{ LastName: `C${index}`, AccountId: account }]);
    const version = addVersion(org, '../../title', content, { FirstPublishLocationId: account });
    const { ContentDocumentId } = org.record(version);
    org.insert('ContentDocumentLink', [{ ContentDocumentId, LinkedEntityId: contact, ShareType: 'I' }]);
    org.insert('Attachment', [{ ParentId: account, Name: 'note', Body: content.toString('base64') }]);
    return { account, contact, ContentDocumentId };
  });
}

/** What each record has, in a form that is equal in any org. */
export function filesOfRecords(org) {
  const content = (id) => org.file(id).toString('base64');
  const links = org.records('ContentDocumentLink').filter(({ LinkedEntityId }) => !LinkedEntityId.startsWith('005'));
  return [
    ...links.map(({ LinkedEntityId, ContentDocumentId, ShareType }) => {
      const { Title, LatestPublishedVersionId } = org.record(ContentDocumentId);
      return [org.record(LinkedEntityId).Name, Title, ShareType, content(LatestPublishedVersionId)].join();
    }),
    ...org.records('Attachment').map(({ Id, ParentId, Name }) => [org.record(ParentId).Name, Name, content(Id)].join()),
  ].sort();
}
