import { isPolymorphic, type ObjectDescribe, sameName } from '../../salesforce/describe.js';
import type { RowSource } from '../../source/rowSource.js';
import { ColumnFault } from './columnFaults.js';
import { isWritable, lookupNamed } from './matchColumn.js';
import type { Target } from './resolveTarget.js';

/** An org wrote this header: it has the Id, and only API names, each in quotes. Nobody types one so. */
export const isExport = ({ header, isQuoted }: RowSource): boolean =>
  isQuoted === true && header.some((name) => sameName(name, 'Id')) && header.every((name) => /^[\w.]+$/.test(name));

type Resolved = { column: string; target: Target | ColumnFault };

/** How surely a column names one parent: 0 where it only describes it, as Account.Industry does. */
function strength({ lookup }: Target): number {
  if (!lookup) return 4;
  const { by } = lookup;
  if (by.externalId || by.unique) return 3;
  return by.idLookup ? 2 : Number(by.nameField || ['Name', 'DeveloperName', 'Email'].includes(by.name));
}

/** The columns that a query can give and an update cannot write. Unknown names are not among them. */
export function readOnlyColumns<T extends Resolved>(columns: T[], object: ObjectDescribe, fromExport: boolean): T[] {
  // Paths go last, so that AccountId is taken before Account.Id.
  const targets = columns
    .toSorted((one, other) => Number(one.column.includes('.')) - Number(other.column.includes('.')))
    .flatMap(({ target }) => (target instanceof ColumnFault ? [] : target));
  return columns.filter(({ column, target }) => {
    if (!(target instanceof ColumnFault)) {
      if (!isWritable(target.field, 'update')) return true;
      if (!fromExport || !column.includes('.')) return false;
      // An export's columns for one lookup all tell of the same parent, so the surest is enough.
      const rivals = targets.filter(({ field }) => field === target.field);
      const [best] = rivals.sort((one, other) => strength(other) - strength(one));
      return target !== best || strength(target) === 0;
    }
    const [first, ...rest] = column.split('.');
    const field = lookupNamed(object, first);
    if (!field || rest.length === 0) return false;
    if (rest.length > 1 || !field.updateable || target.isUnsearchable) return true;
    return isPolymorphic(field) && (fromExport || targets.some((each) => each.field === field && !each.lookup));
  });
}
