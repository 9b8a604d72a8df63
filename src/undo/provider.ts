import { dirname } from 'node:path';
import type { Step } from '../model/plan.js';
import type { StepRows } from '../rows/stepRows.js';
import { markCancelled } from '../run/conclude.js';
import { undoOf, withRun } from '../run/findRun.js';
import { junctionLimitsOf } from '../run/history/limits.js';
import { RunHistory } from '../run/history/runHistory.js';
import type { Host } from '../run/host.js';
import type { PlanProvider, ProvidedStep, ReadingRun } from '../run/planProvider.js';
import { sameName } from '../salesforce/describe.js';
import type { UndoRecord } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { enterRun } from './enterRun.js';
import { planRows } from './extraRows.js';
import { judge } from './judge.js';
import { messages } from './messages.js';
import { RecordStore } from './recordStore.js';
import { settleRestoredFields } from './restoredFields.js';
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
    const records = new RecordStore(dirname(steps[0].file.path));
    host.defer(() => records.close());
    return Promise.resolve(adaptSteps(records, steps));
  },
  beforeContinuing({ record }, settings) {
    const own = record.undo as UndoRecord;
    own.settings = { ...own.settings, ...settings };
  },
  async beforeRetrying(undo, { noPrompt }) {
    await withRecordStore(undo.store, {}, async (records) => judgeAgain(host, undo, records, noPrompt));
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

  await withRecordStore(store, { isNew: true }, async (records) => {
    const summary = await records.fill(async () => {
      const lostFields = await enterRun(records, run, history, org.client);
      if (records.count('record') === 0) throw messages.createError('error.nothingSaved', [run.id]);
      if (records.count('record WHERE obstacle IS NULL') === 0)
        throw messages.createError('error.nothingKnown', [run.id, obstaclesIn(records).join(' ')]);
      await addLaterRuns(records, store, run.id);
      const onRead = async (): Promise<void> => planRows(records, org);
      const unasked = await judge(records, org, {
        isForced: host.isForcing ?? own.isForced,
        usernames: own.usernames ?? [],
        onRead,
      });
      return summaryOf(records, run.id, { lostFields, unasked });
    });
    summary.notes.unshift(...history.steps.flatMap(junctionLimitsOf));
    if (!store.record.consent.noPrompt) await ask(host, undo, summary);
    store.record.notes = notesOf(summary);
    await records.inOneCommit(async () =>
      read(stepsOf(records, run.id, (object) => ({ ...tuningOf(history.steps, object), ...own.settings }))),
    );

    run.record.undoneBy = store.id;
    run.save(() => run.isFinished || markCancelled(run));
    store.state.index.markUndone(run.id);
    // The user has agreed to the whole undo, so its deletes are not asked about again.
    own.isPlanned = store.record.consent.noPrompt = true;
    store.save(() => settleIdleRows(records, store));
  });
}

/** Time has passed, in which people may have made way for the undo, or done more work. */
async function judgeAgain(host: UndoHost, undo: ReadingRun, records: RecordStore, noPrompt = false): Promise<void> {
  const { store, org } = undo;
  const { runId, usernames = [] } = store.record.undo as UndoRecord;
  const summary = await records.inOneCommit(async () => {
    settleRestoredFields(records, store);
    await addSaveTimes(records, store);
    await addLaterRuns(records, store, runId);
    const authors = usernames.length > 0 ? [...usernames, store.record.org.username] : [];
    const unasked = await judge(records, org, { isForced: host.isForcing ?? false, usernames: authors });
    return summaryOf(records, runId, { unasked });
  });
  // A retry goes on with what was agreed to, unless it is forced.
  if (host.isForcing && !noPrompt) await ask(host, undo, summary);
  const hint = messages.getMessage('note.conflicts', [runId]);
  store.record.notes = [...new Set([...notesOf(summary), ...store.record.notes.filter((note) => note !== hint)])];
  store.save(() => settleIdleRows(records, store));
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
  const { api, serial, batchSize, maxParallel, allowDuplicates } = step;
  // The columns of the file are gone, and only lookups can be read from the org.
  const lockOn = step.lockOn?.flatMap((name) => {
    const field = columns.find(({ column, field }) => sameName(column, name) || sameName(field.name, name))?.field;
    return field ? (field.type === 'reference' ? field.name : []) : name.includes('.') ? name : [];
  });
  return { api, serial, batchSize, maxParallel, lockOn, allowDuplicates };
}

async function withRecordStore(
  store: RunStore,
  options: { isNew?: boolean },
  use: (records: RecordStore) => Promise<void>,
): Promise<void> {
  const records = new RecordStore(store.folder, options);
  await use(records).finally(() => records.close());
}
