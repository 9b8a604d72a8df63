import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import { refuse } from '../refusal.js';
import type { Filter } from './condition.js';

/** Which of an object's records sharing lets the user see. */
export function sharedWithUser({ database, settings }: Org, table: Table): (row: number) => boolean {
  const owner = table.field('OwnerId');
  if (!owner || settings.permissions.viewAllData || settings.sharingModels[table.name] !== 'Private') return () => true;
  return (row) => table.get(row, owner) === database.user;
}

/** Files show only to those they are shared with, unless they are asked for by Id. Links must always be asked for so. */
export function filesShown(
  { database, settings }: Org,
  table: Table,
  filter?: Filter<number>,
): (row: number) => boolean {
  if (!/^Content(Version|Document|DocumentLink)$/.test(table.name) || settings.permissions.queryAllFiles)
    return () => true;
  if (filter?.keys?.some((name) => /^(Id|ContentDocumentId|LinkedEntityId)$/.test(name))) return () => true;
  if (table.name === 'ContentDocumentLink') {
    refuse(
      'MALFORMED_QUERY',
      "Implementation restriction: ContentDocumentLink requires a filter by a single Id on ContentDocumentId or LinkedEntityId using the equals operator or multiple Id's using the IN operator.",
    );
  }
  const links = database.table('ContentDocumentLink');
  const own = links.matching(links.field('LinkedEntityId')!, database.user);
  const shared = new Set(own.map((row) => links.read(row, 'ContentDocumentId')));
  return (row) => shared.has(table.read(row, table.name === 'ContentDocument' ? 'Id' : 'ContentDocumentId'));
}
