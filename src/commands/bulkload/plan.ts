import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import type { PlanOutcome } from '../../api/plan.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { commandLine } from '../../cli/commandLine.js';
import { loadFlags, stepSettings } from '../../cli/loadFlags.js';
import { migrationFlags, migrationFromFlags } from '../../cli/migrationFlags.js';
import { loadFromFlags } from '../../cli/planFromFlags.js';
import { connectionOf } from '../../cli/runFlags.js';
import { refuseStandardInput } from '../../cli/standardInput.js';
import { usageOf } from '../../cli/usage.js';
import { whileReading } from '../../cli/whileReading.js';
import type { Migration } from '../../model/plan.js';
import { printable } from '../../model/text.js';
import { inferencesText } from '../../output/inferencesView.js';
import { migrationText } from '../../output/migrationView.js';
import { planText } from '../../output/planView.js';
import { DEFAULT_PLAN_FILE } from '../../plan/planFile.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.plan');

export type PlanResult = { planFile: string; written: boolean } & PlanOutcome;

export default class BulkloadPlan extends BulkloadCommand<PlanResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly usage = usageOf(messages);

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
    from: Flags.file({
      summary: messages.getMessage('flags.from.summary'),
      description: messages.getMessage('flags.from.description'),
      exists: true,
      exclusive: ['file', 'root', 'sobject', 'operation', 'hard-delete', 'external-id', 'match-on', 'mapping', 'where'],
      helpGroup: 'Load',
    }),
    ...migrationFlags,
    force: Flags.boolean({ summary: messages.getMessage('flags.force.summary') }),
  };

  public async run(): Promise<PlanResult> {
    const { flags } = await this.parse(BulkloadPlan);
    const planFile = flags.plan ?? DEFAULT_PLAN_FILE;
    const written = Boolean(flags.file ?? flags.root ?? flags.from);
    // A one-line job has no plan file.
    const hasPlanFile = !written && flags.sobject === undefined;
    refuseStandardInput(flags.file ?? []);
    const connection = connectionOf(flags['target-org'], flags['api-version']);
    const load =
      (flags.file ?? flags.from)
        ? { source: connectionOf(flags['source-org'], flags['api-version']) }
        : await loadFromFlags({ ...flags, plan: hasPlanFile ? planFile : undefined }, { isDraft: written });
    const { file: files, from, force } = flags;
    const amend = (migration: Migration): Migration => migrationFromFlags(flags, migration);
    const request = { ...load, files, from, amend, settings: stepSettings(flags), planFile, force };
    const outcome = await whileReading(this, connection, async (loader) =>
      written ? loader.draft(request) : loader.plan(load),
    );

    if ('todo' in outcome) this.warn(messages.getMessage('warning.unfinished', [printable(planFile)]));
    if (outcome.differences)
      this.log(`${messages.getMessage('info.differences')}\n${inferencesText(outcome.differences)}\n`);
    this.log(`${textOf(outcome)}\n`);
    if (written) this.log(messages.getMessage('info.wrote', [printable(planFile)]));
    if ('todo' in outcome) this.log(messages.getMessage('info.finishFirst'));
    const { 'target-org': target, 'source-org': source, plan } = flags;
    const next = commandLine(source ? 'run' : 'analyze', { 'target-org': target, 'source-org': source, plan });
    if (written || hasPlanFile) this.log(messages.getMessage('info.next', [next]));
    return { planFile, written, ...outcome };
  }
}

function textOf(outcome: PlanOutcome): string {
  if ('migration' in outcome) return migrationText(outcome.migration);
  return 'todo' in outcome ? inferencesText(outcome.inferences, outcome.todo) : planText(outcome, outcome.inferences);
}
