import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { askerFor } from '../../cli/showRun.js';
import { runsText } from '../../output/lists.js';
import { type CleanResult, cleanRuns, runsToClean } from '../../run/clean.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.clean');

export default class BulkloadClean extends BulkloadCommand<CleanResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly flags = {
    'run-id': Flags.string({ summary: messages.getMessage('flags.run-id.summary'), char: 'i' }),
    'no-prompt': Flags.boolean({ summary: messages.getMessage('flags.no-prompt.summary') }),
  };

  public async run(): Promise<CleanResult> {
    const { flags } = await this.parse(BulkloadClean);
    const { finished, unfinished, damaged } = await runsToClean(flags['run-id']);
    const runIds = [...finished.map(({ runId }) => runId), ...damaged];
    if (runIds.length > 0 && !flags['no-prompt']) {
      const ask = askerFor(this);
      if (!ask) throw messages.createError('error.needsConsent', [], [], 2);
      this.log(damaged.length > 0 ? messages.getMessage('info.damaged', damaged) : runsText(finished));
      if (!(await ask(messages.getMessage('prompt.confirm')))) throw messages.createError('error.declined');
    }
    const result = await cleanRuns(runIds);
    result.kept.push(...unfinished.map(({ runId }) => runId));
    this.log(messages.getMessage('info.cleaned', [result.cleaned.length, result.jobsDeleted, result.kept.length]));
    if (result.jobsLeft > 0) this.warn(messages.getMessage('warning.jobsLeft', [result.jobsLeft]));
    return result;
  }
}
