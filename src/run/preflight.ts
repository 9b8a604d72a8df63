import { statSync } from 'node:fs';
import type { StepRows } from '../rows/stepRows.js';
import { BATCH_LIMITS } from '../transport/bulkApi.js';
import { type Allowances, RECORD_STORAGE_MB } from '../salesforce/limits.js';
import { fewestBatches } from './budget.js';
import { messages } from './messages.js';

/** Sending, polling and fetching results, and the calls of any run. */
const CALLS = { eachBatch: 3, eachRun: 10 };

/** A lower bound: the row file holds more than is sent, so only half of its size is counted. */
const fewestFor = ({ step, count, file }: StepRows): number =>
  fewestBatches(step, { lines: count, bytes: { all: statSync(file.path).size / 2, batch: BATCH_LIMITS.bytes } });

export function refuseTooFewBatches(steps: StepRows[]): void {
  for (const rows of steps) {
    const { maxBatches, name } = rows.step;
    const needed = fewestBatches(rows.step, { lines: rows.count, bytes: { all: 0, batch: 1 } });
    if (maxBatches !== undefined && maxBatches < needed)
      throw messages.createError('error.maxBatchesTooLow', [name, needed, maxBatches]);
  }
}

/** The first allowance that the whole load does not fit in, if any. */
export function shortAllowance(steps: StepRows[], { batches, apiCalls, storageMb }: Allowances): Error | undefined {
  const neededBatches = steps.reduce((sum, rows) => sum + fewestFor(rows), 0);
  const newRecords = steps.reduce((sum, { step, count }) => sum + (step.operation === 'insert' ? count : 0), 0);
  const needs = [
    { name: 'batches', needed: neededBatches, left: batches?.remaining },
    {
      name: 'apiCalls',
      needed: neededBatches > 0 ? neededBatches * CALLS.eachBatch + CALLS.eachRun : 0,
      left: apiCalls?.remaining,
    },
    // The org reports whole megabytes.
    {
      name: 'storage',
      needed: Math.floor(newRecords * RECORD_STORAGE_MB),
      left: storageMb && Math.max(storageMb.remaining, 0),
    },
  ];
  const short = needs.find(({ needed, left }) => needed > (left ?? Infinity));
  return (
    short &&
    messages.createError('error.allowanceTooSmall', [
      short.needed,
      messages.getMessage(`allowance.${short.name}`),
      short.left,
    ])
  );
}
