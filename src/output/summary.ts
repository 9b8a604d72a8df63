import chalk from 'chalk';
import { isDelete } from '../model/plan.js';
import { count, duration, printable, shortened } from '../model/text.js';
import type { RunReport, RunState, StepReport } from '../run/report.js';
import type { Cause } from '../store/causes.js';
import { counted } from './counted.js';
import { messages } from './messages.js';
import { orgName } from './orgName.js';
import { table } from './table.js';
import { sections } from './wrap.js';

const COLORS: Record<RunState, (text: string) => string> = {
  reading: chalk.cyan,
  running: chalk.cyan,
  stopped: chalk.yellow,
  succeeded: chalk.green,
  partial: chalk.yellow,
  failed: chalk.red,
  cancelled: chalk.yellow,
};

export function summaryText(report: RunReport, mostCauses = 5, closingLines: string[] = []): string {
  const { runId, state, org, rows, steps, stop, notes } = report;
  const unknownForGood = rows.unknown - steps.reduce((sum, step) => sum + step.rowsInFlight, 0);
  return sections(
    [
      chalk.bold(COLORS[state](headline(report))),
      messages.getMessage('summary.run', [runId, orgName(org.username)]),
      ...undoLines(report),
    ],
    isUnread(report) ? [] : [stepTable(steps)],
    [...effectLines(report), ...speedLines(report)],
    causeLines(steps, mostCauses),
    unknownForGood > 0 ? [messages.getMessage('summary.unknown', [count(unknownForGood)])] : [],
    notes.map(printable),
    stop ? [chalk.yellow(printable(stop.message)), ...stop.actions.map(printable)] : [],
    closingLines,
    nextLines(report),
  );
}

const isUnread = ({ state, rows }: RunReport): boolean => state === 'stopped' && rows.total === 0;

function nextLines({ nextCommand }: RunReport): string[] {
  if (!nextCommand) return [];
  const lead = nextCommand.includes(' --fixed ') ? [messages.getMessage('summary.correctFirst')] : [];
  return [...lead, `${messages.getMessage('summary.next')} ${chalk.bold(nextCommand)}`];
}

const undoLines = ({ undoes, undoneBy }: RunReport): string[] => [
  ...(undoes ? [messages.getMessage('summary.undoes', [undoes])] : []),
  ...(undoneBy ? [messages.getMessage('summary.undoneBy', [undoneBy])] : []),
];

export function headline(report: RunReport): string {
  const { state, rows, steps } = report;
  if (isUnread(report)) return messages.getMessage('state.unread');
  const figures = [count(rows.succeeded), counted(rows.total, 'row'), doneWord(steps)];
  return messages.getMessage(`state.${state}`, figures) + skippedText(rows);
}

/** A sentence to add to another. */
export const skippedText = ({ skipped }: RunReport['rows']): string =>
  skipped > 0 ? ` ${messages.getMessage('summary.skipped', [count(skipped)])}` : '';

/** What a success is in these steps: a key of the messages. */
export function successOf(steps: StepReport[]): 'saved' | 'deleted' | 'done' {
  const deletes = steps.filter(({ operation }) => isDelete(operation)).length;
  return deletes === 0 ? 'saved' : deletes === steps.length ? 'deleted' : 'done';
}

export const doneWord = (steps: StepReport[]): string =>
  messages.getMessage(`column.${successOf(steps)}`).toLowerCase();

/** Columns that hold only zeros are left out, so that the table fits 80 columns. */
function stepTable(steps: StepReport[]): string {
  const figures: Record<string, (step: StepReport) => number> = {
    total: ({ rows }) => rows.total,
    [successOf(steps)]: ({ rows }) => rows.succeeded,
    failed: ({ rows }) => rows.failed,
    skipped: ({ rows }) => rows.skipped,
    inFlight: ({ rowsInFlight }) => rowsInFlight,
    unprocessed: ({ rows }) => rows.unprocessed,
    unknown: ({ rows, rowsInFlight }) => rows.unknown - rowsInFlight,
  };
  const shown = Object.keys(figures).filter((name, place) => place < 3 || steps.some(figures[name]));
  const header = ['step', 'operation', ...shown].map((name) => messages.getMessage(`column.${name}`));
  return table(
    header,
    steps.map((step) => [step.name, step.operation, ...shown.map((name) => figures[name](step))]),
  );
}

/** Where every step inserts, or every step deletes, the headline has said it. */
function effectLines({ effects, steps }: RunReport): string[] {
  const isPlain = successOf(steps) === 'deleted' || steps.every(({ operation }) => operation === 'insert');
  const sentences = Object.entries(effects)
    .filter(([, rows]) => rows > 0)
    .map(([effect, rows]) => messages.getMessage(`effect.${effect}`, [count(rows)]));
  return sentences.length === 0 || (isPlain && effects.unchanged === 0) ? [] : [sentences.join(' ')];
}

function speedLines(report: RunReport): string[] {
  const { live, batches, elapsedSeconds, rowsPerMinute, parallelism, apiCalls, steps } = report;
  if (live) return [liveLine(report)];
  if (batches === 0) return [];
  const lockFailures = steps.reduce((sum, step) => sum + step.lockFailures, 0);
  return [
    messages.getMessage('summary.speed', [duration(elapsedSeconds), count(rowsPerMinute), parallelism.toFixed(1)]),
    messages.getMessage('summary.cost', [count(batches), count(apiCalls), count(lockFailures)]),
  ];
}

export function liveLine({ live }: RunReport): string {
  if (!live?.rowsPerMinute) return messages.getMessage('progress.starting');
  return messages.getMessage('progress.speed', [
    count(live.rowsPerMinute),
    counted(live.running, 'batch'),
    duration(live.secondsLeft ?? 0),
  ]);
}

const isKnockOn = ({ code }: Cause): boolean => code === 'PARENT_NOT_SAVED';

/** The commonest first, but rows that only follow their parent last: one bad parent can fail thousands. */
export const causesOf = (steps: StepReport[]): Array<Cause & { name: string }> =>
  steps
    .flatMap(({ name, causes }) => causes.map((cause) => ({ ...cause, name })))
    .sort((one, other) => Number(isKnockOn(one)) - Number(isKnockOn(other)) || other.rows - one.rows);

function causeLines(steps: StepReport[], most: number): string[] {
  const all = causesOf(steps);
  if (all.length === 0) return [];
  const causes = all.every(isKnockOn) ? all : all.filter((cause) => !isKnockOn(cause));
  const knockOnRows = all.slice(causes.length).reduce((sum, { rows }) => sum + rows, 0);
  const width = count(causes[0].rows).length;
  const lines = causes
    .slice(0, most)
    .map(
      ({ rows, name, example }) =>
        `  ${count(rows).padStart(width)}  ${steps.length > 1 ? `${printable(name)}: ` : ''}${shortened(printable(example), 300)}`,
    );
  const more = causes.length > most ? [messages.getMessage('summary.moreCauses', [causes.length - most])] : [];
  const knockOn = knockOnRows > 0 ? [messages.getMessage('summary.knockOn', [count(knockOnRows)])] : [];
  return [chalk.bold(messages.getMessage('summary.causes')), ...lines, ...more, ...knockOn];
}
