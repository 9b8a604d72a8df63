import type { Step } from '../model/plan.js';
import type { StepRows } from '../rows/stepRows.js';
import { junctionLimitsOf } from '../run/history/limits.js';
import { RunHistory } from '../run/history/runHistory.js';
import type { PlanProvider } from '../run/planProvider.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { sameName } from '../salesforce/describe.js';
import type { RunStore } from '../store/runStore.js';
import { enterRun } from './enterRun.js';
import { messages } from './messages.js';
import type { RecordStore } from './recordStore.js';
import { obstaclesIn } from './summary.js';

/** What an undo needs of its run beside the records. It refers to no row, so that the run's memory is free again. */
export type RunTraits = {
  /** Whose stamps may be the run's own. Nobody's can be told, if it set them. */
  usernames: string[];
  lostFields: string[];
  notes: string[];
  /** By object. */
  tuning: Map<string, Partial<Step>>;
};

/** Fills the record store from `run`. Throws if there is nothing to undo. */
export async function readRun(
  records: RecordStore,
  run: RunStore,
  org: ConnectedOrg,
  provider: PlanProvider,
): Promise<RunTraits> {
  const history = await RunHistory.of(run, org, provider);
  const lostFields = await enterRun(records, run, history, org);
  run.unloadOutcomes();
  if (records.count('record') === 0) throw messages.createError('error.nothingSaved', [run.id]);
  if (records.count('record WHERE obstacle IS NULL') === 0)
    throw messages.createError('error.nothingKnown', [run.id, obstaclesIn(records).join(' ')]);

  const { steps } = history;
  const setsAuthor = steps.some(({ columns }) => columns.some(({ field }) => field.name === 'LastModifiedById'));
  return {
    usernames: setsAuthor ? [] : [run.record.org.username],
    lostFields,
    notes: steps.flatMap(junctionLimitsOf),
    tuning: new Map(steps.map((rows) => [rows.object.name, tuningOf(rows)])),
  };
}

/** What the run had to do to keep clear of locks and limits, its undo has to do too. */
function tuningOf({ step, columns }: StepRows): Partial<Step> {
  const { api, serial, batchSize, maxParallel, allowDuplicates } = step;
  // The columns of the file are gone, and only lookups can be read from the org.
  const lockOn = step.lockOn?.flatMap((name) => {
    const field = columns.find(({ column, field }) => sameName(column, name) || sameName(field.name, name))?.field;
    return field ? (field.type === 'reference' ? field.name : []) : name.includes('.') ? name : [];
  });
  return { api, serial, batchSize, maxParallel, lockOn, allowDuplicates };
}
