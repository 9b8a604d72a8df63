import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Step } from '../../model/plan.js';
import { resultFileName } from '../../model/resultFile.js';
import { digestOfFile } from '../../store/fileDigest.js';
import { KnownOutputs } from '../../store/knownOutputs.js';
import type { StateFolder } from '../../store/stateFolder.js';
import { messages } from './messages.js';

/**
 * A step's files of unsaved rows in `folder`. Saving one as a workbook leaves the CSV file beside it, so of two, the one
 * with edits that no run has taken in counts.
 */
export function correctedPaths({ name }: Step, folder: string, state: StateFolder): string[] {
  return (['failed', 'unprocessed'] as const).flatMap((outcome) => {
    const csv = join(folder, resultFileName(name, outcome));
    const found = [csv, csv.replace(/csv$/, 'xlsx')].filter(existsSync);
    if (found.length < 2) return found;
    const edited = found.filter((path) => !new KnownOutputs(state).isReplaceable(digestOfFile(path)));
    if (edited.length > 1) throw messages.createError('error.twoCorrected', found);
    return edited.length === 1 ? edited : found.toSorted((one, other) => savedAt(other) - savedAt(one)).slice(0, 1);
  });
}

const savedAt = (path: string): number => statSync(path).mtimeMs;
