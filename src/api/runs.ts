import { type CleanQuestion, type CleanResult, cleanRuns } from '../run/clean.js';
import type { RunReport } from '../run/report.js';
import { type RunOptions, startRun } from '../run/runs.js';
import { type CallHost, messages } from './host.js';
import { type Load, openLoad, recordOf } from './load.js';

export { cancelRun } from '../run/cancel.js';
export { resumeRun, retryRun } from '../run/runs.js';

export type CleanRequest = {
  /** Default: every finished run. */
  runId?: string;
  /** Keeps the runs that have been at work within so many days, which can then still be undone. */
  olderThanDays?: number;
  noPrompt?: boolean;
};

export async function runLoad(host: CallHost, load: Load, options: RunOptions): Promise<RunReport> {
  const opened = await openLoad(host, load);
  return startRun(host, await recordOf(host, opened), opened.org, options);
}

export async function clean(host: CallHost, { noPrompt, ...choice }: CleanRequest): Promise<CleanResult> {
  const agree = async (question: CleanQuestion): Promise<void> => {
    if (noPrompt) return;
    if (!host.confirm) throw messages.createError('error.needsConsent', [], [], 2);
    if (!(await host.confirm(question))) throw messages.createError('error.declined');
  };
  (await import('../export/keptExport.js')).KeptExport.removeExpired(host.state);
  return cleanRuns(host, choice, agree);
}
