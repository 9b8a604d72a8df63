import type { RunReview } from '../../analysis/afterRun.js';
import { percent } from '../../analysis/finding.js';
import type { TimedBatch } from '../../analysis/forecast.js';
import { count, duration, shortened } from '../../model/text.js';
import type { StepReport } from '../../run/report.js';
import { messages } from '../messages.js';
import { causesOf, headline, successOf } from '../summary.js';
import { tableOf, words } from '../wording.js';
import { levelChart, timelineChart } from './charts.js';
import type { Content, Markup } from './markup.js';
import { type Figure, findingsSection, loadTitle, note, page, pair, section, table } from './page.js';

const MOST_CAUSES = 50;

export function runReport({ report, findings, timeline, orgTime }: RunReview): string {
  const { runId, org, rows, steps, stop, notes } = report;
  const apexShare = percent(Math.min(orgTime.apexMs / orgTime.processingMs || 0, 1));
  const figures: Figure[] = [
    [words(`column.${successOf(steps)}`), count(rows.succeeded), words('figure.failed', count(rows.failed))],
    [
      words('column.time'),
      duration(report.elapsedSeconds),
      words('figure.spent', count(report.batches), count(report.apiCalls)),
    ],
    [words('figure.throughput'), count(report.rowsPerMinute), words('figure.throughput.note')],
    [words('figure.parallelism'), report.parallelism.toFixed(1), words('figure.parallelism.note')],
    [words('figure.apex'), duration(orgTime.apexMs / 1000), words('figure.apex.note', apexShare)],
  ];
  const subtitle = `${headline(report)} ${messages.getMessage('summary.run', [runId, org.username])}.`;
  const outcomes = ['total', 'succeeded', 'failed', 'skipped', 'unprocessed', 'unknown'] as const;
  const stepRows = steps.map((step) => [
    step.name,
    step.operation,
    ...outcomes.map((each) => step.rows[each]),
    step.batches,
  ]);
  const columns = [
    'step',
    'operation',
    ...outcomes.map((each) => (each === 'succeeded' ? successOf(steps) : each)),
    'batches',
  ];
  const header = columns.map((name) => messages.getMessage(`column.${name}`));
  return page({ kind: words('report.run'), title: loadTitle(steps, rows.total), subtitle }, figures, [
    section(words('report.steps'), table({ header, rows: stepRows }), [stop?.message ?? [], notes].flat().map(note)),
    timeline.length > 0 && charts(timeline, steps),
    causes(steps),
    findingsSection(findings),
  ]);
}

function charts(timeline: TimedBatch[], steps: StepReport[]): Content {
  const over = (key: string, levelOf: (batch: TimedBatch) => number): Markup =>
    section(words(key), levelChart(words(key), timeline, levelOf));
  const [title, names] = [words('report.actual'), steps.map(({ name }) => name)];
  return [
    section(
      title,
      timelineChart(title, timeline, names),
      note(`${words('report.timelineKey')} ${words('report.startsInferred')}`),
    ),
    pair(
      over('report.throughput', ({ rows, startMs, endMs }) => (rows * 60_000) / Math.max(endMs - startMs, 1)),
      over('report.parallelism', () => 1),
    ),
  ];
}

function causes(steps: StepReport[]): Content {
  const rows = causesOf(steps)
    .slice(0, MOST_CAUSES)
    .map(({ name, rows: failed, code, example }) => [
      name,
      failed,
      code,
      shortened(example.replace(`${code}:`, ''), 400),
    ]);
  return rows.length > 0 && section(words('report.causes'), table(tableOf(['step', 'rows', 'cause', 'example'], rows)));
}
