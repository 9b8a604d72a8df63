import { ColumnFault } from '../mapping/columns/columnFaults.js';
import { personFlagPlace } from '../mapping/columns/conditionalColumns.js';
import { isWritable } from '../mapping/columns/matchColumn.js';
import { resolveTarget } from '../mapping/columns/resolveTarget.js';
import { type OrgSchema, sameName } from '../salesforce/describe.js';
import { RESULT_ID } from '../source/csvFile.js';
import { quoted } from '../model/quoted.js';
import { isDelete } from '../model/plan.js';
import type { DraftStep } from './draftStep.js';

/** Finds each column's field as a run would. */
export async function matchColumns({ columns, object }: DraftStep, schema: OrgSchema): Promise<void> {
  for (const column of columns) {
    const match = await resolveTarget(column.name, object, schema);
    if (match instanceof ColumnFault) {
      column.fault = match.reason;
      continue;
    }
    const { field, lookup } = match;
    const type = lookup && field.referenceTo.length > 1 ? `${lookup.object.name}:` : '';
    column.field = field;
    column.target = lookup ? `${type}${field.relationshipName}.${lookup.by.name}` : field.name;
  }
}

/** Writes down the columns that match only by label, and skips those that would stop a run. */
export function inferColumns(draft: DraftStep): void {
  const { step, columns, object, file } = draft;
  const operation = step.operation ?? (step.externalId ? 'upsert' : 'insert');
  if (isDelete(operation) || step.mapping) return;
  const personFlag = personFlagPlace(file.header, object);
  const otherUses = [step.key, step.idColumn, RESULT_ID, ...(step.lockOn ?? [])];
  const readOnly: string[] = [];

  for (const { name, place, field, target = '', fault = '' } of columns) {
    if (place === personFlag || field?.type === 'id' || Object.hasOwn(step.columns ?? {}, name)) continue;
    if (!field) {
      if (!otherUses.some((use) => sameName(use ?? '', name)))
        draft.infer({ columns: { [name]: null } }, 'look.skipped', quoted(name), fault);
    } else if (!isWritable(field, operation) && !sameName(field.name, step.externalId ?? '')) {
      readOnly.push(name);
    } else if (!sameName(name.replace(/^\w+:(?=\w+\.)/, ''), target.replace(/^\w+:/, ''))) {
      draft.infer({ columns: { [name]: target } }, 'column.mapped', quoted(name), target);
    }
  }
  if (readOnly.length === 0) return;
  const skipped = Object.fromEntries(readOnly.map((name) => [name, null]));
  draft.infer({ columns: skipped }, 'column.readOnly', readOnly.map(quoted).join(', '));
}
