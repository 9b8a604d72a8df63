import { Messages } from '@salesforce/core';
import { isValue } from '../../mapping/matchKey.js';
import { shortId } from '../../model/ids.js';
import { hasRecord, RowState, SKIPPED, stateOf, UNLINKED } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import { recordIdsOf } from '../current/eachRecord.js';
import { mainPass } from './pass.js';
import type { RoundScope, RoundStage } from './roundStage.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'prepare');

/** A row that goes again, or in a second pass, leaves alone what later steps have since saved in its record. */
export async function keepingNewerValues({
  pass,
  org,
  slots,
  selection,
  outcomes,
  isFirst,
}: RoundScope): Promise<RoundStage | undefined> {
  const { rows, identity } = pass;
  const rivals = rows.laterSteps.filter(({ object, step, outcomes: { tally } }) => {
    return object.name === rows.object.name && !isDelete(step.operation) && tally.withRecord + tally.unknown > 0;
  });
  if (!identity || rivals.length === 0) return undefined;

  const idOfRow = pass.isLinking
    ? new Map(Array.from(selection.firstRows, (row) => [row, shortId(rows.outcomes.idOf(row))]))
    : await recordIdsOf(rows, isFirst, org);
  const wanted = new Set(idOfRow.values());
  const newer = new Map<string, { step: string; fields: Set<string> }>();
  // A later step's second pass follows this step's rows, and may fail. Two second passes run side by side.
  const lacksLinks = (outcome: number): boolean =>
    (outcome & UNLINKED) > 0 && (!pass.isLinking || stateOf(outcome) === RowState.failed);
  for (const later of rivals) {
    const { byRow } = later.outcomes;
    const { waiting } = mainPass(later);
    const ofUnknown = await recordIdsOf(later, (row) => stateOf(byRow[row]) === RowState.unknown, org);
    const idOf = (row: number): string =>
      hasRecord(byRow[row]) ? shortId(later.outcomes.idOf(row)) : (ofUnknown.get(row) ?? '');
    const note = (cells: string[], row: number): void => {
      const saved = newer.get(idOf(row)) ?? { step: later.step.name, fields: new Set() };
      for (const column of later.columns) {
        const value = column.valueOf(cells, row);
        if (value !== '' && !(isValue(value) && waiting.has(column) && lacksLinks(byRow[row])))
          saved.fields.add(column.field.name);
      }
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
