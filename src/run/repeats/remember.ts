import { SfError } from '@salesforce/core';
import { OrgOutage } from '../../model/errors.js';
import type { Step } from '../../model/plan.js';
import type { OrgSchema } from '../../salesforce/describe.js';
import { InsertedRows } from '../../store/insertedRows.js';
import type { RunStore } from '../../store/runStore.js';
import { openSteps } from '../openSteps.js';
import { insertedIds } from './earlierStep.js';
import { HashIndex } from './hashIndex.js';
import { hashRows } from './rowHashes.js';

/** An upsert on Id inserts the rows that have none. Any other key finds its record again. */
export const mayRepeat = ({ operation, externalId }: Step): boolean =>
  operation === 'insert' || externalId?.toLowerCase() === 'id';

type GuardedStep = { runId: string; step: number; inserted: InsertedRows };

const guardedSteps = ({ state, record, loads }: RunStore): GuardedStep[] =>
  loads
    .filter(({ step }) => !record.isIdempotent && mayRepeat(record.plan.steps[step]))
    .map(({ runId, step, orgId, object }) => ({ runId, step, inserted: new InsertedRows(state, orgId, object) }));

/** A run of format 1 has no hashes. Making them needs the org's fields, so it waits until they are wanted. */
export async function hashOlderRun(store: RunStore, schemaOf: () => Promise<OrgSchema>): Promise<void> {
  const lacking = guardedSteps(store).filter((step) => !step.inserted.has(step));
  if (lacking.length === 0 || !store.wasAdmitted) return;
  try {
    const steps = await openSteps(store, await schemaOf());
    const wanted = lacking.flatMap(({ step }) => steps.filter(({ index }) => index === step));
    for (const [place, hashes] of (await hashRows(wanted)).entries())
      if (wanted[place].columns.length > 0)
        lacking[place].inserted.saveHashes(lacking[place], new HashIndex(hashes).entries);
  } catch (error) {
    // With an object or field gone, only the fingerprint of the whole file is left to go by.
    if (error instanceof OrgOutage || !(error instanceof SfError)) throw error;
  }
}

/** Before a run's folder goes. */
export function keepInsertedIds(store: RunStore): void {
  for (const step of guardedSteps(store))
    if (step.inserted.has(step)) step.inserted.saveIds(step, insertedIds(store, step.step));
}

/** For a run that has sent nothing. */
export function forgetInsertedRows(store: RunStore): void {
  for (const step of guardedSteps(store)) step.inserted.forget(step);
}
