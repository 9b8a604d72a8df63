import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { repeatSettings, tuningFlags, tuningSettings, whatFlags } from '../../cli/loadFlags.js';
import { warnOfOtherRuns } from '../../cli/otherRuns.js';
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
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.resume');

export type ResumeResult = ShownRun;

export default class BulkloadResume extends BulkloadCommand<ResumeResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly errorCodes = EXIT_CODES;

  public static override readonly flags = {
    'run-id': runIdFlag,
    'use-most-recent': Flags.boolean({
      summary: messages.getMessage('flags.use-most-recent.summary'),
      exclusive: ['run-id'],
    }),
    'target-org': runOrgFlag,
    ...resultFlags,
    ...drivingFlags,
    ...tuningFlags,
    'skip-loaded': whatFlags['skip-loaded'],
    'no-prompt': noPromptFlag,
    force: Flags.boolean({ summary: messages.getMessage('flags.force.summary'), helpGroup: 'Safety' }),
  };

  public async run(): Promise<ResumeResult> {
    const { flags } = await this.parse(BulkloadResume);
    const options = { ...continuingOptions(flags), settings: { ...tuningSettings(flags), ...repeatSettings(flags) } };
    const report = await showRun(this, connectionOf(flags['target-org']), async (loader) => loader.resume(options), {
      folder: flags['output-dir'],
      runId: options.runId,
    });
    if (!options.runId) await warnOfOtherRuns(this, 'resume', report);
    return report;
  }
}
