import type { RunReport } from './report.js';

/** The one command that is most likely wanted now, if any. */
export function nextCommandOf({ runId, state, stop, rows, undoneBy }: RunReport): string | undefined {
  const command = (name: string): string => `sf bulkload ${name} --run-id ${runId}`;
  if (undoneBy) return undefined;
  if (state === 'reading' || state === 'running') return command('status');
  // A plain resume would only stop again, and whether to raise the limit depends on what has failed.
  if (state === 'stopped' && stop?.reason !== 'TooManyFailures') return command('resume');
  return rows.total > 0 ? `${command('results')} --output-dir results` : undefined;
}
