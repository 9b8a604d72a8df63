import { countWhere } from '../model/counting.js';
import type { Operation } from '../model/plan.js';
import { likelyStorageMbOf, storageMbOf } from '../salesforce/storage.js';
import { type Estimate, estimateLoad, toSeconds } from './estimate.js';
import type { TimedBatch } from './forecast.js';
import { countUnmatched } from './lookups.js';
import type { Preview, StepPreview } from './preview.js';
import { type ShapingPreview, shapingPreviewOf } from './shapingPreview.js';

export type StepOutline = {
  name: string;
  object: string;
  operation: Operation;
  externalId?: string;
  file: string;
  rows: number;
  /** Rows that would fail before they are sent. */
  badRows: number;
  /** Rows that would be left out, by the filter or since earlier runs have inserted them. */
  skippedRows: number;
  /** The steps that it waits for. */
  after: string[];
  /** Lookups that a second pass fills in. */
  secondPass: string[];
  /** Of the Bulk API. */
  batches: number;
  /** Calls that save its rows by REST. */
  restCalls: number;
  seconds: number;
  shaping?: ShapingPreview;
};

/** `remaining` is null when the user may not read it. */
export type AllowanceUse = { name: 'batches' | 'apiCalls' | 'storageMb'; needed: number; remaining: number | null };

/** What a load is and what it takes, with the steps in load order. */
export type Outline = {
  org: { id: string; username: string };
  steps: StepOutline[];
  estimate: Estimate;
  allowances: AllowanceUse[];
};

/** A load that takes more of what is left leaves too little for the org's other work, or for a second try. */
export const SAFE_SHARE = 0.5;

/** Sending a batch and fetching its results; in Bulk 2.0 each batch is a job with three result files. */
const CALLS_FOR_A_BATCH = { bulk1: 2, bulk2: 7 };
const CALLS_FOR_A_JOB = 2;

/** `sureStorageMb` leaves out the objects whose size Salesforce does not state. */
export async function outlineOf(
  preview: Preview,
): Promise<{ outline: Outline; timeline: TimedBatch[]; sureStorageMb: number }> {
  const { estimate, timeline, polls, uses } = await estimateLoad(preview);
  const steps = preview.steps.map(({ rows }, place): StepOutline => ({
    name: rows.step.name,
    object: rows.object.name,
    operation: rows.step.operation,
    externalId: rows.step.externalId,
    file: rows.step.file,
    rows: rows.count,
    badRows: rows.outcomes.tally.failed,
    skippedRows: rows.outcomes.tally.skipped,
    after: rows.waitsFor.map(({ step }) => step.name),
    secondPass: rows.columns.filter(({ isDeferred }) => isDeferred).map(({ field }) => field.name),
    batches: uses[place].batches,
    restCalls: uses[place].calls,
    seconds: toSeconds(uses[place].ms),
  }));
  for (const [place, { rows }] of preview.steps.entries()) steps[place].shaping = await shapingPreviewOf(rows);

  const loadCalls = uses.reduce((sum, { batches, calls }, place) => {
    const forBatch = CALLS_FOR_A_BATCH[preview.steps[place].rows.step.api === 'bulk2' ? 'bulk2' : 'bulk1'];
    return sum + calls + (batches > 0 ? batches * forBatch + CALLS_FOR_A_JOB : 0);
  }, 0);
  const storage = await storageNeeded(preview);
  const needs = [
    ['batches', uses.reduce((sum, { batches }) => sum + batches, 0)],
    ['apiCalls', preview.spent.apiCalls + polls + loadCalls],
    ['storageMb', storage.likely],
  ] as const;
  const allowances = needs.map(([name, needed]) => ({
    name,
    needed,
    remaining: preview.allowances[name]?.remaining ?? null,
  }));
  const { orgId: id, username } = preview.org.client.session;
  return { outline: { org: { id, username }, steps, estimate, allowances }, timeline, sureStorageMb: storage.sure };
}

/** Telling all of an upsert's new rows from the others takes a query, which is made only when storage is tight. */
async function storageNeeded({ org, steps, allowances }: Preview): Promise<{ likely: number; sure: number }> {
  const saving = steps.filter(({ rows }) => rows.step.operation === 'insert' || rows.step.operation === 'upsert');
  const records = saving.map(mostNewRecords);
  const megabytes = (sizeOf: typeof storageMbOf): number =>
    records.reduce((sum, count, place) => sum + count * (sizeOf(saving[place].rows.object.name) ?? 0), 0);
  if (megabytes(likelyStorageMbOf) > (allowances.storageMb?.remaining ?? Infinity) * SAFE_SHARE) {
    for (const [place, step] of saving.entries())
      if (step.rows.identity) records[place] = await countUnmatched(step, org);
  }
  const [likely, sure] = [likelyStorageMbOf, storageMbOf].map((sizeOf) => Math.round(megabytes(sizeOf) * 10) / 10);
  return { likely, sure };
}

/** A row that locks a current parent has a record already. */
function mostNewRecords({ round }: StepPreview): number {
  const current = round.lockColumns.filter(({ isCurrent }) => isCurrent);
  return countWhere(round.work.rows, (row) => current.every(({ keys }) => keys[row] === 0));
}
