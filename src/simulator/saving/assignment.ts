import { isId } from '../data/ids.js';
import type { Table } from '../data/table.js';
import type { Org } from '../org.js';

export const isAssignmentRuleOf = ({ database }: Org, table: Table, id: string): boolean =>
  isId(id) && database.read(database.handleOf(id), 'SobjectType') === table.name;

/** The owner that the object's assignment rule gives, if it has one. Every rule gives the org's first queue. */
export function assigneeOf({ database }: Org, table: Table): number | undefined {
  const rules = database.table('AssignmentRule');
  const hasRule = rules.matching(rules.field('SobjectType')!, table.name).length > 0;
  return hasRule ? database.table('Group').handle(0) : undefined;
}
