import { Messages } from '@salesforce/core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { warnOfOtherRuns } from '../../cli/otherRuns.js';
import { connectionOf, runIdFlag, runOrgFlag } from '../../cli/runFlags.js';
import { showRun } from '../../cli/showRun.js';
import { exitCodeOf, isFinished, type RunReport } from '../../run/report.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.cancel');

export type CancelResult = RunReport;

export default class BulkloadCancel extends BulkloadCommand<CancelResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly flags = {
    'run-id': runIdFlag,
    'target-org': runOrgFlag,
  };

  public async run(): Promise<CancelResult> {
    const { flags } = await this.parse(BulkloadCancel);
    const result = await showRun(
      this,
      connectionOf(flags['target-org']),
      async (loader) => loader.cancel(flags['run-id']),
      { exitCode: (report) => (isFinished(report.state) ? 0 : exitCodeOf(report)) },
    );
    if (isFinished(result.state) && result.state !== 'cancelled')
      this.log(`\n${messages.getMessage('info.finished', [result.runId])}`);
    if (!flags['run-id']) await warnOfOtherRuns(this, 'cancel', result);
    return result;
  }
}
