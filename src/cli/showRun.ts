import { stripVTControlCharacters } from 'node:util';
import { Messages } from '@salesforce/core';
import type { SfCommand } from '@salesforce/sf-plugins-core';
import { messages as migrationMessages } from '../migration/messages.js';
import { deleteQuestionText } from '../output/deleteQuestion.js';
import { migrationText } from '../output/migrationView.js';
import { ProgressView } from '../output/progress.js';
import { summaryText } from '../output/summary.js';
import type { RunEvents } from '../run/drive.js';
import { lookAt } from '../run/findRun.js';
import { exitCodeOf, reportOf, type RunReport } from '../run/report.js';
import { INTERRUPTED_EXIT_CODE, interruption } from './interruption.js';
import { keepHeapSmall } from './smallHeap.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'output');

/** Long enough to read the question and check the org. */
const ANSWER_MS = 10 * 60_000;

export type Command = Pick<SfCommand<unknown>, 'jsonEnabled' | 'log' | 'warn' | 'confirm' | 'spinner'>;

/** Undefined where nobody can answer. */
export const askerFor = (command: Command): ((message: string) => Promise<boolean>) | undefined =>
  !command.jsonEnabled() && process.stdin.isTTY && process.stdout.isTTY
    ? async (message) => command.confirm({ message, ms: ANSWER_MS })
    : undefined;

/** Drives a run with progress on the screen, shows its summary and sets the exit code. */
export async function showRun(
  command: Command,
  drive: (events: RunEvents) => Promise<RunReport>,
  exitCode = exitCodeOf,
): Promise<RunReport> {
  keepHeapSmall();
  const progress = await ProgressView.create(command);
  const ask = askerFor(command);
  const asking = <T>(textOf: (facts: T) => string, question: string): ((facts: T) => Promise<boolean>) | undefined =>
    ask &&
    (async (facts) => {
      progress.interject(() => command.log(textOf(facts)));
      return ask(question);
    });
  let runId = '';
  const events: RunEvents = {
    onStart: (id) => {
      runId = id;
      progress.start(lookAt(id, (store) => reportOf(store, true)));
    },
    onReading: (step) => progress.reading(step),
    onWarning: (warning) => progress.interject(() => command.warn(warning)),
    onProgress: (report) => progress.update(report),
    onTrouble: (reason) => progress.trouble(reason),
    onDelete: (question) => {
      const text = deleteQuestionText(question);
      if (!command.jsonEnabled()) progress.interject(() => command.log(text));
      else if (question.steps.some(({ cascades }) => cascades.length > 0)) command.warn(stripVTControlCharacters(text));
    },
    confirmDelete: asking(deleteQuestionText, messages.getMessage('delete.question')),
    confirmMigration: asking(migrationText, migrationMessages.getMessage('question')),
  };
  // The journal is right at every instant, so there is nothing to tidy.
  const interrupted = interruption(() =>
    Object.assign(
      messages.createError('error.interrupted', [], [runId && ` --run-id ${runId}`], INTERRUPTED_EXIT_CODE),
      runId && { result: { runId } },
    ),
  );
  const report = await Promise.race([drive(events), interrupted]).catch((error: unknown) => {
    progress.stop();
    throw error;
  });
  progress.stop(report.state);
  command.log(summaryText(report));
  process.exitCode = exitCode(report);
  return report;
}
