import { hashText } from './hash.js';
import type { ReportedOutcome } from './outcome.js';

/** New ones go last, for scripts that count columns. */
export const RESULT_COLUMNS = ['sf__Line', 'sf__Id', 'sf__Created', 'sf__Error', 'sf__Run', 'sf__OrgId'];

export const RESULT_SUFFIXES: Record<ReportedOutcome, string> = {
  succeeded: 'success',
  failed: 'failed',
  unprocessed: 'unprocessed',
  unknown: 'unknown',
  skipped: 'skipped',
};

/** File systems allow a name 255 bytes. */
const LONGEST_STEM = 255 - '-unprocessed.csv'.length;

/** A step's name that is too long for a file is cut, and kept apart from others by a hash. */
export function resultFileName(step: string, outcome: ReportedOutcome): string {
  const ending = `-${RESULT_SUFFIXES[outcome]}.csv`;
  if (Buffer.byteLength(step) <= LONGEST_STEM) return step + ending;
  return `${[...step].slice(0, 50).join('')}-${(hashText(step) >>> 0).toString(16)}${ending}`;
}
