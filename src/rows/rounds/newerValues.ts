import { Messages } from '@salesforce/core';
import { shortId } from '../../model/ids.js';
import { hasRecord, RowState, SKIPPED, stateOf } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import { recordIdsOf } from '../current/eachRecord.js';
import type { RoundScope, RoundStage } from './roundStage.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

/** A row that goes again leaves alone what later steps have since saved in its record. */
export async function keepingNewerValues({
  pass,
  org,
  slots,
  outcomes,
  isFirst,
}: RoundScope): Promise<RoundStage | undefined> {
  const { rows, identity } = pass;
  const rivals = rows.laterSteps.filter(({ object, step, outcomes: { tally } }) => {
    return object.name === rows.object.name && !isDelete(step.operation) && tally.withRecord + tally.unknown > 0;
  });
  if (!identity || pass.isLinking || rivals.length === 0) return undefined;

  const idOfRow = await recordIdsOf(rows, isFirst, org);
  const wanted = new Set(idOfRow.values());
  const newer = new Map<string, { step: string; fields: Set<string> }>();
  for (const later of rivals) {
    const { byRow } = later.outcomes;
    const ofUnknown = await recordIdsOf(later, (row) => stateOf(byRow[row]) === RowState.unknown, org);
    const idOf = (row: number): string =>
      hasRecord(byRow[row]) ? shortId(later.outcomes.idOf(row)) : (ofUnknown.get(row) ?? '');
    const note = (cells: string[], row: number): void => {
      const saved = newer.get(idOf(row)) ?? { step: later.step.name, fields: new Set() };
      for (const column of later.columns) if (column.valueOf(cells, row) !== '') saved.fields.add(column.field.name);
      newer.set(idOf(row), saved);
    };
    await later.file.scan(note, (row) => !(byRow[row] & SKIPPED) && wanted.has(idOf(row)));
  }

  return {
    take({ row, values, carried = [row] }) {
      const saved = newer.get(idOfRow.get(row) ?? '');
      if (saved && isDelete(pass.operation)) {
        for (const each of carried) outcomes.fail(each, messages.getMessage('row.savedSince', [saved.step]));
        return false;
      }
      slots.forEach(
        ({ field }, place) => field !== identity.field && saved?.fields.has(field.name) && (values[place] = ''),
      );
      return true;
    },
  };
}
