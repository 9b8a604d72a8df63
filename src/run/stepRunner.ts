import { planLocks } from '../locks/lockPlan.js';
import { RowState, stateOf, UNLINKED } from '../model/outcome.js';
import { linkingPass, mainPass, type Pass } from '../rows/rounds/pass.js';
import { RoundPicker } from '../rows/rounds/roundPicker.js';
import type { StepRows } from '../rows/stepRows.js';
import type { Allowances } from '../salesforce/limits.js';
import type { StepQueue } from '../schedule/stepQueue.js';
import { WireFile } from '../store/wireFile.js';
import { batchLimits, politeBatches } from './budget.js';
import type { RunContext } from './context.js';
import { mustHearBack, stopAtFailureLimit } from './failureLimit.js';
import { messages } from './messages.js';
import { FailureWatch } from './outcomes/failureWatch.js';
import { HiddenLocks } from './outcomes/hiddenLocks.js';
import { RetryPolicy } from './outcomes/retryPolicy.js';
import type { Setback } from './outcomes/settle.js';
import { prepareRound, type Round } from './prepareRound.js';
import { BatchRunner, type StepMemory } from './sending/batchRunner.js';
import { onApi } from './sending/chooseApi.js';
import type { Dispatcher } from './sending/dispatcher.js';
import { isAllowedDuplicate } from './sending/duplicates.js';
import { type Leg, Route } from './sending/route.js';
import { trialRows, within } from './trial.js';

/** What all steps of a run share. */
export type RunShape = {
  allowances: Allowances;
  /** The run's pending rows as it began, less those that turn out to need no sending. They share its batches. */
  rowsToSend: number;
  hasSeveralSteps: boolean;
  /** In a trial, the most rows of each step. */
  first?: number;
};

/** Sends one step's pending rows, round by round. */
export class StepRunner {
  private picker?: RoundPicker;
  private memory?: StepMemory;
  private rowsBack = 0;
  /** Rows of an earlier process's batches that go again although they may be saved. */
  private readonly doubted: number[] = [];

  public constructor(
    private readonly context: RunContext,
    private readonly dispatcher: Dispatcher,
    private readonly shape: RunShape,
    public readonly rows: StepRows,
  ) {}

  public get queue(): StepQueue | undefined {
    return this.memory?.queue;
  }

  public async loadRecords(): Promise<void> {
    if (this.doubted.length > 0 || this.rows.outcomes.byRow.includes(RowState.pending))
      await this.runPass(mainPass(this.rows));
  }

  /** Fills in the lookups that had to wait for other rows. */
  public async linkRecords(): Promise<void> {
    if (this.rows.outcomes.tally.unlinked > 0 || this.doubted.some((row) => this.rows.outcomes.byRow[row] & UNLINKED))
      await this.runPass(linkingPass(this.rows));
  }

  /** Whether a line of an earlier process's batch goes again. It then starts afresh, in the first round. */
  public takesBack({ rows, cause, error }: Setback): boolean {
    const mayBeAllowed = error !== undefined && isAllowedDuplicate(mainPass(this.rows), this.context.org, error);
    const goesAgain = cause !== 'final' || mayBeAllowed || (error !== undefined && rows.length > 1);
    const isInDoubt = (row: number): boolean =>
      error === undefined || stateOf(this.rows.outcomes.byRow[row]) === RowState.unknown;
    if (goesAgain) this.doubted.push(...rows.filter(isInDoubt));
    return goesAgain;
  }

  public notes(isExplained: boolean): string[] {
    return (
      this.memory?.hiddenLocks.notes(this.rows.step.name, this.memory.queue.contention.narrowest, isExplained) ?? []
    );
  }

  private async runPass(pass: Pass): Promise<void> {
    const { context, rows } = this;
    const { org, stop, store } = context;
    if (stop.reason) return;
    const locks = await planLocks(pass, org, this.shape.hasSeveralSteps);
    const route = await Route.of(context, pass);
    if (!this.picker) {
      this.picker = await RoundPicker.of(rows, org);
      for (const row of this.doubted) this.picker.dueAgain.add(row);
    }
    const chosen = this.shape.first === undefined ? undefined : await trialRows(pass, this.shape.first);
    while (!stop.reason) {
      const due = this.picker.next({ isLinking: pass.isLinking });
      const selection = due && chosen ? within(chosen, due) : due;
      if (!selection) break;
      const leg = route.legFor(selection, chosen !== undefined);
      const round = await prepareRound(pass, leg.selection, locks, org, {
        run: store,
        keepLines: () => new WireFile(store.pathOf(`step-${rows.index}.wire`), rows.count),
      });
      this.shape.rowsToSend -= leg.selection.firstRows.length - round.work.rows.length;
      try {
        await this.sendRound(round, leg, this.enqueue(round, leg, this.picker));
      } finally {
        round.lines.dispose();
      }
    }
  }

  private enqueue(round: Round, { api }: Leg, picker: RoundPicker): StepMemory {
    const { rows, shape } = this;
    const { bytes } = round;
    const work = { ...round.work, mayReorder: true };
    const size = {
      lines: work.rows.length,
      bytes,
      share: Math.min(work.rows.length / Math.max(shape.rowsToSend, 1), 1),
    };
    const allowances = api === 'rest' ? { ...shape.allowances, batches: undefined } : shape.allowances;
    const limits = batchLimits(onApi(rows.step, api), size, allowances, this.memory?.batchesSent);
    if (this.memory) {
      this.memory.queue.load(work, limits);
      return this.memory;
    }
    const queue = this.dispatcher.scheduler.addStep(work, limits);
    const policy = new RetryPolicy(queue, rows.count, rows.step.maxBatches ?? politeBatches(allowances));
    const failures = new FailureWatch(
      rows.outcomes.tally.succeeded > 0,
      this.context.store.record.steps[rows.index].earlyStops ?? 0,
    );
    return (this.memory = { queue, picker, policy, failures, hiddenLocks: new HiddenLocks(), batchesSent: 0 });
  }

  /** Resolves when every line has an outcome, or the run is stopping or the leg is over, and this round's batches have come back. */
  private async sendRound(round: Round, leg: Leg, memory: StepMemory): Promise<void> {
    const { context, dispatcher } = this;
    const { queue, failures } = memory;
    const batchRunner = new BatchRunner(context, dispatcher, memory, round, leg);
    const { promise, resolve } = Promise.withResolvers<void>();
    let carrying = 0;
    const pauseIfDue = (): void => {
      const rows = { out: queue.rowsInFlight, back: this.rowsBack };
      queue.isPaused =
        leg.isOver() || failures.looksHopeless || mustHearBack(context.store.record.plan, this.rows.step, rows);
    };
    const check = (): void => {
      stopAtFailureLimit(context);
      pauseIfDue();
      if (carrying > 0) return;
      if (queue.backlog.rowsLeft === 0 || context.stop.reason || leg.isOver()) resolve();
      else if (queue.isPaused) this.stopEarly(failures.example);
    };

    memory.hiddenLocks.startRound(round);
    const stopListening = context.stop.listen(check);
    const stopServing = dispatcher.serve(queue, (flight) => {
      carrying++;
      pauseIfDue();
      void batchRunner
        .carry(flight)
        .catch((error) => context.stop.abort(error))
        .then(() => {
          dispatcher.scheduler.release(flight);
          carrying--;
          this.rowsBack += flight.rows.length;
          check();
          dispatcher.wake();
        });
    });
    check();
    await promise;
    stopListening();
    stopServing();
  }

  private stopEarly(error: string): void {
    const { store, stop } = this.context;
    const record = store.record.steps[this.rows.index];
    record.earlyStops = (record.earlyStops ?? 0) + 1;
    record.reopenFailed = true;
    stop.drain(messages.createError('error.everyRowFails', [this.rows.step.name, error]));
  }
}
