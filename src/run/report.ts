import { type Api, isDelete, type Operation } from '../model/plan.js';
import type { Cause } from '../store/causes.js';
import type { Tally } from '../store/outcomeStore.js';
import type { LiveFigures, Stop } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { apisOfSteps } from '../transport/jobsOfRun.js';
import { messages } from './messages.js';
import { nextCommandOf } from './nextCommand.js';
import { isDuplicate } from './outcomes/rowErrors.js';

/** The five outcomes add up to `total`. Unprocessed rows are surely not saved; unknown ones may be. */
export type RowCounts = {
  total: number;
  succeeded: number;
  failed: number;
  unprocessed: number;
  unknown: number;
  skipped: number;
};

/** What the succeeded rows did. They add up to `succeeded`. */
export type Effects = { created: number; updated: number; deleted: number; unchanged: number };

export type StepReport = {
  name: string;
  object: string;
  operation: Operation;
  file: string;
  /** Absent until the step has made a job. */
  api?: Api;
  rows: RowCounts;
  effects: Effects;
  /** The unknown rows that are in batches whose results have not been fetched yet. */
  rowsInFlight: number;
  /** The failed or unknown rows whose record is in the org, without its lookups to other rows of the load. */
  incomplete: number;
  batches: number;
  /** Rows that the org failed on a lock, each time that it did. They are sent again. */
  lockFailures: number;
  /** Why rows failed, the commonest first. */
  causes: Cause[];
};

/** "stopped" can be resumed. The last four are finished. */
export type RunState = 'reading' | 'running' | 'stopped' | 'succeeded' | 'partial' | 'failed' | 'cancelled';

export type RunReport = {
  runId: string;
  state: RunState;
  org: { id: string; username: string };
  createdAt: string;
  rows: RowCounts;
  effects: Effects;
  steps: StepReport[];
  elapsedSeconds: number;
  /** Over the time in which batches were in the org, without the rows that were held back as unchanged. */
  rowsPerMinute: number;
  /** The org's summed processing time divided by that time. */
  parallelism: number;
  batches: number;
  apiCalls: number;
  /** Only while the run is being driven. */
  live?: LiveFigures;
  /** Why a stopped run stopped. */
  stop?: Stop;
  notes: string[];
  /** The run that this one undoes, and the one that undoes this one. */
  undoes?: string;
  undoneBy?: string;
  nextCommand?: string;
};

export const isFinished = (state: RunState): boolean =>
  state !== 'reading' && state !== 'running' && state !== 'stopped';

export function exitCodeOf({ state, rows, steps }: RunReport): number {
  if (!isFinished(state)) return 69;
  if (isWhole(rows) && state !== 'cancelled') return 0;
  return mayHaveSaved(steps) ? 68 : 1;
}

const isWhole = ({ succeeded, skipped, total }: RowCounts): boolean => succeeded + skipped === total;

const mayHaveSaved = (steps: StepReport[]): boolean =>
  steps.some(({ rows, incomplete }) => rows.succeeded + rows.unknown + incomplete > 0);

/** Reads no row's outcome, so it takes the same time for a run of any size. */
export function reportOf(store: RunStore, isDriven = store.isDriven): RunReport {
  const { record } = store;
  const apis = apisOfSteps(store.journal);
  const totals = record.steps.map((_, index) => store.journal.totals(index));
  const steps = record.plan.steps.map(({ name, object, operation, file }, index): StepReport => {
    const tally = store.tally(index);
    const { succeeded, failed, unknown, unprocessed, skipped, withRecord, causes } = tally;
    const total = record.steps[index].rows?.count ?? 0;
    const { batches, lockFailures } = totals[index];
    const rowsInFlight = Math.min(totals[index].rowsInFlight, total + unprocessed);
    const rows = {
      total,
      succeeded,
      failed,
      unprocessed: total + unprocessed - rowsInFlight,
      unknown: unknown + rowsInFlight,
      skipped,
    };
    return {
      name,
      object,
      operation,
      file,
      api: apis.get(index),
      rows,
      effects: effectsOf(operation, tally),
      rowsInFlight,
      incomplete: withRecord - succeeded,
      batches,
      lockFailures,
      causes: Object.values(causes).sort((one, other) => other.rows - one.rows),
    };
  });
  const sum = (figure: (step: StepReport, index: number) => number): number =>
    steps.reduce((total, step, index) => total + figure(step, index), 0);
  const count = (name: keyof RowCounts): number => sum(({ rows }) => rows[name]);
  const rows = {
    total: count('total'),
    succeeded: count('succeeded'),
    failed: count('failed'),
    unprocessed: count('unprocessed'),
    unknown: count('unknown'),
    skipped: count('skipped'),
  };
  const state = runStateOf(store, steps, isDriven);
  // A batch that was left in the org counts as being there until the run is resumed.
  const loadingMs = Math.min(store.journal.busyMs(), record.elapsedMs);
  const sentRows = rows.succeeded + rows.failed - sum(({ effects }) => effects.unchanged);

  const report: RunReport = {
    runId: store.id,
    state,
    org: { id: record.org.id, username: record.org.username },
    createdAt: record.createdAt,
    rows,
    effects: {
      created: sum(({ effects }) => effects.created),
      updated: sum(({ effects }) => effects.updated),
      deleted: sum(({ effects }) => effects.deleted),
      unchanged: sum(({ effects }) => effects.unchanged),
    },
    steps,
    elapsedSeconds: Math.round(record.elapsedMs / 100) / 10,
    rowsPerMinute: loadingMs > 0 ? Math.round((sentRows / loadingMs) * 60_000) : 0,
    parallelism: loadingMs > 0 ? Math.round((sum((_, index) => totals[index].processingMs) / loadingMs) * 10) / 10 : 0,
    batches: sum(({ batches }) => batches),
    apiCalls: record.apiCalls,
    live: state === 'running' ? record.live : undefined,
    stop:
      state === 'stopped'
        ? (record.stop ?? { reason: 'Interrupted', message: messages.getMessage('info.processEnded'), actions: [] })
        : undefined,
    notes: [...record.notes, ...duplicateNotes(store, steps)],
    undoes: record.undo?.runId,
    undoneBy: record.undoneBy,
  };
  return { ...report, nextCommand: nextCommandOf(report) };
}

function duplicateNotes({ id, record }: RunStore, steps: StepReport[]): string[] {
  const stopped = record.plan.steps.filter((_, step) => steps[step].causes.some(({ example }) => isDuplicate(example)));
  if (stopped.length === 0) return [];
  return stopped.every(({ allowDuplicates }) => allowDuplicates)
    ? [messages.getMessage('note.duplicatesBlocked')]
    : [messages.getMessage('note.duplicates', [id])];
}

function effectsOf(operation: Operation, { succeeded, created, unchanged }: Tally): Effects {
  const deleted = isDelete(operation) ? succeeded - unchanged : 0;
  return { created, updated: succeeded - created - deleted - unchanged, deleted, unchanged };
}

function runStateOf({ record }: RunStore, steps: StepReport[], isDriven: boolean): RunState {
  if (record.phase === 'cancelled') return 'cancelled';
  if (record.phase !== 'finished') return !isDriven ? 'stopped' : record.phase === 'reading' ? 'reading' : 'running';
  if (steps.every(({ rows }) => isWhole(rows))) return 'succeeded';
  return mayHaveSaved(steps) ? 'partial' : 'failed';
}
