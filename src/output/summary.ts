import chalk from 'chalk';
import type { RunReport, RunState, StepReport } from '../run/report.js';
import { messages } from './messages.js';
import { table } from './table.js';
import { count, duration, printable, shortened } from './text.js';

const COLORS: Record<RunState, (text: string) => string> = {
  reading: chalk.cyan,
  running: chalk.cyan,
  stopped: chalk.yellow,
  succeeded: chalk.green,
  partial: chalk.yellow,
  failed: chalk.red,
  cancelled: chalk.yellow,
};

export function summaryText(report: RunReport, mostCauses = 3): string {
  const { runId, state, org, rows, steps, stop, notes } = report;
  const headline = messages.getMessage(`state.${state}`, [count(rows.succeeded), count(rows.total)]);
  const unknownForGood = rows.unknown - steps.reduce((sum, step) => sum + step.rowsInFlight, 0);
  const sections = [
    [chalk.bold(COLORS[state](headline)), messages.getMessage('summary.run', [runId, org.username])],
    [stepTable(steps)],
    speedLines(report),
    causeLines(steps, mostCauses),
    unknownForGood > 0 ? [messages.getMessage('summary.unknown', [count(unknownForGood)])] : [],
    notes.map(printable),
    stop ? [chalk.yellow(printable(stop.message)), ...stop.actions.map(printable)] : [],
    report.nextCommand ? [`${messages.getMessage('summary.next')} ${chalk.bold(report.nextCommand)}`] : [],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Columns that hold only zeros are left out, so that the table fits 80 columns. */
function stepTable(steps: StepReport[]): string {
  const figures: Record<string, (step: StepReport) => number> = {
    total: ({ rows }) => rows.total,
    succeeded: ({ rows }) => rows.succeeded,
    failed: ({ rows }) => rows.failed,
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
    live.running,
    duration(live.secondsLeft ?? 0),
  ]);
}

function causeLines(steps: StepReport[], most: number): string[] {
  const causes = steps
    .flatMap(({ name, causes: ofStep }) => ofStep.map((cause) => ({ ...cause, name })))
    .sort((one, other) => other.rows - one.rows);
  if (causes.length === 0) return [];
  const width = count(causes[0].rows).length;
  const lines = causes
    .slice(0, most)
    .map(
      ({ rows, name, example }) =>
        `  ${count(rows).padStart(width)}  ${steps.length > 1 ? `${printable(name)}: ` : ''}${shortened(printable(example), 300)}`,
    );
  const more = causes.length > most ? [messages.getMessage('summary.moreCauses', [causes.length - most])] : [];
  return [chalk.bold(messages.getMessage('summary.causes')), ...lines, ...more];
}
