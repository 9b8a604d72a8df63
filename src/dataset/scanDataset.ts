import { join } from 'node:path';
import { MaskKey } from '../masking/key.js';
import { Masking } from '../masking/masker.js';
import type { MigrationContext } from '../migration/context.js';
import { openMapOf, updateRecordMap } from '../migration/history.js';
import { Layouts } from '../migration/layout.js';
import type { HeldRecords } from '../migration/orgs.js';
import { matchSubset, type MigrationScan } from '../migration/scan.js';
import { findFallbackOwner } from '../migration/setupRecords.js';
import { checkTemplate } from '../migration/template.js';
import type { Dataset } from '../model/dataset.js';
import type { Migration } from '../model/plan.js';
import type { ReadingRun } from '../run/planProvider.js';
import { factsOf } from '../salesforce/orgFacts.js';
import type { OrgLogin } from '../store/runRecord.js';
import { Subset } from '../store/subset.js';
import { FILE_LIST } from './fileList.js';
import { heldMasksOf } from './heldMasks.js';
import { DatasetSchema, fetcherOf } from './heldSource.js';
import { countLostRows, refuseOtherKey } from './mapChecks.js';
import type { DatasetTable } from './openTables.js';
import { readFiles } from './readFiles.js';
import { readTables } from './readTables.js';

/** Reads a dataset as a migration reads its source, and matches it with the target in the same way. */
export async function withDatasetScan(
  { store, org: target, signal }: ReadingRun,
  { dataset, tables, onReading }: { dataset: Dataset; tables: DatasetTable[]; onReading: (object: string) => void },
  use: (scan: MigrationScan) => Promise<void>,
): Promise<void> {
  const { state, record } = store;
  const { id, username } = record.source as OrgLogin;
  const [map, subset] = [openMapOf(store), new Subset(store.pathOf('subset.db'))];
  try {
    const facts = await factsOf(target);
    const masks = heldMasksOf(dataset, tables[0].object.name, facts, state);
    const held: HeldRecords = { masks, fetch: fetcherOf(subset, () => layouts) };
    const orgs = { source: { ...target, schema: new DatasetSchema(tables, target.schema), held }, target };
    const template = await checkTemplate(migrationOf(tables), orgs);
    // The export has masked what was to be.
    const masking = new Masking('none', target.client, () => MaskKey.of(state));
    const layouts: Layouts = new Layouts(template, orgs, { masking, readsKeysOnly: false });
    const context: MigrationContext = { ...orgs, template, layouts, masking, subset, map, onReading };

    const { isInDoubt } = updateRecordMap(state, map, store.id);
    await refuseOtherKey(context, dataset);
    held.standardBook = await readTables(context, tables, signal);
    if (dataset.files) context.files = await readFiles(join(username, FILE_LIST), subset);
    const scan = await matchSubset(context, {
      source: { id, username, isProduction: false },
      target: facts,
      mask: 'none',
      masksInDoubt: false,
      fallbackOwner: await findFallbackOwner(target, template.fallbackOwner),
      isMapInDoubt: isInDoubt,
    });
    await countLostRows(scan);
    await use(scan);
  } finally {
    subset.remove();
    map.close();
  }
}

/** Every row is wanted, so every object is a root. */
const migrationOf = (tables: DatasetTable[]): Migration => ({
  roots: tables.map(({ object }) => ({ object: object.name })),
  objects: Object.fromEntries(
    tables.map(({ object, step: { constants, matchOn } }) => [object.name, { constants, matchOn }]),
  ),
  fallbackOwner: tables.find(({ step }) => step.fallbackOwner)?.step.fallbackOwner,
});
