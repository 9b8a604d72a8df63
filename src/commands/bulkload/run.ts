import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { loadFlags } from '../../cli/loadFlags.js';
import { migrationFlags } from '../../cli/migrationFlags.js';
import { loadFromFlags } from '../../cli/planFromFlags.js';
import {
  connectionOf,
  drivingFlags,
  drivingOptions,
  ENVIRONMENT,
  EXIT_CODES,
  noPromptFlag,
  resultFlags,
} from '../../cli/runFlags.js';
import { type ShownRun, showRun } from '../../cli/showRun.js';
import { usageOf } from '../../cli/usage.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.run');

export type RunResult = ShownRun;

export default class BulkloadRun extends BulkloadCommand<RunResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly usage = usageOf(messages);
  public static override readonly errorCodes = EXIT_CODES;
  public static override readonly envVariablesSection = ENVIRONMENT;

  public static override readonly flags = {
    'target-org': Flags.requiredOrg(),
    'api-version': Flags.orgApiVersion(),
    ...loadFlags,
    ...migrationFlags,
    ...drivingFlags,
    ...resultFlags,
    'no-prompt': noPromptFlag,
    force: Flags.boolean({
      summary: messages.getMessage('flags.force.summary'),
      helpGroup: 'Safety',
      exclusive: ['skip-loaded'],
    }),
  };

  public async run(): Promise<RunResult> {
    const { flags } = await this.parse(BulkloadRun);
    const options = { ...drivingOptions(flags), force: flags.force, noPrompt: flags['no-prompt'] };
    const load = await loadFromFlags(flags);
    if (flags.file && flags['skip-unchanged'] && load.steps?.[0].operation === 'insert')
      this.warn(messages.getMessage('warning.nothingToSkip'));
    // A dataset's steps are split once its records are matched.
    const steps = load.dataset ? [] : load.steps?.map(({ name, object }) => name ?? object);
    const results = { folder: flags['output-dir'], steps };
    return showRun(
      this,
      connectionOf(flags['target-org'], flags['api-version']),
      async (loader) => loader.run(load, options),
      results,
    );
  }
}
