import { isValue } from '../../mapping/matchKey.js';
import { unlessRefused } from '../../model/errors.js';
import { shortId } from '../../model/ids.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { fetchRecords } from '../../salesforce/query/fetchRecords.js';
import type { Column, StepRows } from '../stepRows.js';
import type { Matches } from './orgLookup.js';

/** Gives the parent that a row's record has now, if that is one of several which `value` names. */
export type KeptParent = (value: string, cells: string[], row: number) => string | undefined;

/** An export's Account.Name was read from the record's own parent, so it means that one of its namesakes. */
export async function keptParents(
  org: ConnectedOrg,
  { object, identity, file, step }: StepRows,
  column: Column,
  matches: Matches,
  isWanted: (row: number) => boolean,
): Promise<KeptParent | undefined> {
  if (!column.layout?.isExport || step.operation !== 'update' || !identity) return undefined;
  const ids = new Set<string>();
  await file.scan((cells, row) => {
    const [id, value] = [identity.valueOf(cells, row), column.valueOf(cells, row)];
    if (isValue(id) && isValue(value) && matches(value).length > 1) ids.add(id);
  }, isWanted);
  if (ids.size === 0) return undefined;

  const parents = new Map<string, string>();
  const fields = ['Id', column.field.name];
  const request = { object: object.name, by: identity.field, fields, count: ids.size, values: () => ids.values() };
  await unlessRefused(fetchRecords(org, request, ([id, parent]) => void parents.set(shortId(id), parent)));
  return (value, cells, row) => {
    const id = identity.valueOf(cells, row);
    const parent = isValue(id) ? parents.get(shortId(id)) : undefined;
    return parent && matches(value).includes(parent) ? parent : undefined;
  };
}
