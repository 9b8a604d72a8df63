import { isValue } from '../mapping/matchKey.js';
import { rowsWhere } from '../model/counting.js';
import { batchLimits } from '../run/budget.js';
import { onApi } from '../run/sending/chooseApi.js';
import type { Work } from '../schedule/work.js';
import { CallSizer } from '../transport/rest/callSizer.js';
import { forecast, type ForecastStep, type TimedBatch } from './forecast.js';
import type { Preview, StepPreview } from './preview.js';
import { type Basis, SPREADS } from './speed.js';

export type Estimate = {
  /** From the start of `run` to its end: `prepareSeconds` on this computer, and then `loadSeconds` in the org. */
  seconds: number;
  lowSeconds: number;
  highSeconds: number;
  prepareSeconds: number;
  loadSeconds: number;
  /** The weakest among the steps. */
  basis: Basis;
  /** The run that showed the speed. */
  basisRunId?: string;
};

export const toSeconds = (ms: number): number => Math.round(ms / 100) / 10;

/** What one step takes in the org, its second pass included. Calls by REST are no Bulk batches. */
export type StepUse = { ms: number; batches: number; calls: number };

/** In the timeline, a second pass has the number of its step. */
export async function estimateLoad(
  preview: Preview,
): Promise<{ estimate: Estimate; timeline: TimedBatch[]; polls: number; uses: StepUse[] }> {
  const passes = await passesOf(preview);
  const { durationMs, polls, batches } = forecast(passes, preview.shape);
  const uses = preview.steps.map(() => ({ ms: 0, batches: 0, calls: 0 }));
  for (const [pass, ofPass] of Map.groupBy(batches, ({ step }) => step)) {
    const startMs = ofPass.reduce((first, batch) => Math.min(first, batch.startMs), Infinity);
    const endMs = ofPass.reduce((last, batch) => Math.max(last, batch.endMs), 0);
    const { step, isByCalls, msPerRow } = passes[pass];
    uses[step].ms += (isByCalls ? 0 : preview.shape.pickUpMs) + endMs - startMs;
    if (isByCalls) uses[step].calls += callsFor(ofPass, msPerRow);
    else uses[step].batches += ofPass.length;
  }

  const bases = Object.keys(SPREADS);
  const [weakest] = preview.steps
    .map(({ speed }) => speed)
    .sort((one, other) => bases.indexOf(other.basis) - bases.indexOf(one.basis));
  // A dataset with no rows has no steps.
  const { basis = 'typical', runId } = weakest ?? {};
  const ms = preview.spent.ms + durationMs;
  const estimate = {
    seconds: toSeconds(ms),
    lowSeconds: toSeconds(ms * SPREADS[basis][0]),
    highSeconds: toSeconds(ms * SPREADS[basis][1]),
    prepareSeconds: toSeconds(preview.spent.ms),
    loadSeconds: toSeconds(durationMs),
    basis,
    basisRunId: runId,
  };
  return { estimate, timeline: batches.map((batch) => ({ ...batch, step: passes[batch.step].step })), polls, uses };
}

/** Dear rows go in several calls to a batch. */
function callsFor(batches: TimedBatch[], msPerRow: number): number {
  const sizer = new CallSizer();
  sizer.learn(sizer.rows, sizer.rows * msPerRow);
  return batches.reduce((sum, { rows }) => sum + Math.ceil(rows / sizer.rows), 0);
}

/** Each step's rows, and then the second passes. */
async function passesOf({ steps, allowances }: Preview): Promise<Array<ForecastStep & { step: number }>> {
  const allRows = steps.reduce((sum, { round }) => sum + round.work.rows.length, 0);
  const passOf = (
    step: number,
    work: Work,
    waitsFor: Array<StepPreview['rows']>,
    isByCalls: boolean,
  ): ForecastStep & { step: number } => {
    const { rows, round, speed } = steps[step];
    const size = { lines: work.rows.length, bytes: round.bytes, share: work.rows.length / Math.max(allRows, 1) };
    const after = waitsFor.map((parent) => steps.findIndex((each) => each.rows === parent));
    const limits = isByCalls
      ? batchLimits(onApi(rows.step, 'rest'), size, { ...allowances, batches: undefined })
      : batchLimits(rows.step, size, allowances);
    return { step, work, limits, msPerRow: speed.msPerRow, after, isByCalls };
  };

  const passes = steps.map(({ rows, round, byRest }, step) => passOf(step, round.work, rows.waitsFor, byRest.rows));
  for (const [step, { rows, round, byRest }] of steps.entries()) {
    const late = rows.columns.filter(({ isDeferred }) => isDeferred);
    if (late.length === 0) continue;
    const isLinked = new Uint8Array(rows.count);
    await rows.file.scan((cells, row) => {
      isLinked[row] = Number(late.some((column) => isValue(column.valueOf(cells, row))));
    });
    const work = { ...round.work, rows: rowsWhere(round.work.rows, (row) => isLinked[row]) };
    passes.push(
      passOf(step, work, [rows, ...late.flatMap(({ parents }) => parents.map((parent) => parent.rows))], byRest.links),
    );
  }
  return passes;
}
