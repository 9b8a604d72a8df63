import { statSync } from 'node:fs';
import { ResumableStop } from '../model/errors.js';
import { type Api, isDelete } from '../model/plan.js';
import type { StepRows } from '../rows/stepRows.js';
import type { Allowances } from '../salesforce/limits.js';
import { storageMbOf } from '../salesforce/storage.js';
import { BATCH_LIMITS } from '../transport/bulkApi.js';
import { fewestBatches } from './budget.js';
import { messages } from './messages.js';
import { unsentRows } from './rowsLeft.js';
import { onApi } from './sending/chooseApi.js';

/** Sending, polling and fetching results, and the calls of any run. */
const CALLS = { eachBatch: 3, eachRun: 10 };

/**
 * A lower bound. The row file holds more than is sent, so only half of its size is counted, and none where rows are left
 * out. Unchanged rows need no batch.
 */
function fewestFor(rows: StepRows, api: Api | undefined): number {
  if (rows.step.skipUnchanged) return 0;
  const lines = unsentRows(rows);
  const all = lines < rows.count ? 0 : statSync(rows.file.path).size / 2;
  return fewestBatches(onApi(rows.step, api), { lines, bytes: { all, batch: BATCH_LIMITS.bytes } });
}

/** A step that may yet leave out rows is let through. It stops if it reaches its limit. */
export function refuseTooFewBatches(steps: StepRows[]): void {
  for (const rows of steps) {
    const { name, api, maxBatches, skipUnchanged, repeats } = rows.step;
    if (maxBatches === undefined || skipUnchanged || repeats === 'skip') continue;
    const needed = fewestBatches(onApi(rows.step, api), { lines: unsentRows(rows), bytes: { all: 0, batch: 1 } });
    if (maxBatches < needed) throw messages.createError('error.maxBatchesTooLow', [name, needed, maxBatches]);
  }
}

/** Only what the load is sure to take. A delete makes room, and its children an unknown amount more. */
function leastStorageMb(steps: StepRows[]): number {
  if (steps.some(({ step }) => isDelete(step.operation))) return 0;
  return steps
    .filter(({ step }) => step.operation === 'insert')
    .reduce((sum, rows) => sum + unsentRows(rows) * (storageMbOf(rows.object.name) ?? 0), 0);
}

/** The first allowance that the whole load does not fit in, if any. `apis` are those by which the steps start. */
export function shortAllowance(
  steps: StepRows[],
  apis: Array<Api | undefined>,
  { batches, apiCalls, storageMb }: Allowances,
): Error | undefined {
  let [neededBatches, restCalls] = [0, 0];
  for (const [place, api] of apis.entries()) {
    if (api === 'rest') restCalls += fewestFor(steps[place], api);
    else neededBatches += fewestFor(steps[place], api);
  }
  const neededCalls = neededBatches * CALLS.eachBatch + restCalls;
  const needs = [
    { name: 'batches', needed: neededBatches, left: batches?.remaining },
    {
      name: 'apiCalls',
      needed: neededCalls > 0 ? neededCalls + CALLS.eachRun : 0,
      left: apiCalls?.remaining,
    },
    // The org reports whole megabytes.
    {
      name: 'storage',
      needed: Math.floor(leastStorageMb(steps)),
      left: storageMb && Math.max(storageMb.remaining, 0),
    },
  ];
  const short = needs.find(({ needed, left }) => needed > (left ?? Infinity));
  return (
    short &&
    new ResumableStop(
      messages.createError('error.allowanceTooSmall', [
        short.needed,
        messages.getMessage(`allowance.${short.name}`),
        short.left,
      ]),
    )
  );
}
