import chalk from 'chalk';
import type { Analysis } from '../analysis/analyze.js';
import type { FileAnalysis, FileShape } from '../analysis/fileShape.js';
import type { Finding, Heavy, Severity } from '../analysis/finding.js';
import { childrenOf, SKEW_THRESHOLD } from '../analysis/weigh.js';
import { bar, duration, printable, shortened } from '../model/text.js';
import { outlineText } from './planView.js';
import { table } from './table.js';
import { heavyText, shapeTable, tallyText, timingRows, words, worthComparing } from './wording.js';
import { sections, wrap } from './wrap.js';

const COLORS: Record<Severity, (text: string) => string> = {
  error: chalk.red,
  warning: chalk.yellow,
  info: chalk.cyan,
};
const MOST = { bars: 5, details: 6, comparisons: 2 };
const [LABEL_WIDTH, BAR_WIDTH] = [22, 20];

export function analysisText(analysis: Analysis | FileAnalysis): string {
  const { findings, steps } = analysis;
  const isLong = steps.length > 1;
  const [notes, weighty] = [true, false].map((isNote) =>
    findings.filter(({ severity }) => (severity === 'info') === isNote),
  );
  const shown = notes.filter(({ code, step }) => !(isLong && code.startsWith('NO_') && step));
  const hidden = notes.length - shown.length;
  return sections(
    ...('estimate' in analysis ? [[outlineText(analysis)], ...comparisons(analysis)] : [shapeLines(analysis.steps)]),
    [chalk.bold(tallyText(findings))],
    ...weighty.map((finding) => findingLines(finding, isLong)),
    shown.flatMap((finding) => noteLines(finding, isLong)),
    hidden > 0 ? [words('moreNotes', String(hidden))] : [],
  );
}

function shapeLines(steps: FileShape[]): string[] {
  const { header, rows } = shapeTable(steps);
  return [table(header, rows)];
}

const barLine = (label: string, share: number, figure: string, color = (text: string): string => text): string =>
  `  ${shortened(printable(label), LABEL_WIDTH).padEnd(LABEL_WIDTH)} ${color(bar(share, BAR_WIDTH))} ${figure}`;

const comparisons = ({ steps }: Analysis): string[][] =>
  worthComparing(steps)
    .sort((one, other) => other.seconds - one.seconds)
    .slice(0, MOST.comparisons)
    .map(({ name, timing }) => [
      chalk.bold(wrap(words('timing', name))),
      ...timingRows(timing).map(({ name: way, label, seconds }) =>
        barLine(
          label,
          seconds / (Math.max(...Object.values(timing)) || 1),
          duration(seconds),
          way === 'scheduled' ? chalk.green : undefined,
        ),
      ),
    ]);

const heavyLines = (heaviest: Heavy[], most: number): string[] =>
  heaviest.slice(0, most).map((heavy) => {
    const color = childrenOf(heavy) > SKEW_THRESHOLD ? chalk.yellow : undefined;
    return barLine(
      heavy.name,
      childrenOf(heavy) / Math.max(childrenOf(heaviest[0]), SKEW_THRESHOLD),
      heavyText(heavy),
      color,
    );
  });

function findingLines(finding: Finding, showsStep: boolean): string[] {
  const { code, severity, step, title, details, heaviest = [], costSeconds, action } = finding;
  const head = [chalk.bold(COLORS[severity](`${severity.toUpperCase()} ${code}`))];
  if (step && showsStep) head.push(printable(step));
  if (costSeconds) head.push(words('cost', duration(costSeconds)));
  const hidden = details.length - MOST.details;
  return [
    head.join('  '),
    wrap(title, '  '),
    ...heavyLines(heaviest, MOST.bars),
    ...details.slice(0, MOST.details).map((detail) => wrap(shortened(detail, 300), '  - ')),
    ...(hidden > 0 ? [wrap(words('moreDetails', String(hidden)), '  - ')] : []),
    ...(action ? [wrap(action, `  ${words('action')} `)] : []),
  ];
}

/** With many steps, a note is one sentence, so that the view stays within two screens. */
function noteLines({ code, step, title, details, heaviest = [] }: Finding, isLong: boolean): string[] {
  const text = wrap(`${code} ${step && isLong ? `${step}: ` : ''}${title}`).replace(code, chalk.cyan(code));
  return [
    text,
    ...heavyLines(heaviest, isLong ? 0 : 3),
    ...details.slice(-MOST.details).map((detail) => wrap(detail, '  - ')),
  ];
}
