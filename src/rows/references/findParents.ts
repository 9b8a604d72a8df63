import { isValue } from '../../mapping/matchKey.js';
import type { RoundScope } from '../rounds/roundStage.js';
import type { Column } from '../stepRows.js';
import { findInOrg } from './orgLookup.js';
import { type Resolver, resolverFor, type StandIn } from './resolver.js';

/** Looks up the parents that a round's rows name, and that the org cannot resolve itself. */
export async function findParents(
  { pass, org, slots, isDue }: RoundScope,
  standIn?: StandIn,
): Promise<Map<Column, Resolver>> {
  const { object, file } = pass.rows;
  const columns = slots
    .flatMap((slot) => (slot.byExternalId ? [] : slot.columns))
    .filter((column) => pass.waiting.get(column) !== 'always' && (column.lookup || column.parents.length > 0));
  const lookups = columns.filter(({ lookup }) => lookup).map((column) => ({ column, values: new Set<string>() }));
  const collect = (cells: string[], row: number): void => {
    for (const { column, values } of lookups) {
      const value = column.valueOf(cells, row);
      if (isValue(value)) values.add(value);
    }
  };
  if (lookups.length > 0) await file.scan(collect, isDue);

  const resolvers = new Map<Column, Resolver>();
  for (const column of columns) {
    const values = lookups.find((each) => each.column === column)?.values;
    const inOrg = column.lookup && values && (await findInOrg(org, object, column.field, column.lookup, values));
    resolvers.set(column, await resolverFor(column, inOrg, standIn));
  }
  return resolvers;
}
