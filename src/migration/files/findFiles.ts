import type { ConnectedOrg } from '../../salesforce/connect.js';
import { inLists, REST_LIMIT } from '../../salesforce/query/inLists.js';
import { query, soqlText } from '../../salesforce/query.js';
import type { MigrationContext } from '../context.js';

/** `id` is that of the version or attachment, and `values` are the fields that its copy gets. A dataset's has a `path`. */
export type StoredFile = {
  object: string;
  id: string;
  bytes: number;
  checksum?: string;
  path?: string;
  values: string[];
};
export type Link = { id: string; record: string; shareType: string; visibility: string };
export type Document = StoredFile & { documentId: string; links: Link[] };
export type Attachment = StoredFile & { record: string };
export type Files = { documents: Document[]; attachments: Attachment[] };

export const COPIED_FIELDS = {
  ContentVersion: ['Title', 'PathOnClient', 'Description'],
  Attachment: ['Name', 'ContentType', 'Description'],
};

/**
 * Always by lists of Ids: a query of a whole object misses the files that are shared only through records, and is
 * refused for links. Null is ''.
 */
export async function recordsBy(
  { client }: Pick<ConnectedOrg, 'client'>,
  { object, by, fields, where }: { object: string; by: string; fields: string[]; where?: string },
  values: Iterable<string>,
): Promise<string[][]> {
  const soql = (list: string[]): string =>
    `SELECT ${fields.join(', ')} FROM ${object} WHERE ${by} IN (${list.join(',')})${where ? ` AND ${where}` : ''}`;
  const found = [];
  for (const list of inLists(Iterator.from(values).map(soqlText), soql([]), REST_LIMIT))
    for (const record of await query<Record<string, string | number | null>>(client, soql(list)))
      found.push(fields.map((field) => String(record[field] ?? '')));
  return found;
}

export async function linksOf(org: ConnectedOrg, by: string, ids: Iterable<string>): Promise<Map<string, Link[]>> {
  const fields = ['ContentDocumentId', 'Id', 'LinkedEntityId', 'ShareType', 'Visibility'];
  const byDocument = Map.groupBy(
    await recordsBy(org, { object: 'ContentDocumentLink', by, fields }, ids),
    ([id]) => id,
  );
  const linkOf = ([, id, record, shareType, visibility]: string[]): Link => ({ id, record, shareType, visibility });
  return new Map(byDocument.entries().map(([id, links]) => [id, links.map(linkOf)]));
}

/** Without the files that only point to another system, which have no content to copy. */
export async function versionsOf(
  org: ConnectedOrg,
  by: string,
  values: Iterable<string>,
): Promise<Array<Omit<Document, 'links'>>> {
  const object = 'ContentVersion';
  const fields = ['Id', 'ContentDocumentId', 'ContentSize', 'Checksum', ...COPIED_FIELDS.ContentVersion];
  const where = `ContentLocation = 'S'${by === 'Id' ? '' : ' AND IsLatest = true'}`;
  const records = await recordsBy(org, { object, by, fields, where }, values);
  return records.map(([id, documentId, bytes, checksum, title, path, description]) => ({
    object,
    id,
    documentId,
    bytes: Number(bytes),
    checksum: checksum.toLowerCase(),
    values: [title, path || title, description],
  }));
}

export async function attachmentsOf(org: ConnectedOrg, parents: Iterable<string>): Promise<Attachment[]> {
  const object = 'Attachment';
  const fields = ['Id', 'ParentId', 'BodyLength', ...COPIED_FIELDS.Attachment];
  const records = await recordsBy(org, { object, by: 'ParentId', fields }, parents);
  return records.map(([id, record, bytes, ...values]) => ({ object, id, record, bytes: Number(bytes), values }));
}

/** The latest version of each file that is linked to a copied record, and those records' attachments. */
export async function findFiles(context: MigrationContext): Promise<Files> {
  const { source, subset } = context;
  context.onReading?.('ContentVersion');
  const copied = async (object: string, lookup: string): Promise<Iterable<string>> => {
    const parents = (await source.schema.find(object))?.fields.find(({ name }) => name === lookup)?.referenceTo ?? [];
    return subset.ids('isCopied AND +object IN (SELECT value FROM json_each(?))', JSON.stringify(parents)).values();
  };
  const links = await linksOf(source, 'LinkedEntityId', await copied('ContentDocumentLink', 'LinkedEntityId'));
  const versions = await versionsOf(source, 'ContentDocumentId', links.keys());
  return {
    documents: versions.map((version) => ({ ...version, links: links.get(version.documentId) ?? [] })),
    attachments: await attachmentsOf(source, await copied('Attachment', 'ParentId')),
  };
}
