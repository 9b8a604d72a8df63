import type { ConnectedOrg } from '../connect.js';
import { type Field, fieldNamed } from '../describe.js';
import { fetchRecords } from './fetchRecords.js';
import type { OnRecord } from './rowReader.js';
import { type Selection, streamQuery } from './streamQuery.js';

type Search = Omit<Selection, 'clauses'> & {
  where?: string;
  /** The values that the records which matter have in a field. */
  sentTo(field: string): string[];
};

/** Streams the records that meet a condition. The org shows links to files only to a query that names their files. */
export async function recordsWhere(org: ConnectedOrg, search: Search, onRecord: OnRecord): Promise<void> {
  const { object, where } = search;
  if (object !== 'ContentDocumentLink') return streamQuery(org, { ...search, clauses: `WHERE ${where}` }, onRecord);
  const by = fieldNamed(await org.schema.describe(object), 'ContentDocumentId') as Field;
  const files = new Set(search.sentTo(by.name));
  return fetchRecords(org, { ...search, by, count: files.size, values: () => files }, onRecord);
}
