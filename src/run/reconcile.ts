import { RowState, stateOf } from '../model/outcome.js';
import { rowsOfLine } from '../store/journal.js';
import type { Delivery } from '../transport/transport.js';
import type { RunContext } from './context.js';
import { readResults, settle } from './outcomes/settle.js';
import type { Dispatcher } from './sending/dispatcher.js';
import type { StepRunner } from './stepRunner.js';

/** Learns what became of every batch that an earlier process left in the org. Nothing new is sent until it has. */
export async function reconcile(context: RunContext, dispatcher: Dispatcher, runners: StepRunner[]): Promise<void> {
  const { store, stop, transport } = context;
  const settleOne = async (delivery: Delivery): Promise<void> => {
    const { attempt } = delivery;
    const runner = runners.find(({ rows }) => rows.index === attempt.step) as StepRunner;
    const ended = await delivery.untilEnded();
    await dispatcher.downloads(async () => {
      const results = await readResults(runner.rows, attempt, ended);
      settle(context, runner.rows, { attempt, ended, results }, (setback) => runner.takesBack(setback));
    });
  };
  const settleAll = async (deliveries: Delivery[]): Promise<void> => {
    const settling = deliveries.map(async (delivery) => settleOne(delivery).catch((error) => stop.abort(error)));
    dispatcher.wake();
    await Promise.all(settling);
  };

  const held = store.journal.held();
  // What the org says now may leave rows to send.
  if (store.record.phase === 'finished') store.save(() => (store.record.phase = 'loading'));
  const unsettled = await transport.recover(store.journal.unsettled());
  if (store.isCancelRequested) await transport.cancel();
  await settleAll(unsettled);
  // Last, since a row of theirs may have gone again in one of the others.
  if (!stop.isAborted) await settleAll(await transport.recover(held));
}

/** Stops holding the attempts whose unknown rows have all been sent again and settled since. */
export function releaseAnswered({ store }: Pick<RunContext, 'store'>): void {
  for (const attempt of store.journal.held()) {
    const { manifest, step } = attempt;
    const { byRow } = store.outcomes(step);
    const isUnknown = (first: number): boolean => stateOf(byRow[rowsOfLine(manifest, first)[0]]) === RowState.unknown;
    if (!manifest.rows.some(isUnknown)) store.journal.release(attempt);
  }
}
