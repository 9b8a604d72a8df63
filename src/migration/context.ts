import type { Masking } from '../masking/masker.js';
import { withArchived } from '../salesforce/archived.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';
import type { Values } from '../store/paging.js';
import type { RecordMap } from '../store/recordMap.js';
import type { Subset } from '../store/subset.js';
import type { Files } from './files/findFiles.js';
import type { Layouts } from './layout.js';
import type { Orgs, Source } from './orgs.js';
import { fieldOf, type Template } from './template.js';

/** Asking the subset about a parent costs as much as storing its child. */
export const MOST_PARENTS_REMEMBERED = 25_000;

/** What every stage of reading a migration works with. */
export type MigrationContext = Orgs & {
  template: Template;
  layouts: Layouts;
  masking: Masking;
  subset: Subset;
  map: RecordMap;
  /** The records' files, where those are to come along. */
  files?: Files;
  onReading?(object: string): void;
};

/** Streams the records whose field `by` holds one of `values`, and perhaps others. */
export async function fetchBy(
  org: Source,
  request: { object: string; by: string; fields: string[]; where?: string },
  values: Values,
  onRecord: (cells: string[]) => void,
): Promise<void> {
  if (values.count === 0) return;
  if (org.held) return org.held.fetch(request, values.values(), onRecord);
  const by = fieldOf(await org.schema.describe(request.object), request.by);
  await fetchRecords(org, { ...request, ...withArchived(request.object, request.where), ...values, by }, onRecord);
}
