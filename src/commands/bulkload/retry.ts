import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import {
  readingFlags,
  readingSettings,
  repeatSettings,
  tuningFlags,
  tuningSettings,
  whatFlags,
} from '../../cli/loadFlags.js';
import {
  connectionOf,
  continuingOptions,
  drivingFlags,
  EXIT_CODES,
  noPromptFlag,
  resultFlags,
  runIdFlag,
  runOrgFlag,
} from '../../cli/runFlags.js';
import { type ShownRun, showRun } from '../../cli/showRun.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.retry');

export type RetryResult = ShownRun;

export default class BulkloadRetry extends BulkloadCommand<RetryResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly errorCodes = EXIT_CODES;

  public static override readonly flags = {
    'run-id': runIdFlag,
    'target-org': runOrgFlag,
    fixed: Flags.directory({ summary: messages.getMessage('flags.fixed.summary'), exists: true }),
    ...resultFlags,
    ...drivingFlags,
    ...readingFlags,
    ...tuningFlags,
    'skip-loaded': whatFlags['skip-loaded'],
    'no-prompt': noPromptFlag,
    force: Flags.boolean({ summary: messages.getMessage('flags.force.summary'), helpGroup: 'Safety' }),
  };

  public async run(): Promise<RetryResult> {
    const { flags } = await this.parse(BulkloadRetry);
    const options = {
      ...continuingOptions(flags),
      fixedFolder: flags.fixed,
      reading: readingSettings(flags),
      settings: { ...tuningSettings(flags), ...repeatSettings(flags) },
    };
    return showRun(this, connectionOf(flags['target-org']), async (loader) => loader.retry(options), {
      folder: flags['output-dir'],
      runId: options.runId,
      fixedFolder: flags.fixed,
    });
  }
}
