import { ResumableStop } from '../model/errors.js';
import { linkedBefore, parentStepsOf } from '../rows/references/linkOrder.js';
import type { StepRows } from '../rows/stepRows.js';
import type { Allowances } from '../salesforce/limits.js';
import type { RunContext } from './context.js';
import { stopAtFailureLimit } from './failureLimit.js';
import { markResentCreations } from './history/resentUpserts.js';
import { lockNotes } from './lockNotes.js';
import { messages } from './messages.js';
import { Meter } from './meter.js';
import { reconcile, releaseAnswered } from './reconcile.js';
import { pendingRows, unsentRows } from './rowsLeft.js';
import { Dispatcher } from './sending/dispatcher.js';
import { StepRunner } from './stepRunner.js';
import { trialOver } from './trial.js';

export type LoadOptions = {
  allowances: Allowances;
  /** The last step to run. */
  until?: StepRows;
  /** The most rows of each step. */
  first?: number;
  onTick: () => void;
};

/** Settles what an earlier process left, and then loads `steps`, each as soon as those that it waits for are in. */
export async function loadSteps(
  context: RunContext,
  steps: StepRows[],
  { allowances, until, first, onTick }: LoadOptions,
): Promise<void> {
  const { store, stop, transport } = context;
  const dispatcher = new Dispatcher(context);
  const isTrial = first !== undefined && steps.some((rows) => unsentRows(rows) > first);
  const shape = {
    allowances,
    rowsToSend: pendingRows(store),
    hasSeveralSteps: steps.length > 1,
    first: isTrial ? first : undefined,
  };
  const wanted = until ? steps.slice(0, steps.indexOf(until) + 1) : steps;
  const allRunners = steps.map((rows) => new StepRunner(context, dispatcher, shape, rows));
  const runners = allRunners.slice(0, wanted.length);
  const meter = new Meter(store, dispatcher.scheduler);

  let cancelling: Promise<void> | undefined;
  const cancelIfAsked = (): void => {
    if (cancelling || !store.isCancelRequested) return;
    stop.drain(new ResumableStop(messages.createError('error.cancelled')));
    cancelling = transport.cancel().catch((error) => stop.abort(error));
  };
  const work = async (): Promise<void> => {
    await reconcile(context, dispatcher, allRunners);
    cancelIfAsked();
    stopAtFailureLimit(context);
    await runInOrder(runners, context);
    await cancelling;
  };
  await dispatcher.runUntil(work(), () => {
    cancelIfAsked();
    meter.tick(runners);
    onTick();
  });

  for (const { index } of steps) await markResentCreations(store, index);
  for (const note of lockNotes(store, runners)) store.note(note);
  meter.saveSpeeds(runners);
  if (isTrial) stop.drain(trialOver(first));
  if (wanted.length < steps.length)
    stop.drain(new ResumableStop(messages.createError('error.stepReached', [until?.step.name])));
  if (stop.isAborted) return;
  releaseAnswered(context);
  // Every outcome is stored by now, so an org that has just gone away changes nothing.
  await transport.close().catch(() => undefined);
}

async function runInOrder(runners: StepRunner[], { stop }: RunContext): Promise<void> {
  const order = runners.map(({ rows }) => rows);
  const after = async (earlier: Array<Promise<void>>, action: () => Promise<void>): Promise<void> => {
    await Promise.all(earlier);
    await action().catch((error) => stop.abort(error));
  };
  const [loads, links] = [new Map<StepRows, Promise<void>>(), new Map<StepRows, Promise<void>>()];
  const loaded = async (rows: StepRows): Promise<void> => loads.get(rows);
  const linked = async (rows: StepRows): Promise<void> => {
    const needed = [rows, ...parentStepsOf(rows)];
    if (!links.has(rows) && needed.every((each) => loads.has(each)))
      links.set(
        rows,
        after(needed.map(loaded), async () => runners[order.indexOf(rows)].linkRecords()),
      );
    return links.get(rows);
  };
  for (const runner of runners) {
    const { rows } = runner;
    const earlier = [...rows.waitsFor.map(loaded), ...linkedBefore(rows, order).map(linked)];
    loads.set(
      rows,
      after(earlier, async () => runner.loadRecords()),
    );
  }
  await Promise.all([...loads.values(), ...order.map(linked)]);
}
