import { isValue } from '../../mapping/matchKey.js';
import { isText } from '../../mapping/values/suspects.js';
import { unlessRefused } from '../../model/errors.js';
import { hasRecord } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { sameName } from '../../salesforce/describe.js';
import { readKeys, type RecordKeys, recordKeysOf } from '../current/recordKeys.js';
import { mainPass } from '../rounds/pass.js';
import type { Column, StepRows } from '../stepRows.js';
import type { Matches } from './orgLookup.js';

/** Its rows name records that may be in the org whatever becomes of the rows. A key with a lookup in it would need one more. */
export const findsRecords = ({ rows }: Column['parents'][0]): boolean =>
  rows.identity !== undefined &&
  !isDelete(rows.step.operation) &&
  !rows.match?.flat().some(({ lookup, parents }) => lookup ?? parents.length > 0);

/**
 * Finds the parents that `values` name by a step's key and that the step has not saved: because their rows failed, or
 * because today's file lacks them.
 */
export async function findExistingParents(org: ConnectedOrg, column: Column, values: Set<string>): Promise<Matches> {
  const found = new Map<string, string[]>();
  const indexes = await Promise.all(column.parents.map(async ({ rows, key }) => rows.indexBy(key)));
  const rowsNamed = (value: string, place: number): number[] =>
    indexes[place].all(column.parents[place].key.match(value));
  const isPlanned = (value: string): boolean => indexes.some((_, place) => rowsNamed(value, place).length > 0);

  for (const [place, { rows }] of column.parents.entries()) {
    if (!findsRecords(column.parents[place])) continue;
    const recordKeys = recordKeysOf(mainPass(rows), new Map());
    const keyOf = keyOfAbsentRow(rows, recordKeys);
    const keys = new Map<string, string[]>();
    for (const value of values) {
      const [row] = rowsNamed(value, place);
      const key = row === undefined ? !isPlanned(value) && keyOf?.(value) : recordKeys.of(rows.file.at(row).cells, row);
      if (Array.isArray(key)) keys.set(value, key);
    }
    if (keys.size === 0) continue;
    const current = await unlessRefused(
      readKeys(org, recordKeys, { fields: [], count: keys.size, keys: () => keys.values() }),
    );
    if (!current) continue;
    const idsOf = (key: string[]): string[] =>
      recordKeys.meant(key, current.find(key), current.columns).map(([id]) => id);
    const amended =
      keyOf && (await column.amendMatches?.({ object: rows.object, by: recordKeys.by[0] }, (key) => idsOf([key])));
    for (const [value, key] of keys) {
      const ids = amended?.(key[0]) ?? idsOf(key);
      found.set(value, [...new Set([...(found.get(value) ?? []), ...ids])]);
    }
    current.dispose();
  }
  return (value) => found.get(value) ?? [];
}

/** Tells whether a value names a row of the plan that has its record. */
export async function savedAmong({ parents }: Column): Promise<(value: string) => boolean> {
  const indexes = await Promise.all(parents.map(async ({ rows, key }) => rows.indexBy(key)));
  let last = '';
  const isSaved = (value: string): boolean =>
    parents.some(({ rows, key }, place) =>
      indexes[place].all(key.match(value)).some((row) => hasRecord(rows.outcomes.byRow[row])),
    );
  return (value) => value === last || (isSaved(value) && (last = value) !== '');
}

/** Makes up a row that has nothing but a key, if the step's `key` is the one column by which it finds its records. */
function keyOfAbsentRow(
  { step, header, match, identity }: StepRows,
  recordKeys: RecordKeys,
): ((value: string) => ReturnType<RecordKeys['of']>) | undefined {
  const [column, ...others] = match?.flat() ?? [identity as Column];
  const place = header.findIndex((name) => sameName(name, step.key ?? ''));
  const cellsWith = (value: string): string[] => header.map((_, each) => (each === place ? value : ''));
  if (others.length > 0 || isValue(column.read(cellsWith('')))) return undefined;
  return (value) => {
    if (isText(column.field) || !column.convert) return recordKeys.of(cellsWith(value), -1);
    // The step passes on unchecked a column whose own cells need no converting, and one bad value fails a whole query.
    const cell = column.convert(column.read(cellsWith(value)));
    return isValue(cell) ? [cell] : undefined;
  };
}
