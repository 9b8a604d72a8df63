import { join } from 'node:path';
import { MaskKey } from '../masking/key.js';
import { chooseMask } from '../masking/level.js';
import { Masking } from '../masking/masker.js';
import { fetchBy, type MigrationContext } from '../migration/context.js';
import { Layouts } from '../migration/layout.js';
import { standardBookOf } from '../migration/priceBooks.js';
import { readSubset } from '../migration/readSubset.js';
import { fieldsIn } from '../migration/setupRecords.js';
import { checkTemplate } from '../migration/template.js';
import { unlessRefused } from '../model/errors.js';
import type { Migration } from '../model/plan.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { factsOf } from '../salesforce/orgFacts.js';
import { removeFolder, scratchFolder } from '../store/folders.js';
import { RecordMap } from '../store/recordMap.js';
import { StateFolder } from '../store/stateFolder.js';
import { Subset } from '../store/subset.js';
import { NAMED_KINDS, type NamedKind } from './format.js';

/** The records of an export, masked. */
export type ReadOrg = MigrationContext & {
  /** Those that get a file, in an order that does not depend on the org's answers. */
  objects: string[];
  /** Of the users, queues, record types and business hours that they refer to, by Id. */
  names: Map<string, { kind: NamedKind; name: string }>;
  standardBook?: string;
};

/** Reads what a migration into an org just like the source would. */
export async function withRecordsOf<T>(
  org: ConnectedOrg,
  migration: Migration,
  { state, onReading }: { state: StateFolder; onReading?: (object: string) => void },
  use: (read: ReadOrg) => Promise<T>,
): Promise<T> {
  const orgs = { source: org, target: org };
  const template = await checkTemplate(migration, orgs);
  const { level } = chooseMask(template, await factsOf(org), 'folder');
  const masking = new Masking(level, org.client, () => MaskKey.of(state));
  const layouts = new Layouts(template, orgs, { masking, readsKeysOnly: false });
  const folder = scratchFolder();
  // The map is empty, so that nothing but the data decides which roots are chosen.
  const map = new RecordMap(new StateFolder(folder), 'org', 'folder');
  const subset = new Subset(join(folder, 'subset.db'));
  const context = { ...orgs, template, layouts, masking, subset, map, onReading };
  try {
    await readSubset(context);
    const copied = subset.all<{ object: string }>('SELECT DISTINCT object FROM record WHERE isCopied ORDER BY object');
    const objects = [...new Set([...template.roots, ...template.children, ...copied].map(({ object }) => object))];
    const standardBook = objects.includes('Pricebook2') ? await standardBookOf(org) : undefined;
    return await use({ ...context, objects, names: await namesIn(context), standardBook });
  } finally {
    subset.remove();
    map.close();
    removeFolder(folder);
  }
}

async function namesIn({ source, subset }: MigrationContext): Promise<ReadOrg['names']> {
  const names: ReadOrg['names'] = new Map();
  for (const kind of NAMED_KINDS) {
    const ids = subset.ids('object = ?', kind.object);
    if (ids.count === 0 || !(await source.schema.find(kind.object))) continue;
    const { fields, rowOf } = await fieldsIn(source, kind.object, kind);
    const reading = fetchBy(source, { object: kind.object, by: 'Id', fields }, ids, (cells) => {
      const name = kind.nameOf(rowOf(cells));
      if (name && subset.find(cells[0])) names.set(cells[0], { kind, name });
    });
    // A case that names no business hours gets the default ones.
    await (kind.object === 'BusinessHours' ? unlessRefused(reading) : reading);
  }
  return names;
}
