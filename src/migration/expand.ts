import type { Migration } from '../model/plan.js';
import type { ReadingEvents } from '../rows/readPlan.js';
import { readStep } from '../rows/readStep.js';
import type { RunContext } from '../run/context.js';
import { RunAborted } from '../run/stopController.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunIndex } from '../store/runIndex.js';
import { claimOrgs } from './history.js';
import { messages } from './messages.js';
import { migrationNotes, migrationRisks } from './notes.js';
import { factsOf, refuseSameOrg } from './orgs.js';
import { rememberRoots } from './roots.js';
import { stepsOf } from './steps.js';
import type { MigrationSummary } from './summary.js';
import { withScan } from './scan.js';

export type MigrationEvents = ReadingEvents & {
  /** Absent where nobody can answer. */
  confirmMigration?: (summary: MigrationSummary) => Promise<boolean>;
};

/** Reads the source org into the run, as ordinary steps with their rows. From then on the run needs only the target. */
export async function expandMigration(
  { store, org, stop }: RunContext,
  source: ConnectedOrg,
  index: RunIndex,
  events: MigrationEvents,
): Promise<void> {
  const { record } = store;
  const orgs = { source, target: org };
  refuseSameOrg(orgs);
  claimOrgs(store, index);
  // This is known at once, and the source may take long to read.
  if (!record.consent.migration && !events.confirmMigration) await ask({ target: await factsOf(org), objects: [] });
  stop.listen(() => stop.isAborted && source.client.abort(new RunAborted()));
  source.client.onTrouble = org.client.onTrouble;
  const announced = new Set<string>();
  const options = {
    path: store.pathOf('subset.db'),
    runId: store.id,
    onReading(object: string): void {
      if (!announced.has(object)) events.onReading?.({ name: object, object, operation: 'insert', file: object });
      announced.add(object);
    },
  };

  await withScan(record.plan.migration as Migration, orgs, options, async (scan) => {
    const { summary } = scan;
    const { confirmMigration } = events;
    if (!record.consent.migration) await ask(summary, confirmMigration && (async () => confirmMigration(summary)));
    const steps = stepsOf(scan);
    record.steps = [];
    record.plan.steps = [];
    for (const { step, source: rows } of steps) {
      const fileName = `step-${record.steps.length}.rows`;
      // No column needs profiling, since an org writes its values in one way only.
      const { stored } = await readStep(step, rows, [], store.pathOf(fileName));
      record.plan.steps.push(step);
      record.steps.push({ rows: { ...stored, fileName } });
    }
    record.notes = migrationNotes(summary);
    rememberRoots(scan);
  });
  store.save();
}

async function ask(facts: Parameters<typeof migrationRisks>[0], confirm?: () => Promise<boolean>): Promise<void> {
  const risks = migrationRisks(facts);
  if (risks.length === 0) return;
  if (!confirm) throw messages.createError('error.needsConsent', [risks.join(' ')], [], 2);
  if (!(await confirm())) throw messages.createError('error.declined');
}
