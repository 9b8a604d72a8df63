import { mayMindCase } from '../../mapping/matchKey.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { findParents } from '../references/findParents.js';
import type { Resolver } from '../references/resolver.js';
import { mainPass } from '../rounds/pass.js';
import type { Column, StepRows } from '../stepRows.js';

/** A parent has one value in a field, so its rows spell it alike. That spares a query. */
const cellsTell = ([{ lookup }, ...others]: Column[]): boolean =>
  others.length === 0 && lookup !== undefined && !mayMindCase(lookup.by);

/** Finds the parents in a step's `matchOn`, where the cells alone do not tell whether two rows name the same. */
export async function findKeyParents(rows: StepRows, org: ConnectedOrg): Promise<Map<Column, Resolver>> {
  const match = rows.match?.filter((columns) => !cellsTell(columns));
  return findParents({ pass: { ...mainPass(rows), match }, org, slots: [], isDue: rows.isKept });
}
