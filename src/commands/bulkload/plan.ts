import { statSync } from 'node:fs';
import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { type Outline, outlineOf } from '../../analysis/outline.js';
import { withPreview } from '../../analysis/preview.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { loadFlags, stepSettings } from '../../cli/loadFlags.js';
import { type MigrationFlags, migrationFlags, sourceFromFlags } from '../../cli/migrationFlags.js';
import { planFromFlags } from '../../cli/planFromFlags.js';
import { confirmReplacing } from '../../cli/replacing.js';
import { askerFor } from '../../cli/showRun.js';
import type { Orgs } from '../../migration/orgs.js';
import { previewMigration } from '../../migration/preview.js';
import type { MigrationPreview } from '../../migration/summary.js';
import { draftMigration } from '../../migration/template.js';
import { type Todo, inferencesText } from '../../output/inferencesView.js';
import { migrationText } from '../../output/migrationView.js';
import { orgName } from '../../output/orgName.js';
import { planText } from '../../output/planView.js';
import { shellWord } from '../../output/shellWord.js';
import { printable } from '../../model/text.js';
import { whileReading } from '../../output/whileReading.js';
import { checkDraft } from '../../draft/checkDraft.js';
import type { Inference } from '../../draft/draftStep.js';
import { type Draft, draftSteps } from '../../draft/draftSteps.js';
import { type PlanTarget, writePlan } from '../../draft/writePlan.js';
import { DEFAULT_PLAN_FILE } from '../../plan/planFile.js';
import type { Migration, Plan } from '../../model/plan.js';
import { connect, type ConnectedOrg } from '../../salesforce/connect.js';
import { digestOfFile } from '../../store/knownOutputs.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.plan');

type Shown =
  (Outline & { inferences: Inference[] }) | { inferences: Inference[]; todo: Todo[] } | { migration: MigrationPreview };

export type PlanResult = { planFile: string; written: boolean } & Shown;

export default class BulkloadPlan extends BulkloadCommand<PlanResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly flags = {
    'target-org': Flags.requiredOrg(),
    'api-version': Flags.orgApiVersion(),
    ...loadFlags,
    plan: Flags.file({ summary: messages.getMessage('flags.plan.summary'), char: 'p', helpGroup: 'Load' }),
    file: Flags.string({
      summary: messages.getMessage('flags.file.summary'),
      char: 'f',
      multiple: true,
      helpGroup: 'Load',
    }),
    ...migrationFlags,
    force: Flags.boolean({ summary: messages.getMessage('flags.force.summary') }),
  };

  public async run(): Promise<PlanResult> {
    const { flags } = await this.parse(BulkloadPlan);
    const planFile = flags.plan ?? DEFAULT_PLAN_FILE;
    const written = Boolean(flags.file ?? flags.root);
    const target: PlanTarget = { path: planFile, confirm: confirmReplacing(this, flags.force) };
    if (written && !flags.force) target.agreedDigest = await this.askToReplace(planFile);

    const org = connect(flags['target-org'], flags['api-version']);
    const draft = flags.file && (await draftSteps(flags.file, stepSettings(flags), org));
    const plan: Plan = draft
      ? { steps: [] }
      : await planFromFlags({ ...flags, plan: written ? undefined : planFile }, { isDraft: written });
    const source = sourceFromFlags(plan, flags);
    let shown: Shown;
    if (draft) shown = await this.showDraft(draft, org, target);
    else if (plan.migration && source)
      shown = await this.showMigration(plan.migration, { source, target: org }, written ? target : undefined);
    else shown = await this.showSteps(plan, org);

    this.log();
    if (written) this.log(messages.getMessage('info.wrote', [printable(planFile)]));
    this.log(
      messages.getMessage('todo' in shown ? 'info.finishFirst' : 'info.next', [nextCommand(flags, org, source)]),
    );
    return { planFile, written, ...shown };
  }

  /** Asks before the long work. The answer holds for the file as it is now, whose digest it gives. */
  private async askToReplace(planFile: string): Promise<string | undefined> {
    if (!statSync(planFile, { throwIfNoEntry: false })?.isFile()) return undefined;
    const name = printable(planFile);
    if (await askerFor(this)?.(messages.getMessage('prompt.replace', [name]))) return digestOfFile(planFile);
    throw messages.createError('error.planExists', [name]);
  }

  /** A draft is written once its files have been read whole, so a plan that has no `todo` can run. */
  private async showDraft(draft: Draft, org: ConnectedOrg, target: PlanTarget): Promise<Shown> {
    const outline = await whileReading(this, async (events) => checkDraft(draft, org, events));
    const inOrder =
      outline?.steps.flatMap(({ name }) => draft.steps.filter((step) => step.name === name)) ?? draft.steps;
    const steps = [...inOrder.map(({ step }) => step), ...draft.stubs];
    await writePlan(target, { steps });

    const inferences = inOrder.flatMap(({ name, inferences }) => inferences.map((each) => ({ step: name, ...each })));
    const todo = steps.flatMap(({ name, object = '', todo = [] }) =>
      todo.map((text) => ({ step: name ?? object, text })),
    );
    for (const warning of draft.warnings) this.warn(printable(warning));
    if (!outline) this.warn(messages.getMessage('warning.unfinished', [printable(target.path)]));
    this.log(outline ? planText(outline, inferences) : inferencesText(inferences, todo));
    return outline ? { ...outline, inferences } : { inferences, todo };
  }

  private async showSteps(plan: Plan, org: ConnectedOrg): Promise<Shown> {
    const { outline, warnings } = await whileReading(this, async (events) =>
      withPreview(plan, org, events, async (preview) => ({
        outline: (await outlineOf(preview)).outline,
        warnings: preview.warnings,
      })),
    );
    for (const warning of warnings) this.warn(printable(warning));
    this.log(planText(outline, []));
    return { ...outline, inferences: [] };
  }

  private async showMigration(given: Migration, orgs: Orgs, draftTo?: PlanTarget): Promise<Shown> {
    const migration = draftTo ? await draftMigration(given, orgs) : given;
    const preview = await previewMigration(migration, orgs);
    if (draftTo) await writePlan(draftTo, { migration });
    this.log(migrationText(preview));
    return { migration: preview };
  }
}

function nextCommand({ plan }: MigrationFlags, org: ConnectedOrg, source?: ConnectedOrg): string {
  const flag = (name: string, value?: string): string => (value ? ` --${name} ${shellWord(value)}` : '');
  const nameOf = ({ client }: ConnectedOrg): string => orgName(client.session.username);
  const orgs = flag('target-org', nameOf(org)) + flag('source-org', source && nameOf(source));
  return `sf bulkload ${source ? 'run' : 'analyze'}${orgs}${flag('plan', plan)}`;
}
