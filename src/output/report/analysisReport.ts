import type { Analysis } from '../../analysis/analyze.js';
import type { FileAnalysis } from '../../analysis/fileShape.js';
import type { TimedBatch } from '../../analysis/forecast.js';
import { count, duration } from '../../model/text.js';
import {
  allowanceTable,
  basisText,
  orderNotes,
  rangeText,
  shapeTable,
  stepTable,
  timingRows,
  words,
  worthComparing,
} from '../wording.js';
import { bars, timelineChart } from './charts.js';
import type { Markup } from './markup.js';
import { type Figure, findingsSection, loadTitle, note, page, pair, section, table } from './page.js';

const rowsOf = (steps: Array<{ rows: number }>): number => steps.reduce((sum, { rows }) => sum + rows, 0);

export function analysisReport(analysis: Analysis, timeline: TimedBatch[]): string {
  const { org, steps, estimate, findings, sharing } = analysis;
  const badRows = findings.reduce(
    (sum, { severity, evidence }) => sum + (severity === 'error' ? Number(evidence.rows ?? 0) : 0),
    0,
  );
  const figures: Figure[] = [
    [words('figure.estimate'), duration(estimate.seconds), rangeText(estimate)],
    [
      words('figure.batches'),
      count(steps.reduce((sum, { batches }) => sum + batches, 0)),
      words('figure.ofRows', count(rowsOf(steps))),
    ],
    [words('figure.badRows'), count(Math.min(badRows, rowsOf(steps))), words('figure.badRows.note')],
    [words('figure.sharing'), words(`verdict.${sharing.verdict}`), words('figure.sharing.note')],
  ];
  const [title, names] = [words('report.predicted'), steps.map(({ name }) => name)];
  const head = {
    kind: words('report.analysis'),
    title: loadTitle(steps, rowsOf(steps)),
    subtitle: words('into', org.username),
  };
  return page(head, figures, [
    note(basisText(estimate)),
    pair(worthComparing(steps).map(comparison)),
    timeline.length > 0 && section(title, timelineChart(title, timeline, names), note(words('report.timelineKey'))),
    findingsSection(findings),
    pair(
      section(words('report.steps'), table(stepTable(steps)), orderNotes(steps).map(note)),
      section(words('report.allowances'), table(allowanceTable(analysis))),
    ),
  ]);
}

const comparison = ({ name: step, timing }: Analysis['steps'][number]): Markup =>
  section(
    words('timing', step),
    bars(
      timingRows(timing).map(({ name, label, seconds }) => ({
        label,
        parts: [[name === 'scheduled' ? '' : 'plain', seconds]],
        figure: duration(seconds),
      })),
    ),
  );

export const filesReport = ({ steps, findings }: FileAnalysis): string =>
  page(
    { kind: words('report.analysis'), title: loadTitle(steps, rowsOf(steps)), subtitle: words('report.noOrg') },
    [],
    [section(words('report.files'), table(shapeTable(steps))), findingsSection(findings)],
  );
