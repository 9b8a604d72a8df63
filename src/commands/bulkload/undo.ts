import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { tuningFlags, tuningSettings } from '../../cli/loadFlags.js';
import {
  connectionOf,
  drivingFlags,
  drivingOptions,
  EXIT_CODES,
  noPromptFlag,
  resultFlags,
  runOrgFlag,
} from '../../cli/runFlags.js';
import { type ShownRun, showRun } from '../../cli/showRun.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.undo');

export type UndoResult = ShownRun;

export default class BulkloadUndo extends BulkloadCommand<UndoResult> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly examples = messages.getMessages('examples');
  public static override readonly errorCodes = EXIT_CODES;

  public static override readonly flags = {
    'run-id': Flags.string({ summary: messages.getMessage('flags.run-id.summary'), char: 'i' }),
    'target-org': runOrgFlag,
    ...resultFlags,
    wait: drivingFlags.wait,
    ...tuningFlags,
    'no-prompt': noPromptFlag,
    force: Flags.boolean({ summary: messages.getMessage('flags.force.summary'), helpGroup: 'Safety' }),
  };

  public async run(): Promise<UndoResult> {
    const { flags } = await this.parse(BulkloadUndo);
    const options = {
      runId: flags['run-id'],
      force: flags.force,
      noPrompt: flags['no-prompt'],
      waitMs: drivingOptions(flags).waitMs,
      settings: tuningSettings(flags),
    };
    return showRun(this, connectionOf(flags['target-org']), async (loader) => loader.undo(options), {
      folder: flags['output-dir'],
      steps: [],
    });
  }
}
