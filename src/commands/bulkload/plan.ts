import { existsSync } from 'node:fs';
import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { type Outline, outlineOf } from '../../analysis/outline.js';
import { withPreview } from '../../analysis/preview.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { loadFlags, stepSettings } from '../../cli/loadFlags.js';
import { type MigrationFlags, migrationFlags, sourceFromFlags } from '../../cli/migrationFlags.js';
import { planFromFlags } from '../../cli/planFromFlags.js';
import { askerFor } from '../../cli/showRun.js';
import type { Orgs } from '../../migration/orgs.js';
import { previewMigration } from '../../migration/preview.js';
import type { MigrationPreview } from '../../migration/summary.js';
import { draftMigration } from '../../migration/template.js';
import { migrationText } from '../../output/migrationView.js';
import { orgName } from '../../output/orgName.js';
import { planText } from '../../output/planView.js';
import { shellWord } from '../../output/shellWord.js';
import { printable } from '../../model/text.js';
import { whileReading } from '../../output/whileReading.js';
import type { DraftStep, Inference } from '../../draft/draftStep.js';
import { draftSteps } from '../../draft/draftSteps.js';
import { pinFormats, writePlan } from '../../draft/writePlan.js';
import { DEFAULT_PLAN_FILE } from '../../plan/planFile.js';
import type { Migration, Plan } from '../../model/plan.js';
import { connect, type ConnectedOrg } from '../../salesforce/connect.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.plan');

type Shown = (Outline & { inferences: Inference[] }) | { migration: MigrationPreview };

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
    if (written && !flags.force) await this.askToReplace(planFile);

    const org = connect(flags['target-org'], flags['api-version']);
    const { plan, drafts } = flags.file
      ? await draftSteps(flags.file, stepSettings(flags), org)
      : { plan: await planFromFlags({ ...flags, plan: written ? undefined : planFile }), drafts: [] };
    const source = sourceFromFlags(plan, flags);
    const shown =
      plan.migration && source
        ? await this.showMigration(plan.migration, { source, target: org }, written ? planFile : undefined)
        : await this.showSteps(plan, org, drafts, planFile);

    this.log();
    if (written) this.log(messages.getMessage('info.wrote', [planFile]));
    this.log(messages.getMessage('info.next', [nextCommand(flags, org, source)]));
    return { planFile, written, ...shown };
  }

  private async askToReplace(planFile: string): Promise<void> {
    if (existsSync(planFile) && !(await askerFor(this)?.(messages.getMessage('prompt.replace', [planFile]))))
      throw messages.createError('error.planExists', [planFile]);
  }

  /** Drafts are written once their files have been read whole, so a plan that is written can run. */
  private async showSteps(plan: Plan, org: ConnectedOrg, drafts: DraftStep[], planFile: string): Promise<Shown> {
    const { outline, warnings } = await whileReading(this, async (events) =>
      withPreview(plan, org, events, async (preview) => {
        drafts.forEach((draft, index) => pinFormats(draft, preview.store.record.steps[index]));
        return { ...(await outlineOf(preview)), warnings: preview.warnings };
      }),
    );
    const inOrder = outline.steps.flatMap(({ name }) => drafts.filter((draft) => draft.name === name));
    if (inOrder.length > 0) writePlan(planFile, { steps: inOrder.map(({ step }) => step) });
    const inferences = inOrder.flatMap((draft) => draft.inferences.map((each) => ({ step: draft.name, ...each })));
    for (const warning of warnings) this.warn(printable(warning));
    this.log(planText(outline, inferences));
    return { ...outline, inferences };
  }

  private async showMigration(given: Migration, orgs: Orgs, draftTo?: string): Promise<Shown> {
    const migration = draftTo ? await draftMigration(given, orgs) : given;
    const preview = await previewMigration(migration, orgs);
    if (draftTo) writePlan(draftTo, { migration });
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
