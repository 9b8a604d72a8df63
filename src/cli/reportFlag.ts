import { existsSync } from 'node:fs';
import { Messages } from '@salesforce/core';
import { Flags } from '@salesforce/sf-plugins-core';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'analysis');

/** A page replaces an earlier page, but never the data file whose name a shell completed by mistake. */
export const reportFlag = Flags.custom<string>({
  helpValue: '<file.html>',
  parse: async (path) =>
    existsSync(path) && !/\.html?$/i.test(path)
      ? Promise.reject(messages.createError('error.notAPage', [path], [], 2))
      : Promise.resolve(path),
});
