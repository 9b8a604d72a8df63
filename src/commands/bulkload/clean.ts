import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { askerFor } from '../../cli/asking.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { createLoader } from '../../index.js';
import { type CleanResult } from '../../run/clean.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.clean');

export default class BulkloadClean extends BulkloadCommand<CleanResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly flags = {
    'run-id': Flags.string({ summary: messages.getMessage('flags.run-id.summary'), char: 'i' }),
    'older-than': Flags.integer({
      summary: messages.getMessage('flags.older-than.summary'),
      helpValue: '<days>',
      min: 0,
    }),
    'no-prompt': Flags.boolean({ summary: messages.getMessage('flags.no-prompt.summary') }),
  };

  public async run(): Promise<CleanResult> {
    const { flags } = await this.parse(BulkloadClean);
    const loader = createLoader({ confirm: askerFor(this) });
    const result = await loader.clean({
      runId: flags['run-id'],
      olderThanDays: flags['older-than'],
      noPrompt: flags['no-prompt'],
    });
    this.log(messages.getMessage('info.cleaned', [result.cleaned.length, result.jobsDeleted, result.kept.length]));
    if (result.cleaned.length > 0) this.log(messages.getMessage('info.noUndo'));
    if (result.jobsLeft > 0) this.warn(messages.getMessage('warning.jobsLeft', [result.jobsLeft]));
    return result;
  }
}
