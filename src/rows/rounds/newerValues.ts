import { Messages } from '@salesforce/core';
import { isValue, matchKeyFor } from '../../mapping/matchKey.js';
import { shortId } from '../../model/ids.js';
import { hasRecord, RowState, SKIPPED, stateOf } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { fetchRecords } from '../../salesforce/query/fetchRecords.js';
import type { StepRows } from '../stepRows.js';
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

/** Steps may name one record in different ways, so keys are turned into Ids of 15 characters. */
async function recordIdsOf(
  { identity, file, object }: StepRows,
  isWanted: (row: number) => boolean,
  org: ConnectedOrg,
): Promise<Map<number, string>> {
  if (!identity) return new Map();
  const { field } = identity;
  const keyOf = matchKeyFor(field);
  const keys = new Map<number, string>();
  await file.scan((cells, row) => {
    const value = identity.valueOf(cells, row);
    if (isValue(value)) keys.set(row, keyOf(value));
  }, isWanted);
  if (field.type === 'id' || keys.size === 0) return keys;

  const ids = new Map<string, string>();
  const request = { object: object.name, by: field, fields: [field.name, 'Id'], count: keys.size };
  await fetchRecords(org, { ...request, values: () => keys.values() }, ([key, id]) => ids.set(keyOf(key), shortId(id)));
  return new Map([...keys].flatMap(([row, key]) => (ids.has(key) ? [[row, ids.get(key) as string]] : [])));
}
