import { dirname } from 'node:path';
import type { Step } from '../model/plan.js';
import type { StepRows } from '../rows/stepRows.js';
import { markCancelled } from '../run/conclude.js';
import { undoOf, withRun } from '../run/findRun.js';
import { RunHistory } from '../run/history/runHistory.js';
import type { Host } from '../run/host.js';
import type { PlanProvider, ProvidedStep, ReadingRun } from '../run/planProvider.js';
import { sameName } from '../salesforce/describe.js';
import type { UndoRecord } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { gather } from './gather.js';
import { judge } from './judge.js';
import { Ledger } from './ledger.js';
import { messages } from './messages.js';
import { planRows } from './preludes.js';
import { adaptSteps, settleIdleRows } from './rows.js';
import { addLaterRuns, addSaveTimes } from './saveTimes.js';
import { settleRun } from './settleRun.js';
import { stepsOf } from './steps.js';
import { obstaclesIn, summaryOf, type UndoQuestion, type UndoSummary } from './summary.js';

export type UndoHost = Pick<Host, 'onEvent' | 'providerOf'> & {
  /** Absent where nobody can answer. */
  confirm?: (question: UndoQuestion) => Promise<boolean>;
  /** Takes what is to be closed when the call ends. */
  defer(close: () => void): void;
  /** Whether `undo` has been given --force, for an undo that it goes on with. */
  isForcing?: boolean;
};

/** Reads what a run did and what the org holds now into ordinary steps. From then on the undo needs only its own folder. */
export const undoProvider = (host: UndoHost): PlanProvider => ({
  async provide(undo, read) {
    const { store } = undo;
    const { runId, isPlanned } = store.record.undo as UndoRecord;
    if (!isPlanned) await withRun(store.state, runId, async (run) => plan(host, undo, run, read));
  },
  async adapt(steps) {
    if (steps.length === 0) return;
    const ledger = new Ledger(dirname(steps[0].file.path));
    host.defer(() => ledger.close());
    return Promise.resolve(adaptSteps(ledger, steps));
  },
  beforeContinuing({ record }, settings) {
    const own = record.undo as UndoRecord;
    own.settings = { ...own.settings, ...settings };
  },
  async beforeRetrying(undo, { noPrompt }) {
    await withLedger(undo.store, {}, async (ledger) => judgeAgain(host, undo, ledger, noPrompt));
  },
});

function refuseUnasked({ confirm }: UndoHost): void {
  if (!confirm) throw messages.createError('error.needsConsent', [], [], 2);
}

async function plan(
  host: UndoHost,
  undo: ReadingRun,
  run: RunStore,
  read: (steps: ProvidedStep[]) => Promise<void>,
): Promise<void> {
  const { store, org } = undo;
  const own = store.record.undo as UndoRecord;
  if (!store.record.consent.noPrompt) refuseUnasked(host);
  if (!run.tryLock()) throw messages.createError('error.busy', [run.id], [run.id]);
  const rival = undoOf(run);
  if (rival && rival !== store.id) throw messages.createError('error.alreadyUndone', [run.id, rival]);
  if (!run.wasAdmitted) throw messages.createError('error.nothingSaved', [run.id]);
  host.onEvent?.({ type: 'reading', step: { name: run.id, file: messages.getMessage('info.reading', [run.id]) } });
  await settleRun(run, undo, host);
  const history = await RunHistory.of(run, org, await host.providerOf(run.record));
  const setsAuthor = history.steps.some(({ columns }) =>
    columns.some(({ field }) => field.name === 'LastModifiedById'),
  );
  own.usernames = setsAuthor ? [] : [run.record.org.username];

  await withLedger(store, { isNew: true }, async (ledger) => {
    const summary = await ledger.inOneCommit(async () => {
      const lostFields = await gather(ledger, run, history, org.client);
      if (ledger.count('record') === 0) throw messages.createError('error.nothingSaved', [run.id]);
      if (ledger.count('record WHERE obstacle IS NULL') === 0)
        throw messages.createError('error.nothingKnown', [run.id, obstaclesIn(ledger).join(' ')]);
      await addLaterRuns(ledger, store, run.id);
      const onRead = async (): Promise<void> => planRows(ledger, org);
      const unasked = await judge(ledger, org, {
        isForced: host.isForcing ?? own.isForced,
        usernames: own.usernames ?? [],
        onRead,
      });
      return summaryOf(ledger, run.id, { lostFields, unasked });
    });
    if (!store.record.consent.noPrompt) await ask(host, undo, summary);
    store.record.notes = notesOf(summary);
    await ledger.inOneCommit(async () =>
      read(stepsOf(ledger, run.id, (object) => ({ ...tuningOf(history.steps, object), ...own.settings }))),
    );

    run.record.undoneBy = store.id;
    run.save(() => run.isFinished || markCancelled(run));
    store.state.index.markUndone(run.id);
    own.isPlanned = store.record.consent.noPrompt = true;
    store.save(() => settleIdleRows(ledger, store));
  });
}

/** Time has passed, in which people may have made way for the undo, or done more work. */
async function judgeAgain(host: UndoHost, undo: ReadingRun, ledger: Ledger, noPrompt = false): Promise<void> {
  const { store, org } = undo;
  const { runId, usernames = [] } = store.record.undo as UndoRecord;
  const summary = await ledger.inOneCommit(async () => {
    await addSaveTimes(ledger, store);
    await addLaterRuns(ledger, store, runId);
    const authors = usernames.length > 0 ? [...usernames, store.record.org.username] : [];
    const unasked = await judge(ledger, org, { isForced: host.isForcing ?? false, usernames: authors });
    return summaryOf(ledger, runId, { unasked });
  });
  // A retry goes on with what was agreed to, unless it is forced.
  if (host.isForcing && !noPrompt) await ask(host, undo, summary);
  const hint = messages.getMessage('note.conflicts', [runId]);
  store.record.notes = [...new Set([...notesOf(summary), ...store.record.notes.filter((note) => note !== hint)])];
  store.save(() => settleIdleRows(ledger, store));
}

async function ask(host: UndoHost, { org }: ReadingRun, summary: UndoSummary): Promise<void> {
  refuseUnasked(host);
  const { username, instanceUrl } = org.client.session;
  if (!(await host.confirm?.({ type: 'undo', org: { username, instanceUrl }, ...summary })))
    throw messages.createError('error.declined');
}

const notesOf = ({ runId, conflicts, notes }: UndoSummary): string[] => [
  ...(conflicts > 0 ? [messages.getMessage('note.conflicts', [runId])] : []),
  ...notes,
];

/** What the run had to do to keep clear of locks and limits, its undo has to do too. */
function tuningOf(steps: StepRows[], object: string): Partial<Step> {
  const found = steps.findLast((rows) => rows.object.name === object);
  // No step has made a file's document.
  if (!found) return {};
  const { step, columns } = found;
  const { api, serial, batchSize, maxParallel } = step;
  // The columns of the file are gone, and only lookups can be read from the org.
  const lockOn = step.lockOn?.flatMap((name) => {
    const field = columns.find(({ column, field }) => sameName(column, name) || sameName(field.name, name))?.field;
    return field ? (field.type === 'reference' ? field.name : []) : name.includes('.') ? name : [];
  });
  return { api, serial, batchSize, maxParallel, lockOn };
}

async function withLedger(
  store: RunStore,
  options: { isNew?: boolean },
  use: (ledger: Ledger) => Promise<void>,
): Promise<void> {
  const ledger = new Ledger(store.folder, options);
  await use(ledger).finally(() => ledger.close());
}
