import { dirname } from 'node:path';
import { MaskKey } from '../masking/key.js';
import { chooseMask } from '../masking/level.js';
import { Masking } from '../masking/masker.js';
import type { Migration } from '../model/plan.js';
import { factsOf } from '../salesforce/orgFacts.js';
import { RecordMap } from '../store/recordMap.js';
import type { RunStore } from '../store/runStore.js';
import { StateFolder } from '../store/stateFolder.js';
import { Subset } from '../store/subset.js';
import { planActivation } from './activation.js';
import type { MigrationContext } from './context.js';
import { excludeConvertedCopies } from './exclusions.js';
import { findFiles } from './files/findFiles.js';
import { matchFiles, type MissingFiles } from './files/matchFiles.js';
import { unsealFilters } from './filters.js';
import { openMapOf, updateRecordMap } from './history.js';
import { hasPersons, Layouts } from './layout.js';
import { mayHoldRealValues, rememberMasking } from './maskHistory.js';
import { matchRecords } from './match.js';
import { type Orgs, refuseSameOrg } from './orgs.js';
import { readSubset } from './readSubset.js';
import { assignSteps, countReferences, type ReferenceCount, type Rewriter, rewriterFor } from './references.js';
import { findFallbackOwner, matchSetupRecords, type SetupRecordMatches } from './setupRecords.js';
import type { MigrationSummary, ObjectCount, SpecialCase } from './summary.js';
import { checkTemplate } from './template.js';

/** A migration's records, read from the source and matched with the target's. */
export type MigrationScan = MigrationContext & {
  summary: MigrationSummary;
  references: ReferenceCount[];
  rewrite: Rewriter;
  missingFiles?: MissingFiles;
};

export type ScanOptions = Pick<MigrationContext, 'onReading'> & {
  state: StateFolder;
  /** Where the records lie meanwhile. Without a run, a copy of the record map goes beside them. */
  path: string;
  /** The run that the records are for. Without one, only what it takes to count them is read. */
  run?: RunStore;
};

export async function withScan<T>(
  migration: Migration,
  orgs: Orgs,
  { state, path, run, onReading }: ScanOptions,
  use: (scan: MigrationScan) => Promise<T>,
): Promise<T> {
  refuseSameOrg(orgs);
  const template = await checkTemplate(unsealFilters(migration, state), orgs);
  const [source, target, fallbackOwner] = await Promise.all([
    factsOf(orgs.source),
    factsOf(orgs.target),
    findFallbackOwner(orgs.target, template.fallbackOwner),
  ]);
  const { level: mask, isInDoubt: masksInDoubt } = chooseMask(template, source, target);
  const masking = new Masking(mask, orgs.source.client, () => MaskKey.of(state));
  const layouts = new Layouts(template, orgs, { masking, readsKeysOnly: !run });
  const map = run ? openMapOf(run) : RecordMap.copy(state, new StateFolder(dirname(path)), source.id, target.id);
  const subset = new Subset(path);
  const context = { ...orgs, template, layouts, masking, subset, map, onReading };
  try {
    const { isInDoubt } = updateRecordMap(state, map, run?.id);
    await readSubset(context);
    const facts = { source, target, mask, masksInDoubt, fallbackOwner, isMapInDoubt: isInDoubt };
    const files = template.files ? await findFiles(context) : undefined;
    const result = await use(await matchSubset({ ...context, files }, facts));
    if (run) rememberMasking(context);
    return result;
  } finally {
    subset.remove();
    map.close();
  }
}

export type ScanFacts = Pick<MigrationSummary, 'source' | 'target' | 'mask' | 'masksInDoubt'> & {
  fallbackOwner: SetupRecordMatches['fallbackOwner'];
  isMapInDoubt: boolean;
};

/** Finds the records of a subset that is read in the target, and works out what becomes of each. */
export async function matchSubset(context: MigrationContext, facts: ScanFacts): Promise<MigrationScan> {
  const { map, subset, layouts } = context;
  const { source, target, mask, masksInDoubt, fallbackOwner, isMapInDoubt } = facts;
  const unlinked = await map.whileReading(async () => matchRecords(context, isMapInDoubt));
  await excludeConvertedCopies(context);
  assignSteps(subset);
  const rewrite = rewriterFor(subset, { of: await matchSetupRecords(context), fallbackOwner });
  await planActivation(context, layouts.options.readsKeysOnly ? undefined : rewrite);
  const references = countReferences(context, rewrite);
  for (const { object, reference, records } of references)
    if (reference.way === 'target' && reference.isDefault) subset.countCase(object, 'businessHours', records);
  const objects = await map.whileReading(() => countObjects(context, unlinked));
  const files = context.files && (await matchFiles(context, context.files));
  const summary = {
    source,
    target,
    objects,
    total: objects.reduce((sum, { records }) => sum + records, 0),
    mask,
    masksEmails: mask !== 'none',
    masksInDoubt,
    specialCases: subset.all<SpecialCase>('SELECT * FROM special').map((row) => ({ ...row })),
    fallbackOwner: fallbackOwner.username,
    personsAsBusinesses: personsAsBusinesses(context),
    ...differences(references),
    ...(files && { files: files.summary }),
  };
  return { ...context, summary, references, rewrite, missingFiles: files };
}

function countObjects(context: MigrationContext, unlinked: Map<string, number>): ObjectCount[] {
  const { template, layouts, subset } = context;
  return [...layouts.known].flatMap(([object, layout]) => {
    const isChild = template.children.some((child) => child.object === object);
    const role = template.roots.some((root) => root.object === object) ? 'root' : isChild ? 'child' : 'parent';
    const [{ records, toUpdate }] = subset.all<{ records: number; toUpdate: number }>(
      'SELECT count(*) AS records, count(target) AS toUpdate FROM record WHERE object = ? AND isCopied',
      object,
    );
    if (role === 'parent' && records === 0) return [];
    const toInsert = records - toUpdate;
    const unmatchedInTarget = toInsert > 0 ? (unlinked.get(object) ?? 0) : 0;
    return {
      object,
      role,
      records,
      toInsert,
      toUpdate,
      unmatchedInTarget,
      skippedFields: layout.skipped,
      ...layout.masks.listing,
      ...(mayHoldRealValues(context, layout) && { mayHoldRealValues: true }),
    };
  });
}

function personsAsBusinesses({ layouts, subset }: MigrationContext): number {
  const layout = layouts.known.get('Account');
  if (!layout || !hasPersons(layout.source) || hasPersons(layout.target)) return 0;
  return subset.number(
    "SELECT count(*) FROM record JOIN content USING (seq) WHERE object = 'Account' AND cells ->> ? = 'true'",
    `$[${layout.read.indexOf('IsPersonAccount')}]`,
  );
}

function differences(
  references: ReferenceCount[],
): Pick<MigrationSummary, 'emptiedReferences' | 'replacedOwners' | 'missingRecordTypes'> {
  // An object's inserts and updates are counted apart, and reported together.
  const summed = <T extends object>(
    detailOf: (count: ReferenceCount) => T | false | undefined,
  ): Array<T & { object: string; records: number }> => {
    const sums = new Map<string, T & { object: string; records: number }>();
    for (const count of references) {
      const detail = detailOf(count);
      if (!detail) continue;
      const key = JSON.stringify([count.object, detail]);
      sums.set(key, { object: count.object, ...detail, records: count.records + (sums.get(key)?.records ?? 0) });
    }
    return [...sums.values()];
  };
  return {
    emptiedReferences: summed(({ reference, field }) => reference.way === 'empty' && { field }),
    replacedOwners: summed(({ reference }) => reference.way === 'target' && reference.replaces),
    missingRecordTypes: summed(({ reference }) => reference.way === 'name' && { name: reference.value }),
  };
}
