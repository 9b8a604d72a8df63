import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { loadFlags } from '../../cli/loadFlags.js';
import { migrationFlags } from '../../cli/migrationFlags.js';
import { loadFromFlags } from '../../cli/planFromFlags.js';
import { connectionOf, drivingFlags, drivingOptions, EXIT_CODES } from '../../cli/runFlags.js';
import { showRun } from '../../cli/showRun.js';
import type { RunReport } from '../../run/report.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.run');

export type RunResult = RunReport;

export default class BulkloadRun extends BulkloadCommand<RunResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly errorCodes = EXIT_CODES;

  public static override readonly flags = {
    'target-org': Flags.requiredOrg(),
    'api-version': Flags.orgApiVersion(),
    ...loadFlags,
    ...migrationFlags,
    ...drivingFlags,
    'no-prompt': Flags.boolean({ summary: messages.getMessage('flags.no-prompt.summary') }),
    force: Flags.boolean({ summary: messages.getMessage('flags.force.summary'), exclusive: ['skip-loaded'] }),
  };

  public async run(): Promise<RunResult> {
    const { flags } = await this.parse(BulkloadRun);
    const options = { ...drivingOptions(flags), force: flags.force, noPrompt: flags['no-prompt'] };
    const load = await loadFromFlags(flags);
    return showRun(this, connectionOf(flags['target-org'], flags['api-version']), async (loader) =>
      loader.run(load, options),
    );
  }
}
