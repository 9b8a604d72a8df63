import { dirname } from 'node:path';
import { markCancelled } from '../run/conclude.js';
import { undoOf, withRun } from '../run/findRun.js';
import type { Host } from '../run/host.js';
import type { PlanProvider, ProvidedStep, ReadingRun } from '../run/planProvider.js';
import type { UndoRecord } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { judge } from './judge.js';
import { planLateRows } from './lateRows.js';
import { messages } from './messages.js';
import { readRun } from './readRun.js';
import { RecordStore } from './recordStore.js';
import { readRecycleBin } from './recycleBin.js';
import { planReleases } from './releases.js';
import { planRelinks } from './relinks.js';
import { settleRestoredFields } from './restoredFields.js';
import { adaptSteps, settleIdleRows } from './rows.js';
import { addLaterRuns, addSaveTimes } from './saveTimes.js';
import { settleRun } from './settleRun.js';
import { stepsOf } from './steps.js';
import { summaryOf, type UndoQuestion, type UndoSummary } from './summary.js';

/** After a longer wait for the answer, the records are judged again. */
const FRESH_FOR_MS = 60_000;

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
  const provider = await host.providerOf(run.record);

  await withRecordStore(store, { isNew: true }, async (records) => {
    const isForced = host.isForcing ?? own.isForced;
    const { usernames, lostFields, notes, tuning } = await records.fill(async () =>
      readRun(records, run, org, provider),
    );
    own.usernames = usernames;
    let [unlinked, unsure]: string[][] = [[], []];
    const planRows = async (): Promise<void> => {
      unlinked = await planLateRows(records, org);
      const unread = await readRecycleBin(records, org);
      await planReleases(records, org);
      unsure = [...(await planRelinks(records, org.schema)), ...unread];
    };
    const look = async (onRead?: () => Promise<void>): Promise<UndoSummary> => {
      await addLaterRuns(records, store, run.id);
      const unasked = await judge(records, org, { isForced, usernames, onRead });
      const found = summaryOf(records, run.id, { lostFields, unlinked, unsure, unasked });
      return { ...found, notes: [...notes, ...found.notes] };
    };
    let summary = await records.fill(async () => look(planRows));
    const askedAt = Date.now();
    if (!store.record.consent.noPrompt) await ask(host, undo, summary);
    if (!isForced && Date.now() - askedAt > FRESH_FOR_MS) summary = await records.inOneCommit(look);
    store.record.notes = notesOf(summary);
    await records.inOneCommit(async () =>
      read(stepsOf(records, run.id, (object) => ({ ...tuning.get(object), ...own.settings }))),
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
  const { summary, reopenRows } = await records.inOneCommit(async () => {
    const reopenRows = settleRestoredFields(records, store);
    await addSaveTimes(records, store);
    await addLaterRuns(records, store, runId);
    const authors = usernames.length > 0 ? [...usernames, store.record.org.username] : [];
    const unasked = await judge(records, org, { isForced: host.isForcing ?? false, usernames: authors });
    return { summary: summaryOf(records, runId, { unasked }), reopenRows };
  });
  // A retry goes on with what was agreed to, unless it is forced.
  if (host.isForcing && !noPrompt) await ask(host, undo, summary);
  const hint = messages.getMessage('note.conflicts', [runId]);
  store.record.notes = [...new Set([...notesOf(summary), ...store.record.notes.filter((note) => note !== hint)])];
  store.save(() => {
    reopenRows();
    settleIdleRows(records, store);
  });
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

async function withRecordStore(
  store: RunStore,
  options: { isNew?: boolean },
  use: (records: RecordStore) => Promise<void>,
): Promise<void> {
  const records = new RecordStore(store.folder, options);
  await use(records).finally(() => records.close());
}
