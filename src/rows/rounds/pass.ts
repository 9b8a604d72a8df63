import { isWritable } from '../../mapping/columns/matchColumn.js';
import { isDelete, type Operation } from '../../model/plan.js';
import { type Field, fieldNamed } from '../../salesforce/describe.js';
import type { Column, StepRows } from '../stepRows.js';

/** What a step sends: first its rows, and then, where lookups had to wait, an update that fills them in. */
export type Pass = {
  rows: StepRows;
  isLinking: boolean;
  operation: Operation;
  columns: Column[];
  identity?: Column;
  /** The columns by which the identity is found, for each field of `matchOn`. */
  match?: Column[][];
  /** Lookups that are left for the second pass: in every row, or only where a hierarchy is cut. */
  waiting: Map<Column, 'always' | 'ifCut'>;
};

/** The lookup can be left empty at first and set by an update. */
export const canWait = ({ field, isMatchedOn }: Column): boolean => field.nillable && field.updateable && !isMatchedOn;

/** A lookup to rows of the same step that may be left for the second pass. */
export const isSelfLink = (rows: StepRows, column: Column): boolean =>
  canWait(column) && column.parents.some((parent) => parent.rows === rows);

const isSent = ({ field, isMatchedOn }: Column, operation: Operation): boolean =>
  !isMatchedOn || (!isDelete(operation) && isWritable(field, operation));

export const mainPass = (rows: StepRows): Pass => ({
  rows,
  isLinking: false,
  operation: rows.step.operation,
  columns: rows.columns.filter((column) => isSent(column, rows.step.operation)),
  identity: rows.identity,
  match: rows.match,
  waiting: new Map(
    rows.columns
      .filter((column) => column.isDeferred || isSelfLink(rows, column))
      .map((column) => [column, column.isDeferred ? 'always' : 'ifCut']),
  ),
});

export function linkingPass(rows: StepRows): Pass {
  const field = fieldNamed(rows.object, 'Id') as Field;
  const identity: Column = {
    field,
    column: 'Id',
    read: () => '',
    valueOf: (_, row) => rows.outcomes.idOf(row),
    parents: [],
  };
  const late = [...mainPass(rows).waiting.keys()].map((column) => column.field.name);
  const columns = rows.columns.filter((column) => late.includes(column.field.name));
  return { rows, isLinking: true, operation: 'update', columns: [identity, ...columns], identity, waiting: new Map() };
}
