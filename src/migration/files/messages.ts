import { Messages } from '@salesforce/core';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);

export const messages = Messages.loadMessages('sf-plugin-bulkload', 'files');
