import { Messages } from '@salesforce/core';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.export');

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGBREAK', 'SIGHUP'] as const;
const INTERRUPTED_EXIT_CODE = 130;

/** Rejects on Ctrl-C. It replaces the handlers of `SfCommand`, which end the process before anything is tidied. */
export const interruption = async (): Promise<never> =>
  new Promise((_resolve, reject) => {
    const interrupt = (): void => reject(messages.createError('error.interrupted', [], [], INTERRUPTED_EXIT_CODE));
    for (const signal of SIGNALS) process.removeAllListeners(signal).once(signal, interrupt);
  });
