import { statSync } from 'node:fs';
import { checkDraft } from '../draft/checkDraft.js';
import { draftSteps } from '../draft/draftSteps.js';
import { type PlanTarget, writePlan } from '../draft/writePlan.js';
import type { ConvertedSteps } from '../import/conversion.js';
import { previewMigration } from '../migration/preview.js';
import { draftMigration } from '../migration/template.js';
import type { Migration, StepDraft } from '../model/plan.js';
import { refuseAbsentColumns } from '../run/skippedColumns.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { digestOfFile } from '../store/fileDigest.js';
import { type CallHost, messages } from './host.js';
import { type Load, openLoad } from './load.js';
import type { PlanOutcome } from './plan.js';

/** Files, folders of files, or a migration from its `source`, and where their plan goes. */
export type DraftRequest = Pick<Load, 'migration' | 'source'> & {
  files?: string[];
  /** Another tool's file: SFDMU's export.json, which `source` makes a migration, or a tree plan or file. */
  from?: string;
  /** Changes the migration that `from` gives, before it is checked. */
  amend?: (migration: Migration) => Migration;
  /** They hold for every file. */
  settings?: Partial<StepDraft>;
  planFile: string;
  /** Replaces a plan file that is there. */
  force?: boolean;
};

export async function draftPlan(host: CallHost, request: DraftRequest): Promise<PlanOutcome> {
  const { planFile: path, force, migration, source, from, files = [], settings = {} } = request;
  const target: PlanTarget = { state: host.state, path, confirm: host.confirmReplacing(force) };
  host.markStart();
  // Asked before the long work. The answer holds for the file as it is now.
  if (!force && statSync(path, { throwIfNoEntry: false })?.isFile()) {
    if (!(await target.confirm([path]))) throw messages.createError('error.planExists', [path]);
    target.agreedDigest = digestOfFile(path);
  }
  if (from) return draftOfImport(host, { ...request, from }, target);
  return migration
    ? draftOfMigration(host, { migration, source }, target)
    : draftOfFiles(host, files, settings, target);
}

async function draftOfImport(
  host: CallHost,
  { from, source, settings = {}, amend = (migration) => migration }: DraftRequest & { from: string },
  target: PlanTarget,
): Promise<PlanOutcome> {
  const { convert } = await import('../import/convert.js');
  const [org, sourceOrg] = [await host.connect(), source && (await host.connect(source))];
  return host.untilAborted(sourceOrg ? [org, sourceOrg] : [org], async () => {
    const { plan, differences } = await convert(from, { org, source: sourceOrg, settings, target });
    const outcome =
      'draft' in plan
        ? await finishDraft(host, org, plan, { settings, target })
        : await draftOfMigration(host, { migration: amend(plan.migration), source }, target);
    return { ...outcome, differences };
  });
}

async function draftOfMigration(host: CallHost, load: Load, target: PlanTarget): Promise<PlanOutcome> {
  const { plan, org, source } = await openLoad(host, load);
  const orgs = { source: source as ConnectedOrg, target: org };
  return host.untilAborted(Object.values(orgs), async () => {
    const migration = await draftMigration(plan.migration as Migration, orgs);
    const preview = await previewMigration(host.state, migration, orgs);
    await writePlan(target, { migration });
    return { migration: preview };
  });
}

async function draftOfFiles(
  host: CallHost,
  files: string[],
  settings: Partial<StepDraft>,
  target: PlanTarget,
): Promise<PlanOutcome> {
  const org = await host.connect();
  return host.untilAborted([org], async () =>
    finishDraft(host, org, { draft: await draftSteps(files, settings, org) }, { settings, target }),
  );
}

/** A draft is written once its files have been read whole, so a plan that has no `todo` can run. */
async function finishDraft(
  host: CallHost,
  org: ConnectedOrg,
  { draft, checkOrder }: ConvertedSteps,
  { settings, target }: { settings: Partial<StepDraft>; target: PlanTarget },
): Promise<PlanOutcome> {
  const skipped = Object.entries(settings.columns ?? {}).flatMap(([name, to]) => (to === null ? name : []));
  if (draft.stubs.length === 0)
    refuseAbsentColumns(
      skipped,
      draft.steps.map(({ file }) => file.header),
    );
  const outline = await checkDraft(draft, org, host);
  const inOrder = outline?.steps.flatMap(({ name }) => draft.steps.filter((step) => step.name === name)) ?? draft.steps;
  checkOrder?.(inOrder);
  const steps = [...inOrder.map(({ step }) => step), ...draft.stubs];
  await writePlan(target, { steps });

  for (const message of draft.warnings) host.onEvent?.({ type: 'warning', message });
  const inferences = inOrder.flatMap(({ name, inferences: own }) => own.map((each) => ({ step: name, ...each })));
  const todo = steps.flatMap(({ name, object = '', todo: texts = [] }) =>
    texts.map((text) => ({ step: name ?? object, text })),
  );
  return outline ? { ...outline, inferences } : { inferences, todo };
}
