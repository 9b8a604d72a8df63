import { type Field, isPolymorphic } from '../../salesforce/describe.js';
import { hasUnsavedRows } from '../references/resolver.js';
import type { Column } from '../stepRows.js';
import type { Pass } from './pass.js';

/** One column of a batch. */
export type Slot = {
  field: Field;
  /** As the batch's header spells it. */
  name: string;
  /** Set when the org resolves the lookup itself, so that the value is not an Id. */
  byExternalId?: Column['lookup'];
  /** A lookup may have several, each naming the parent in another way. */
  columns: Column[];
};

/** `needsId` says for which lookups the parents must be known by Id. */
export const slotsOf = (pass: Pass, needsId: (field: Field) => boolean): Slot[] =>
  [...Map.groupBy(pass.columns, ({ field }) => field.name).values()].map((columns) => {
    const [{ field, lookup }] = columns;
    if (!lookup || columns.length > 1 || needsId(field) || !orgCanResolve(columns[0]))
      return { field, name: field.name, columns };
    const type = isPolymorphic(field) ? `${lookup.object.name}:` : '';
    return { field, name: `${type}${field.relationshipName}.${lookup.by.name}`, byExternalId: lookup, columns };
  });

/** A column of external Ids cannot clear its lookup, nor say that a parent is missing because its own row failed. */
const orgCanResolve = ({ lookup, field, clears, parents, isMatchedOn }: Column): boolean =>
  lookup?.by.externalId === true &&
  field.relationshipName !== null &&
  !clears &&
  !isMatchedOn &&
  !parents.some(({ rows }) => hasUnsavedRows(rows));
