import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Messages } from '@salesforce/core';
import type { ReportedOutcome } from '../model/outcome.js';
import { RESULT_SUFFIXES, resultFileName } from '../model/resultFile.js';
import { isAsARunHasIt } from '../results/unmarkedResults.js';
import { digestOfFile } from '../store/fileDigest.js';
import { KnownOutputs } from '../store/knownOutputs.js';
import { Output } from '../store/outputSet.js';
import type { StateFolder } from '../store/stateFolder.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'resultFolder');

const OUTCOMES = Object.keys(RESULT_SUFFIXES) as ReportedOutcome[];

export type FolderCheck = {
  folder: string;
  /** The steps' names. Where they are not known yet, every result file in the folder counts. */
  steps?: string[];
  /** The run is about to take in the folder's corrections, after which they may be replaced. */
  takesCorrections?: boolean;
};

export async function checkResultFolder(
  state: StateFolder,
  { folder, steps, takesCorrections }: FolderCheck,
): Promise<void> {
  const tryToWrite = (name: string): void => new Output(join(folder, name), { flag: '--output-dir' }).discard();
  tryToWrite(resultFileName(steps?.[0] ?? 'STEP', 'succeeded'));
  const edited: string[] = [];
  for (const outcome of OUTCOMES) {
    for (const step of steps ?? stepsIn(folder, outcome)) {
      const name = resultFileName(step, outcome);
      tryToWrite(name);
      if (takesCorrections && (outcome === 'failed' || outcome === 'unprocessed')) continue;
      if (await isEdited(state, join(folder, name), step, outcome)) edited.push(join(folder, name));
    }
  }
  if (edited.length > 0)
    throw messages.createError('error.editedOutput', [edited.join(', ')]).setData({ paths: edited });
}

function stepsIn(folder: string, outcome: ReportedOutcome): string[] {
  const ending = resultFileName('', outcome);
  return readdirSync(folder).flatMap((name) => (name.endsWith(ending) ? name.slice(0, -ending.length) : []));
}

const isEdited = async (state: StateFolder, path: string, step: string, outcome: ReportedOutcome): Promise<boolean> =>
  Boolean(statSync(path, { throwIfNoEntry: false })?.size) &&
  !new KnownOutputs(state).isReplaceable(digestOfFile(path)) &&
  !(await isAsARunHasIt(state, path, step, outcome));
