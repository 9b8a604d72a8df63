import { existsSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { RunStore } from '../store/runStore.js';
import type { Host } from './host.js';
import { messages } from './messages.js';
import { pendingRows } from './rowsLeft.js';

/** The run is about to go on with its own copy of these files, which have been saved anew since it began. */
export type EditedQuestion = { type: 'edited'; paths: string[] };

/** The stops that are meant for looking at the outcome, after which people mend their files. */
const FOR_LOOKING = ['TrialOver', 'TooManyFailures'];

function editedAmong(paths: Array<string | undefined>, { record }: RunStore): string[] {
  // A step with no file has a mere name in its place.
  const files = new Set(paths.filter((path): path is string => isAbsolute(path ?? '') && existsSync(path as string)));
  return [...files].filter((path) => Math.floor(statSync(path).mtimeMs) > Date.parse(record.createdAt));
}

const copiedFiles = ({ record }: RunStore): Array<string | undefined> =>
  record.plan.steps.flatMap(({ file, mapping }, index) => (record.steps[index].rows ? [file, mapping] : []));

export async function confirmResumingDespiteEdits(store: RunStore, host: Host, isAgreed = false): Promise<void> {
  const { plan, stop } = store.record;
  const paths = editedAmong([plan.file, ...copiedFiles(store)], store);
  if (paths.length === 0 || store.isFinished || pendingRows(store) === 0) return;
  if (!host.confirm || isAgreed || !FOR_LOOKING.includes(stop?.reason ?? ''))
    host.onEvent?.({ type: 'warning', message: messages.getMessage('warning.editedResume', [paths.join(', ')]) });
  else if (!(await host.confirm({ type: 'edited', paths })))
    throw messages.createError('error.editedDeclined', [], [store.id]);
}

/** The plan file is not named, since a retry does take its completed tables. */
export function warnOfEditsBeforeRetry(store: RunStore, { onEvent }: Host): void {
  const paths = editedAmong(copiedFiles(store), store);
  if (paths.length > 0)
    onEvent?.({ type: 'warning', message: messages.getMessage('warning.editedRetry', [paths.join(', ')]) });
}
