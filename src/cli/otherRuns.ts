import { createLoader } from '../index.js';
import { messages } from '../output/messages.js';
import { isFinished, type RunReport } from '../run/report.js';
import type { Command } from './asking.js';

/** Without --run-id a command takes the newest run, which may not be the one that was meant. */
export async function warnOfOtherRuns(command: Command, verb: 'resume' | 'cancel', taken: RunReport): Promise<void> {
  for (const { runId, state } of (await createLoader().runs()).runs) {
    const applies = verb === 'resume' ? state === 'stopped' : !isFinished(state);
    if (applies && runId !== taken.runId) command.warn(messages.getMessage('warning.otherRun', [verb, runId]));
  }
}
