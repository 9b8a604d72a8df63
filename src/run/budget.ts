import type { Step } from '../model/plan.js';
import type { Allowances } from '../salesforce/limits.js';
import type { BatchLimits } from '../schedule/work.js';
import { BATCH_LIMITS } from '../transport/bulkApi.js';

/** Assumed when the user may not read the org's limits. */
const DAILY_BATCHES = 15_000;
/** Of what is left today, so that the org's other work can go on. */
const POLITE_SHARE = 0.1;
/** Batches beyond the fewest possible that keep every worker busy to the end. */
const SPARE_BATCHES = 32;

/** `share` is the part of the whole run's rows. */
export type WorkSize = { lines: number; bytes: { all: number; batch: number }; share: number };

export const fewestBatches = (step: Step, { lines, bytes }: Omit<WorkSize, 'share'>): number =>
  Math.ceil(Math.max(lines / (step.batchSize ?? BATCH_LIMITS.rows), bytes.all / bytes.batch));

/** The batches that a whole run should stay within. Each takes some API calls, so those count too. */
export const politeBatches = ({ batches, apiCalls }: Allowances): number =>
  Math.min(batches?.remaining ?? DAILY_BATCHES, apiCalls?.remaining ?? Infinity) * POLITE_SHARE;

/** The scheduler's limits for some of a step's rows, when the step has sent `used` batches. */
export function batchLimits(step: Step, size: WorkSize, allowances: Allowances, used = 0): BatchLimits {
  const needed = Math.ceil(fewestBatches(step, size) * 1.1) + SPARE_BATCHES;
  const wanted = Math.max(Math.floor(politeBatches(allowances) * size.share), needed);
  const allowed = Math.max(Math.min(step.maxBatches ?? Infinity, allowances.batches?.remaining ?? Infinity) - used, 1);
  return {
    rows: step.batchSize ?? BATCH_LIMITS.rows,
    bytes: size.bytes.batch,
    parallel: step.maxParallel ?? Infinity,
    budget: step.maxBatches ? allowed : Math.min(wanted, allowed),
    budgetIsFirm: step.maxBatches !== undefined || allowed <= wanted,
    serial: step.serial === true,
  };
}
