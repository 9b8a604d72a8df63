import { statSync } from 'node:fs';
import { countWhere } from '../model/counting.js';
import { ResumableStop } from '../model/errors.js';
import { RowState } from '../model/outcome.js';
import { isDelete, type Step } from '../model/plan.js';
import { mainPass } from '../rows/rounds/pass.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Allowances } from '../salesforce/limits.js';
import { storageMbOf } from '../salesforce/storage.js';
import { BATCH_LIMITS } from '../transport/bulkApi.js';
import { fewestBatches } from './budget.js';
import { messages } from './messages.js';
import { chooseApi, onApi } from './sending/chooseApi.js';

/** Sending, polling and fetching results, and the calls of any run. */
const CALLS = { eachBatch: 3, eachRun: 10 };

/** A lower bound: the row file holds more than is sent, so only half of its size is counted. Unchanged rows need none. */
const fewestFor = ({ count, file }: StepRows, step: Step): number =>
  step.skipUnchanged
    ? 0
    : fewestBatches(step, { lines: count, bytes: { all: statSync(file.path).size / 2, batch: BATCH_LIMITS.bytes } });

export function refuseTooFewBatches(steps: StepRows[]): void {
  for (const rows of steps.filter(({ step }) => !step.skipUnchanged)) {
    const { maxBatches, name } = rows.step;
    const needed = fewestBatches(onApi(rows.step, rows.step.api), { lines: rows.count, bytes: { all: 0, batch: 1 } });
    if (maxBatches !== undefined && maxBatches < needed)
      throw messages.createError('error.maxBatchesTooLow', [name, needed, maxBatches]);
  }
}

const toSend = (states: Uint8Array): number => countWhere(states, (state) => state === RowState.pending);

/** Only what the load is sure to take. A delete makes room, and its children an unknown amount more. */
function leastStorageMb(steps: StepRows[]): number {
  if (steps.some(({ step }) => isDelete(step.operation))) return 0;
  return steps
    .filter(({ step }) => step.operation === 'insert')
    .reduce((sum, { object, outcomes }) => sum + toSend(outcomes.byRow) * (storageMbOf(object.name) ?? 0), 0);
}

/** The first allowance that the whole load does not fit in, if any. */
export async function shortAllowance(
  steps: StepRows[],
  org: ConnectedOrg,
  { batches, apiCalls, storageMb }: Allowances,
): Promise<Error | undefined> {
  let [neededBatches, restCalls] = [0, 0];
  for (const rows of steps) {
    const api = await chooseApi(mainPass(rows), org);
    if (api === 'rest') restCalls += fewestFor(rows, onApi(rows.step, api));
    else neededBatches += fewestFor(rows, rows.step);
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
