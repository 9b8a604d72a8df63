import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';
import type { ConfirmReplace } from '../store/outputSet.js';
import { askerFor, type Command } from './showRun.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'outputFiles');

export const replaceFlag = Flags.boolean({ summary: messages.getMessage('flags.force.summary') });

/** An edited output is replaced with --force, or after a question at a terminal. */
export const confirmReplacing =
  (command: Command, force: boolean): ConfirmReplace =>
  async (paths) =>
    force || ((await askerFor(command)?.(messages.getMessage('prompt.replace', [paths.join(', ')]))) ?? false);
