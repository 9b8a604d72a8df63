import type { RunReport } from './report.js';

/** The one command that is most likely wanted now, if any. */
export function nextCommandOf(report: RunReport): string | undefined {
  const { runId, state, stop, rows, effects, undoes, undoneBy } = report;
  const command = (name: string): string => `sf bulkload ${name} --run-id ${runId}`;
  if (undoneBy) return undefined;
  if (state === 'reading' || state === 'running') return command('status');
  // A plain resume would only stop again, and whether to raise the limit depends on what has failed.
  if (state === 'stopped' && stop?.reason !== 'TooManyFailures') return command('resume');
  // The files have each row's error, or its new Id.
  const wantsFiles = state === 'succeeded' ? effects.created > 0 && !undoes : rows.total > 0;
  return wantsFiles ? `${command('results')} --output-dir results` : checkingCommandOf(report);
}

/** For a finished run whose rows need no more work. */
export const checkingCommandOf = ({ runId, rows, effects, undoes, undoneBy }: RunReport): string | undefined =>
  rows.succeeded - effects.unchanged + rows.unknown > 0 && !(undoes ?? undoneBy)
    ? `sf bulkload verify --run-id ${runId}`
    : undefined;
