import type { ScratchLoad } from '../analysis/preview.js';
import type { Uncompared } from '../mapping/comparing/uncompared.js';
import type { Operation } from '../model/plan.js';
import type { FieldDifferences } from '../results/differences.js';
import type { StartListing } from '../results/listing.js';
import { reportOf, type RunReport } from '../run/report.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Cause } from '../store/causes.js';
import { findAbsent } from './absent.js';
import { dryRun } from './dryRun.js';
import { StepChanges } from './stepChanges.js';

/** Only records that exist count. `kept` is the number of blank cells that leave a value in place. */
export type FieldDiff = FieldDifferences & { kept: number };

type Counts = {
  /** What would become of the rows, as far as can be told without sending them. */
  rows: Pick<RunReport['rows'], 'total' | 'succeeded' | 'failed' | 'skipped'>;
  effects: RunReport['effects'];
  /** The `unchanged` rows that a run would send all the same. With `skipUnchanged` there are none. */
  needlessUpdates: number;
};

export type StepDiff = Counts & {
  name: string;
  object: string;
  operation: Operation;
  fields: FieldDiff[];
  uncompared: Uncompared[];
  /** Why rows would fail, the commonest first. */
  causes: Cause[];
  /** Records that have a key which the rows lack, when asked for. */
  absent?: number;
};

export type LoadDiff = Counts & {
  org: RunReport['org'];
  steps: StepDiff[];
  /** Why `run` would not start. */
  refusals: string[];
};

export async function diffOf(
  load: ScratchLoad,
  org: ConnectedOrg,
  { absent, list }: { absent?: boolean; list?: StartListing },
): Promise<LoadDiff> {
  const { store, steps: ordered, refusals, warnings } = load;
  const absentees = absent ? await findAbsent(ordered, { org, warnings, list }) : undefined;
  const changes = ordered.map((rows) => new StepChanges(rows, list));
  await dryRun(store, org, changes);

  const report = reportOf(store);
  const steps = report.steps.map(({ name, object, operation, rows, effects, causes }, index): StepDiff => {
    const own = changes.find((each) => each.rows.index === index) as StepChanges;
    const found = own.finish();
    const counts = { rows: rowsOf(rows), effects: withUnchanged(effects, found.needlessUpdates) };
    return { name, object, operation, ...counts, ...found, causes, absent: absentees?.get(index) };
  });
  const needlessUpdates = steps.reduce((sum, step) => sum + step.needlessUpdates, 0);
  return {
    org: report.org,
    rows: rowsOf(report.rows),
    effects: withUnchanged(report.effects, needlessUpdates),
    needlessUpdates,
    steps,
    refusals: refusals.map(({ message }) => message),
  };
}

/** A run counts every row that it sends as an update. A diff tells which records would change. */
const withUnchanged = (effects: Counts['effects'], needless: number): Counts['effects'] => ({
  ...effects,
  updated: effects.updated - needless,
  unchanged: effects.unchanged + needless,
});

const rowsOf = ({ total, succeeded, failed, skipped }: RunReport['rows']): Counts['rows'] => ({
  ...{ total, succeeded, failed, skipped },
});
