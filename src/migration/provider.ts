import type { Migration } from '../model/plan.js';
import type { Host } from '../run/host.js';
import type { PlanProvider, ReadingRun, ProvidedStep } from '../run/planProvider.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { factsOf } from '../salesforce/orgFacts.js';
import type { RunStore } from '../store/runStore.js';
import { adaptColumns } from './columns.js';
import { fileStepsOf } from './files/fileSteps.js';
import { claimOrgs, isScratch, keepRecordMap } from './history.js';
import { maskedFieldsOf } from './maskHistory.js';
import { messages } from './messages.js';
import { migrationNotes, migrationRisks, scratchWarnings } from './notes.js';
import { refuseSameOrg } from './orgs.js';
import { rememberRoots } from './roots.js';
import { withScan } from './scan.js';
import { asProvided, stepsOf } from './steps.js';
import type { MigrationSummary } from './summary.js';

export type MigrationQuestion = { type: 'migration'; summary: MigrationSummary };

export type MigrationHost = Pick<Host, 'onEvent'> & {
  /** Absent where nobody can answer. */
  confirm?: (question: MigrationQuestion) => Promise<boolean>;
  sourceOf(store: RunStore): Promise<ConnectedOrg>;
};

/** Reads the source org into a run, as ordinary steps with their rows. From then on the run needs only the target. */
export function migrationProvider(host: MigrationHost): PlanProvider {
  return {
    provide: async (run, read) => provide(host, run, read),
    adapt: async (steps, schema, { record }) => adaptColumns(steps, schema, record.masked ?? []),
    beforeContinuing(store, settings) {
      claimOrgs(store);
      const migration = store.record.plan.migration as Migration;
      migration.tuning = { ...migration.tuning, ...settings };
    },
    beforeCleaning: keepRecordMap,
  };
}

async function provide(
  host: MigrationHost,
  { store, org, signal }: ReadingRun,
  read: (steps: ProvidedStep[]) => Promise<void>,
): Promise<void> {
  const [{ record }, { confirm, onEvent }] = [store, host];
  const source = await host.sourceOf(store);
  const orgs = { source, target: org };
  refuseSameOrg(orgs);
  claimOrgs(store);
  record.isIdempotent = true;
  const mayAsk = !record.consent.noPrompt && !isScratch(store);
  // This is known at once, and the source may take long to read.
  if (mayAsk && !confirm) await ask({ target: await factsOf(org), objects: [] });
  signal?.addEventListener('abort', () => source.client.abort(signal.reason as Error));

  const announced = new Set<string>();
  const onReading = (object: string): void => {
    if (!announced.has(object)) onEvent?.({ type: 'reading', step: { name: object, file: object } });
    announced.add(object);
  };
  const options = { state: store.state, path: store.pathOf('subset.db'), run: store, onReading };
  await withScan(record.plan.migration as Migration, orgs, options, async (scan) => {
    const { summary } = scan;
    if (mayAsk) await ask(summary, confirm && (async () => confirm({ type: 'migration', summary })));
    if (isScratch(store)) for (const message of scratchWarnings(store, scan)) onEvent?.({ type: 'warning', message });
    const files = await fileStepsOf(scan, store);
    record.notes = [...migrationNotes(summary), ...files.notes];
    await read([...stepsOf(scan), ...files.steps].map(asProvided));
    rememberRoots(scan);
    record.masked = Object.keys(maskedFieldsOf([...scan.layouts.known.values()]) ?? {});
  });
  store.save();
}

async function ask(facts: Parameters<typeof migrationRisks>[0], confirm?: () => Promise<boolean>): Promise<void> {
  const risks = migrationRisks(facts);
  if (risks.length === 0) return;
  if (!confirm) throw messages.createError('error.needsConsent', [risks.join(' ')], [], 2);
  if (!(await confirm())) throw messages.createError('error.declined');
}
