import { isReadable } from '../../mapping/comparing/sameValue.js';
import { isValue } from '../../mapping/matchKey.js';
import { shortId } from '../../model/ids.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { StoredRow } from '../../store/rowFile.js';
import { findParents } from '../references/findParents.js';
import { mainPass } from '../rounds/pass.js';
import type { Column, StepRows } from '../stepRows.js';
import { readRecords, recordKeysOf } from './recordKeys.js';

export const readableFields = (columns: Column[]): string[] => [
  ...new Set(columns.filter(({ field }) => isReadable(field)).map(({ field }) => field.name)),
];

/** Outside a round: visits the wanted rows that name one live record, each with that record's Id and then its `fields`. */
export async function eachRecord(
  rows: StepRows,
  org: ConnectedOrg,
  { fields, isWanted }: { fields: string[]; isWanted: (row: number) => boolean },
  visit: (row: StoredRow, record: string[]) => void,
): Promise<void> {
  if (!rows.identity) return;
  const pass = mainPass(rows);
  const keys = recordKeysOf(pass, await findParents({ pass, org, slots: [], isDue: isWanted }));
  const current = await readRecords(org, keys, fields, isWanted);
  try {
    await rows.file.scan((cells, row, line) => {
      const key = keys.of(cells, row);
      const records = Array.isArray(key) ? keys.meant(key, current.find(key), current.columns) : [];
      if (records.length === 1) visit({ cells, row, line }, records[0]);
    }, isWanted);
  } finally {
    current.dispose();
  }
}

/** Steps may name one record in different ways, so keys are turned into Ids of 15 characters. */
export async function recordIdsOf(
  rows: StepRows,
  isWanted: (row: number) => boolean,
  org: ConnectedOrg,
): Promise<Map<number, string>> {
  const { identity, file, match } = rows;
  const ids = new Map<number, string>();
  if (identity?.field.type !== 'id' || match)
    await eachRecord(rows, org, { fields: [], isWanted }, ({ row }, [id]) => ids.set(row, shortId(id)));
  else
    await file.scan((cells, row) => {
      const value = identity.valueOf(cells, row);
      if (isValue(value)) ids.set(row, shortId(value));
    }, isWanted);
  return ids;
}
