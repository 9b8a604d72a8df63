// A delete clears the lookups to its record, so a later step reads an empty old value where there was a target. Only the
// org still knows which, and an undelete puts it back into a lookup that is empty at that moment.
import { CLEAR } from '../mapping/columns/binding.js';
import { mayBeSaved } from '../model/outcome.js';
import type { RecordHistory, RunHistory } from '../run/history/runHistory.js';
import type { Field, OrgSchema } from '../salesforce/describe.js';
import { wasSent } from '../store/oldValueFile.js';
import type { RunStore } from '../store/runStore.js';
import { goingWith } from './cascades.js';
import { onDeleteOf } from './readRecords.js';
import type { Change } from './recordStore.js';

/** The standard lookups that Salesforce promises to restore. */
const COMES_BACK = /^((Account|Case)\.ParentId|Contact\.ReportsToId|Asset\.Product2Id|Quote\.OpportunityId)$/;

/** Gives what marks the change of a field whose old value is empty, if the run's deletes may have emptied it. */
export async function markerOfClearedLookups(
  run: RunStore,
  { steps }: RunHistory,
  schema: OrgSchema,
): Promise<(record: RecordHistory, change: Change) => void> {
  const starts = new Map<string, number[]>();
  const lookups = steps
    .filter(({ identity }) => identity)
    .flatMap(({ object, columns }) => columns.map(({ field }): [string, Field] => [object.name, field]))
    .filter(([, field]) => field.referenceTo.length > 0);
  for (const { step, index, object, outcomes } of lookups.length > 0 ? steps : []) {
    if (step.operation !== 'delete' || !outcomes.byRow.some(mayBeSaved)) continue;
    const start =
      run.oldValues.find((kept) => kept.step === index)?.afterCommit ?? [...outcomes.commits().take(1)][0].seq;
    for (const target of await goingWith(schema, [object.name])) {
      for (const [child, field] of lookups) {
        const name = `${child}.${field.name}`;
        if (field.referenceTo.includes(target.name) && onDeleteOf(target, child, field) === 'clear')
          starts.set(name, [...(starts.get(name) ?? []), start]);
      }
    }
  }

  return ({ id, object, mentions }, change) => {
    const name = starts.size > 0 && change.old === '' ? `${object.name}.${change.field}` : '';
    const deletes = starts.get(name);
    if (!deletes) return;
    const reads = mentions
      .flatMap(({ step, row }) => step.writes.readingsOf(row))
      .filter((read) => read.id === id && wasSent(read.cells[read.fields.indexOf(change.field)] ?? ''))
      .map(({ afterCommit }) => afterCommit);
    const [first, last] = [Math.min(...reads), Math.max(...reads)];
    // A target that the run gave it and then deleted would come back into it, whatever the run sent last.
    const hadOtherTarget = deletes.some((start) => start > first && start <= last);
    if (hadOtherTarget && change.sent === CLEAR) change.mayReturn = true;
    if (!deletes.some((start) => start <= first)) return;
    if (!hadOtherTarget) change.late = 'unlink';
    if (hadOtherTarget || !(change.field.endsWith('__c') || COMES_BACK.test(name))) change.isDoubted = true;
  };
}
