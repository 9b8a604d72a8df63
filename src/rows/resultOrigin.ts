import { Messages } from '@salesforce/core';
import type { Binding } from '../mapping/columns/binding.js';
import { longId, looksLikeId, shortId } from '../model/ids.js';
import { sameName } from '../salesforce/describe.js';
import { RESULT_ID } from '../source/csvFile.js';
import type { ResultCells } from '../source/resultColumns.js';
import type { RowSource } from '../source/rowSource.js';
import type { RunStore } from '../store/runStore.js';
import type { StateFolder } from '../store/stateFolder.js';
import { findInSteps, type StoredStep } from '../store/storedSteps.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'corrections');

type Origin = Pick<ResultCells, 'run' | 'orgId'>;

/**
 * Stops a load that takes Ids from another org's result file. The org cannot be left to refuse them: a full sandbox
 * shares its Ids with production.
 */
export function refusingOtherOrgs(file: RowSource, bindings: Binding[], { state, record }: RunStore): RowSource {
  const orgId = record.org.id;
  const idColumn = file.header.findIndex((name) => sameName(name, RESULT_ID));
  const probe = file.header.map((_, column) => (column === idColumn ? RESULT_ID : ''));
  if (idColumn < 0 || !bindings.some((binding) => binding.read(probe).includes(RESULT_ID))) return file;

  const isOwn = (other: string): boolean => other === orgId || shortId(other) === shortId(orgId);
  const refuse = (line: number, origin?: Origin): void => {
    if (origin && !isOwn(origin.orgId))
      throw messages.createError('error.idsOfOtherOrg', [file.name, line, origin.run, origin.orgId, orgId]);
  };
  const read: RowSource['read'] = async (onRow) => {
    let unmarked: { line: number; id: string; sourceLine?: number } | undefined;
    await file.read((cells, line, result) => {
      const id = cells[idColumn];
      if (id !== '' && result?.orgId) refuse(line, result);
      else if (!unmarked && looksLikeId(id)) unmarked = { line, id: longId(id), sourceLine: result?.line };
      onRow(cells, line, result);
    });
    if (unmarked) refuse(unmarked.line, await storedOrigin(state, unmarked.id, unmarked.sourceLine, isOwn));
  };
  return { ...file, read };
}

/** For a file that names no org, as those of 0.1.0: a run that saved that record from that line, this org's if any. */
async function storedOrigin(
  state: StateFolder,
  id: string,
  line: number | undefined,
  isOwn: (orgId: string) => boolean,
): Promise<Origin | undefined> {
  const hasSaved = ({ store, index, stored }: StoredStep): boolean => {
    const outcomes = store.outcomes(index);
    return outcomes.byRow.some(
      (_, row) => outcomes.idOf(row) === id && (line === undefined || store.rowFile(stored).at(row).line === line),
    );
  };
  const among = async (own: boolean): Promise<Origin | undefined> =>
    findInSteps(state, (step) => {
      const orgId = step.store.record.org.id;
      return isOwn(orgId) === own && hasSaved(step) ? { run: step.store.id, orgId } : undefined;
    });
  const other = await among(false);
  return other && ((await among(true)) ?? other);
}
