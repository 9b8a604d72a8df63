import { messages } from '../output/messages.js';
import { allRuns } from '../run/findRun.js';
import { isFinished, type RunReport } from '../run/report.js';
import type { Command } from './showRun.js';

/** Without --run-id a command takes the newest run, which may not be the one that was meant. */
export function warnOfOtherRuns(command: Command, verb: 'resume' | 'cancel', taken: RunReport): void {
  for (const { runId, state } of allRuns()) {
    const applies = verb === 'resume' ? state === 'stopped' : !isFinished(state);
    if (applies && runId !== taken.runId) command.warn(messages.getMessage('warning.otherRun', [verb, runId]));
  }
}
