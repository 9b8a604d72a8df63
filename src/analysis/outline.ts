import { isDelete, type Operation } from '../plan/schema.js';
import { RECORD_STORAGE_MB } from '../salesforce/limits.js';
import { type Estimate, estimateLoad, toSeconds } from './estimate.js';
import type { TimedBatch } from './forecast.js';
import type { Preview, StepPreview } from './preview.js';

export type StepOutline = {
  name: string;
  object: string;
  operation: Operation;
  externalId?: string;
  file: string;
  rows: number;
  /** Rows that would fail before they are sent. */
  badRows: number;
  /** The steps that it waits for. */
  after: string[];
  /** Lookups that a second pass fills in. */
  secondPass: string[];
  batches: number;
  seconds: number;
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

/** Sending a batch and fetching its results; in Bulk 2.0 each batch is a job with three result files. */
const CALLS_FOR_A_BATCH = { bulk1: 2, bulk2: 7 };
const CALLS_FOR_A_JOB = 2;

export async function outlineOf(preview: Preview): Promise<{ outline: Outline; timeline: TimedBatch[] }> {
  const { estimate, timeline, polls, stepMs } = await estimateLoad(preview);
  const steps = preview.steps.map(({ rows }, place): StepOutline => ({
    name: rows.step.name,
    object: rows.object.name,
    operation: rows.step.operation,
    externalId: rows.step.externalId,
    file: rows.step.file,
    rows: rows.count,
    badRows: rows.ledger.tally.failed,
    after: rows.waitsFor.map(({ step }) => step.name),
    secondPass: rows.columns.filter(({ isDeferred }) => isDeferred).map(({ field }) => field.name),
    batches: timeline.filter(({ step }) => step === place).length,
    seconds: toSeconds(stepMs[place]),
  }));

  const sum = (figure: (step: StepPreview, place: number) => number): number =>
    preview.steps.reduce((total, step, place) => total + figure(step, place), 0);
  const loadCalls = sum(
    ({ rows }, place) => steps[place].batches * CALLS_FOR_A_BATCH[rows.step.api ?? 'bulk1'] + CALLS_FOR_A_JOB,
  );
  const needs = [
    ['batches', timeline.length],
    ['apiCalls', preview.spent.apiCalls + polls + loadCalls],
    ['storageMb', Math.round(sum(mostNewRecords) * RECORD_STORAGE_MB * 10) / 10],
  ] as const;
  const allowances = needs.map(([name, needed]) => ({
    name,
    needed,
    remaining: preview.allowances[name]?.remaining ?? null,
  }));
  const { orgId: id, username } = preview.org.client.session;
  return { outline: { org: { id, username }, steps, estimate, allowances }, timeline };
}

/** An upsert's row is known to have a record only where that record has a parent which it locks. */
function mostNewRecords({ rows, round }: StepPreview): number {
  if (rows.step.operation === 'update' || isDelete(rows.step.operation)) return 0;
  const current = round.lockColumns.filter(({ isCurrent }) => isCurrent);
  return round.work.rows.reduce((sum, row) => sum + Number(current.every(({ keys }) => keys[row] === 0)), 0);
}
