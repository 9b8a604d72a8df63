import { type Allowance, readAllowances } from '../../salesforce/limits.js';
import type { MigrationContext } from '../context.js';
import {
  type Attachment,
  attachmentsOf,
  type Document,
  type Files,
  type Link,
  linksOf,
  versionsOf,
} from './findFiles.js';

/** What the target lacks. A document with a `target` is there already, and what is uploaded is its next version. */
export type MissingFiles = {
  documents: Array<Document & { target?: string }>;
  links: Array<Link & { documentId: string; target?: string }>;
  attachments: Attachment[];
  summary: FileSummary;
};

export type FileSummary = {
  /** Files and attachments, and those of them that are to be uploaded. */
  found: number;
  toUpload: number;
  /** Of `toUpload`, those that count against the day's allowance of new versions. */
  versions: number;
  bytes: number;
  links: number;
  /** Absent when the user may not read the target's limits. */
  storageLeftMb?: number;
  versionsLeft?: number;
};

type Copy = { documentId: string; checksum?: string };

export async function matchFiles(context: MigrationContext, found: Files): Promise<MissingFiles> {
  const { target } = context;
  const copies = await copiesOf(context, found.documents);
  const linked = await linksOf(
    target,
    'ContentDocumentId',
    copies.values().map(({ documentId }) => documentId),
  );
  const documents = found.documents
    .filter(({ documentId, checksum }) => !copies.has(documentId) || copies.get(documentId)?.checksum !== checksum)
    .map((document) => ({ ...document, target: copies.get(document.documentId)?.documentId }));
  const links = found.documents.flatMap(({ documentId, links: all }) => {
    const copy = copies.get(documentId)?.documentId;
    const records = new Set(linked.get(copy ?? '')?.map(({ record }) => record));
    const missing = all.filter(({ record }) => !records.has(targetOf(context, record) ?? ''));
    return missing.map((link) => ({ ...link, documentId, target: copy }));
  });
  const attachments = await missingAttachments(context, found.attachments);

  const { fileStorageMb, publications } = await readAllowances(target.client);
  const left = (allowance?: Allowance): number | undefined => allowance && Math.max(allowance.remaining, 0);
  const summary = {
    found: found.documents.length + found.attachments.length,
    toUpload: documents.length + attachments.length,
    versions: documents.length,
    bytes: [...documents, ...attachments].reduce((sum, { bytes }) => sum + bytes, 0),
    links: links.length,
    storageLeftMb: left(fileStorageMb),
    versionsLeft: left(publications),
  };
  return { documents, links, attachments, summary };
}

const targetOf = ({ subset }: MigrationContext, record: string): string | undefined =>
  subset.find(record)?.target ?? undefined;

const targetsOf = (context: MigrationContext, files: Array<{ record: string }>): Set<string> =>
  new Set(files.flatMap(({ record }) => targetOf(context, record) ?? []));

/** By the source's document. The map pairs that with the version last uploaded; others are known by title and content. */
async function copiesOf(context: MigrationContext, documents: Document[]): Promise<Map<string, Copy>> {
  const { target, map } = context;
  const copies = new Map<string, Copy>();
  for (const version of await versionsOf(target, 'Id', map.targets('068').values()))
    copies.set(map.sourceOf(version.id) as string, version);
  const outdated = documents.filter(
    ({ documentId, checksum }) => (copies.get(documentId)?.checksum ?? checksum) !== checksum,
  );
  const sourceOf = new Map(outdated.map((each) => [copies.get(each.documentId)?.documentId as string, each]));
  // The map does not hear of a version whose reply was lost.
  for (const latest of await versionsOf(target, 'ContentDocumentId', sourceOf.keys())) {
    const { documentId, checksum } = sourceOf.get(latest.documentId) as Document;
    if (latest.checksum === checksum) copies.set(documentId, latest);
  }
  const taken = new Set(copies.values().map(({ documentId }) => documentId));

  const unmapped = documents.filter(({ documentId }) => !copies.has(documentId));
  const records = targetsOf(
    context,
    unmapped.flatMap(({ links }) => links),
  );
  const linked = await linksOf(target, 'LinkedEntityId', records);
  // A run that lost a reply may have left a file that is linked to nothing.
  const checksums = map.runs().some(({ isDoubtful }) => isDoubtful)
    ? unmapped.flatMap((each) => each.checksum || [])
    : [];
  const strays = await versionsOf(target, 'Checksum', new Set(checksums));
  const keyOf = ({ checksum, bytes, values }: Omit<Document, 'links'>): string => `${checksum} ${bytes} ${values[0]}`;
  const [beside, loose] = [await versionsOf(target, 'ContentDocumentId', linked.keys()), strays].map((versions) =>
    Map.groupBy(versions, keyOf),
  );
  for (const document of unmapped) {
    const own = targetsOf(context, document.links);
    const copy = [
      ...(beside.get(keyOf(document)) ?? []).filter(({ documentId }) =>
        linked.get(documentId)?.some(({ record }) => own.has(record)),
      ),
      ...(loose.get(keyOf(document)) ?? []).filter(({ documentId }) => !linked.has(documentId)),
    ].find(({ documentId }) => !taken.has(documentId));
    if (!copy) continue;
    taken.add(copy.documentId);
    copies.set(document.documentId, copy);
  }
  return copies;
}

async function missingAttachments(context: MigrationContext, attachments: Attachment[]): Promise<Attachment[]> {
  const { target, map } = context;
  const held = await attachmentsOf(target, targetsOf(context, attachments));
  const mapped = new Set(held.map(({ id }) => map.sourceOf(id)));
  const keyOf = (record: string | undefined, { bytes, values }: Attachment): string =>
    `${record} ${bytes} ${values[0]}`;
  const others = Map.groupBy(
    held.filter(({ id }) => !map.sourceOf(id)),
    (each) => keyOf(each.record, each),
  );
  return attachments.filter(
    (each) => !mapped.has(each.id) && !others.get(keyOf(targetOf(context, each.record), each))?.pop(),
  );
}
