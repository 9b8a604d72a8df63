import { Messages } from '@salesforce/core';
import type { Binding } from '../mapping/columns/binding.js';
import { longId, looksLikeId, shortId } from '../model/ids.js';
import { sameName } from '../salesforce/describe.js';
import { type CsvFile, RESULT_ID } from '../source/csvFile.js';
import type { ResultCells } from '../source/resultColumns.js';
import { findInSteps, type StoredStep } from '../store/storedSteps.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'corrections');

type Origin = Pick<ResultCells, 'run' | 'orgId'>;

/**
 * Stops a load that takes Ids from another org's result file. The org cannot be left to refuse them: a full sandbox
 * shares its Ids with production.
 */
export function refusingOtherOrgs(file: CsvFile, bindings: Binding[], orgId: string): CsvFile {
  const probe = file.header.map((name) => (sameName(name, RESULT_ID) ? RESULT_ID : ''));
  if (!bindings.some((binding) => binding.read(probe).includes(RESULT_ID))) return file;

  const isOwn = (other: string): boolean => other === orgId || shortId(other) === shortId(orgId);
  const refuse = (line: number, origin?: Origin): void => {
    if (origin && !isOwn(origin.orgId))
      throw messages.createError('error.idsOfOtherOrg', [file.name, line, origin.run, origin.orgId, orgId]);
  };
  const read: CsvFile['read'] = async (onRow) => {
    let unmarked: { line: number; result: ResultCells } | undefined;
    await file.read((cells, line, result) => {
      if (result?.id && result.orgId) refuse(line, result);
      else if (!unmarked && result && looksLikeId(result.id)) unmarked = { line, result };
      onRow(cells, line, result);
    });
    if (unmarked) refuse(unmarked.line, await storedOrigin(unmarked.result, isOwn));
  };
  return { ...file, read };
}

/** For a file that names no org, as those of 0.1.0: a run that saved that record from that line, this org's if any. */
async function storedOrigin({ id, line }: ResultCells, isOwn: (orgId: string) => boolean): Promise<Origin | undefined> {
  const recordId = longId(id);
  const hasSaved = ({ store, index, stored }: StoredStep): boolean => {
    const outcomes = store.outcomes(index);
    const rows = store.rowFile(stored).each((row) => outcomes.idOf(row) === recordId);
    return rows.some((row) => row.line === line);
  };
  const among = async (own: boolean): Promise<Origin | undefined> =>
    findInSteps((step) => {
      const orgId = step.store.record.org.id;
      return isOwn(orgId) === own && hasSaved(step) ? { run: step.store.id, orgId } : undefined;
    });
  const other = await among(false);
  return other && ((await among(true)) ?? other);
}
