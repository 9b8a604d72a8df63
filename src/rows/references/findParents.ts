import { isValue } from '../../mapping/matchKey.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import type { ObjectDescribe } from '../../salesforce/describe.js';
import type { RoundScope } from '../rounds/roundStage.js';
import type { Column } from '../stepRows.js';
import { findsRecords, savedAmong, findExistingParents } from './existingParents.js';
import { keptParents } from './keptParents.js';
import { findInOrg, type Matches } from './orgLookup.js';
import { type Resolver, resolverFor, type StandIn } from './resolver.js';
import { justSavedParents } from './savedParents.js';

/** Looks up the parents that a round's rows name, and that the org cannot resolve itself. */
export async function findParents(
  { pass, org, slots, isDue }: Pick<RoundScope, 'pass' | 'org' | 'slots' | 'isDue'>,
  standIn?: StandIn,
): Promise<Map<Column, Resolver>> {
  const { object, file } = pass.rows;
  const named = slots.flatMap((slot) => (slot.byExternalId ? [] : slot.columns));
  const columns = [...new Set([...named, ...(pass.match?.flat() ?? [])])].filter(
    (column) => pass.waiting.get(column) !== 'always' && (column.lookup || column.parents.length > 0),
  );
  const asking: Array<{ column: Column; values: Set<string>; isSaved?: (value: string) => boolean }> = [];
  for (const column of columns) {
    if (column.lookup) asking.push({ column, values: new Set() });
    else if (column.parents.some(findsRecords))
      asking.push({ column, values: new Set(), isSaved: await savedAmong(column) });
  }
  const collect = (cells: string[], row: number): void => {
    for (const { column, values, isSaved } of asking) {
      const value = column.valueOf(cells, row);
      if (isValue(value) && !values.has(value) && !isSaved?.(value)) values.add(value);
    }
  };
  if (asking.length > 0) await file.scan(collect, isDue);

  const resolvers = new Map<Column, Resolver>();
  for (const column of columns) {
    const { lookup } = column;
    const values = asking.find((each) => each.column === column)?.values;
    const inOrg = lookup && values && (await findByField(org, object, column, values));
    const existing = !lookup && values ? await findExistingParents(org, column, values) : undefined;
    const resolve = await resolverFor(column, { inOrg, existing, standIn });
    const kept = inOrg && (await keptParents(org, pass.rows, column, inOrg, isDue));
    resolvers.set(
      column,
      kept ? (value, cells, row) => kept(value, cells, row) ?? resolve(value, cells, row) : resolve,
    );
  }
  return resolvers;
}

async function findByField(
  org: ConnectedOrg,
  child: ObjectDescribe,
  column: Column,
  values: Set<string>,
): Promise<Matches> {
  const saved = await justSavedParents(column, values);
  for (const value of saved.keys()) values.delete(value);
  const lookup = column.lookup as NonNullable<Column['lookup']>;
  const inOrg = await findInOrg(org, child, column.field, lookup, values);
  const matches: Matches = (value) => (saved.has(value) ? [saved.get(value) as string] : inOrg(value));
  return column.amendMatches?.(lookup, matches) ?? matches;
}
