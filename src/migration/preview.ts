import { join } from 'node:path';
import type { Migration } from '../model/plan.js';
import { readAllowances } from '../salesforce/limits.js';
import { likelyStorageMbOf } from '../salesforce/storage.js';
import { scratchFolder } from '../store/folders.js';
import type { StateFolder } from '../store/stateFolder.js';
import type { Subset } from '../store/subset.js';
import type { Orgs } from './orgs.js';
import { countRoots } from './roots.js';
import { type MigrationScan, withScan } from './scan.js';
import type { MigrationPreview, StorageFit } from './summary.js';

/** `pick` holds each object's size. A person account is two records. */
const STORAGE_MB = "iif(kind = '-person', 2, 1) * (SELECT detail FROM pick WHERE value = object)";
const IS_NEW = 'isCopied AND target IS NULL';

/** Counts what a migration would do, from the Ids and keys of its records. It changes neither org. */
export const previewMigration = async (
  state: StateFolder,
  migration: Migration,
  orgs: Orgs,
): Promise<MigrationPreview> =>
  withScan(migration, orgs, { state, path: join(scratchFolder(), 'subset.db') }, async (scan) => ({
    ...scan.summary,
    storage: await storageFit(scan),
  }));

async function storageFit(scan: MigrationScan): Promise<StorageFit> {
  const { subset, target, template } = scan;
  subset.clearPicks();
  for (const object of scan.layouts.known.keys()) subset.pick(object, likelyStorageMbOf(object));
  const storageOf = (condition: string): number =>
    subset.number(`SELECT total(${STORAGE_MB}) FROM record WHERE ${condition}`);
  const neededMb = storageOf(IS_NEW);
  const { storageMb } = await readAllowances(target.client);
  if (!storageMb) return { neededMb };
  const leftMb = Math.max(storageMb.remaining, 0);
  if (neededMb > leftMb) return { neededMb, leftMb, largestLimit: lastRootThatFits(subset, leftMb), isEstimate: false };

  const [first, ...others] = template.roots;
  const roots = first.limit ? subset.chosenBy(0).count : subset.ids('depth = 0 AND object = ?', first.object).count;
  const available = roots === first.limit ? ((await countRoots(scan, first)) ?? Infinity) : roots;
  if (available <= roots) return { neededMb, leftMb, largestLimit: roots, isEstimate: false };
  // What the other roots bring does not grow with the limit.
  if (others.length > 0) spreadRanks(subset);
  const eachMb = storageOf('isCopied AND rank IS NOT 0') / roots;
  const most = Math.min(available, eachMb > 0 ? roots + Math.floor((leftMb - neededMb) / eachMb) : Infinity);
  return { neededMb, leftMb, largestLimit: Number.isFinite(most) ? most : roots, isEstimate: true };
}

/** A record's rank is that of the first root to bring it: as a child, and then as a parent that is required. */
function spreadRanks(subset: Subset): void {
  const isLower = 'other.rank < coalesce(record.rank, other.rank + 1)';
  const toChildren = `UPDATE record SET rank = other.rank FROM (
      SELECT child, min(rank) AS rank FROM link JOIN record ON id = parent WHERE isVia GROUP BY child
    ) other WHERE seq = other.child AND depth NOT NULL AND ${isLower}`;
  const toParents = `UPDATE record SET rank = other.rank FROM (
      SELECT parent, min(rank) AS rank FROM link JOIN record ON seq = child WHERE isRequired GROUP BY parent
    ) other WHERE id = other.parent AND ${isLower}`;
  for (const spread of [toChildren, toParents]) while (subset.run(spread) > 0);
}

function lastRootThatFits(subset: Subset, leftMb: number): number {
  spreadRanks(subset);
  const sums = `SELECT rank, sum(total(${STORAGE_MB})) OVER (ORDER BY rank) AS mb FROM record WHERE ${IS_NEW} GROUP BY rank`;
  return subset.number(`SELECT max(min(rank) - 1, 0) FROM (${sums}) WHERE mb > ?`, leftMb);
}
