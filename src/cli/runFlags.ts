import { type Connection, Messages, Org } from '@salesforce/core';
import { Flags, toHelpSection } from '@salesforce/sf-plugins-core';
import type { DriveOptions } from '../run/drive.js';
import type { ResumeOptions } from '../run/runs.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
export const messages = Messages.loadMessages('sf-plugin-bulkload', 'flags');
const helpMessages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.run');

export const runIdFlag = Flags.string({ summary: messages.getMessage('flags.run-id.summary'), char: 'i' });

/** Not sf's own org flag, whose default is an org that may not be the run's. */
export const orgWithoutDefault = Flags.custom<Org>({
  char: 'o',
  parse: async (aliasOrUsername) => Org.create({ aliasOrUsername }),
});

export const connectionOf = (org: Org | undefined, apiVersion?: string): Connection | undefined =>
  org?.getConnection(apiVersion);

export const runOrgFlag = orgWithoutDefault({ summary: messages.getMessage('flags.target-org.summary') });

const helpGroup = 'Stopping';

export const maxFailuresFlag = Flags.integer({
  summary: messages.getMessage('flags.max-failures.summary'),
  helpGroup,
  min: 0,
});

export const drivingFlags = {
  wait: Flags.integer({
    summary: messages.getMessage('flags.wait.summary'),
    helpGroup,
    char: 'w',
    helpValue: '<minutes>',
  }),
  step: Flags.string({ summary: messages.getMessage('flags.step.summary'), helpGroup }),
  first: Flags.integer({ summary: messages.getMessage('flags.first.summary'), helpGroup, min: 1 }),
  'max-failures': maxFailuresFlag,
};

export const resultFlags = {
  'output-dir': Flags.directory({ summary: messages.getMessage('flags.output-dir.summary'), char: 'd' }),
};

export const noPromptFlag = Flags.boolean({
  summary: messages.getMessage('flags.no-prompt.summary'),
  helpGroup: 'Safety',
});

/** What `resume` and `retry` make of the flags that they share. */
export function continuingOptions(
  flags: Parameters<typeof drivingOptions>[0] & {
    'run-id'?: string;
    force: boolean;
    'no-prompt': boolean;
  },
): ResumeOptions {
  return {
    ...drivingOptions(flags),
    runId: flags['run-id'],
    force: flags.force,
    noPrompt: flags['no-prompt'],
  };
}

export const EXIT_CODES = toHelpSection(
  'ERROR CODES',
  Object.fromEntries(['0', '1', '2', '68', '69', '130'].map((code) => [code, messages.getMessage(`exitCode.${code}`)])),
);

export const ENVIRONMENT = toHelpSection(
  'ENVIRONMENT VARIABLES',
  Object.fromEntries(
    ['DIR', 'PATIENCE', 'MASK_KEY'].map((name) => [`SF_BULKLOAD_${name}`, helpMessages.getMessage(`env.${name}`)]),
  ),
);

export function drivingOptions(flags: {
  wait?: number;
  step?: string;
  first?: number;
  'max-failures'?: number;
}): DriveOptions {
  const { wait, step, first, 'max-failures': maxFailures } = flags;
  if (wait !== undefined && wait < 1) throw messages.createError('error.mustWait', [], [], 2);
  return { waitMs: wait && wait * 60_000, untilStep: step, first, maxFailures };
}
