import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import type { Connection } from '@salesforce/core';
import { createLoader, type Loader, type LoaderEvent } from '../index.js';
import { changeQuestionText } from '../output/changeQuestion.js';
import { messages } from '../output/messages.js';
import { ProgressView } from '../output/progress.js';
import { summaryText } from '../output/summary.js';
import { exitCodeOf, type RunReport } from '../run/report.js';
import { type Command, askerFor } from './asking.js';
import { interruptedError, interruption } from './interruption.js';
import { checkFolder, type ResultFolder, type ShownRun, withResultFiles, writtenLines } from './resultFolder.js';

export type { ShownRun };

/** Drives a run with progress on the screen, shows its summary and sets the exit code. */
export async function showRun(
  command: Command,
  connection: Connection | undefined,
  drive: (loader: Loader) => Promise<RunReport>,
  { exitCode = exitCodeOf, ...results }: ResultFolder & { exitCode?: typeof exitCodeOf } = {},
): Promise<ShownRun> {
  await checkFolder(results);
  const progress = await ProgressView.create(command);
  let runId = '';
  const onEvent = (event: LoaderEvent): void => {
    switch (event.type) {
      case 'started':
        runId = event.report.runId;
        return progress.start(event.report);
      case 'reading':
        return progress.reading(event.step);
      case 'warning':
        return progress.interject(() => command.warn(event.message));
      case 'progress':
        return progress.update(event.report);
      case 'trouble':
        return progress.trouble(event.reason);
      default:
        if (!command.jsonEnabled()) progress.interject(() => command.log(changeQuestionText(event)));
        else if (event.steps.some(({ cascades }) => cascades.length > 0))
          command.warn(stripVTControlCharacters(changeQuestionText(event)));
    }
  };
  // The journal is right at every instant, so there is nothing to wait for.
  const signal = interruption(() =>
    Object.assign(
      interruptedError(),
      // Before a run has started, `resume` would take an earlier one.
      runId && {
        message: messages.getMessage('interrupted.run'),
        actions: [messages.getMessage('interrupted.resume', [runId])],
        result: { runId },
      },
    ),
  );
  const interrupted = once(signal, 'abort').then(async () => Promise.reject(signal.reason as Error));

  const loader = createLoader({ connection, onEvent, confirm: askerFor(command) });
  const report = await Promise.race([drive(loader), interrupted]).catch((error: unknown) => {
    progress.stop();
    throw error;
  });
  progress.stop(report.state);
  process.exitCode = exitCode(report);
  const shown = await Promise.race([withResultFiles(command, report, results), interrupted]);
  command.log(summaryText(shown, undefined, writtenLines(shown.files)));
  return shown;
}
