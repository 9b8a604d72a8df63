import chalk from 'chalk';
import type { LackingValues, ShapedRow, ShapingPreview } from '../analysis/shapingPreview.js';
import { messages } from '../mapping/shaping/shapingMessages.js';
import { quoted } from '../model/quoted.js';
import { count, shortened } from '../model/text.js';
import { table } from './table.js';
import { wrap } from './wrap.js';

const MOST_SHOWN = 20;
const [FIELD_WIDTH, CELL_WIDTH] = [20, 25];

/** The sections that show what shaping does to a step. */
export function shapingSections(step: string, { samples, lacking }: ShapingPreview): string[][] {
  const rows = samples.flatMap(sampleRows);
  const title = chalk.bold(wrap(messages.getMessage('view.sample', [step])));
  return [
    rows.length > 0 ? [title, table(messages.getMessages('view.columns'), rows)] : [],
    ...lacking.map((each) => lackingLines(step, each)),
  ];
}

function sampleRows({ line, isFiltered, before, values }: ShapedRow): Array<Array<string | number>> {
  const cells = (texts: string[]): string => shortened(texts.join(' | '), CELL_WIDTH);
  if (isFiltered) return [[line, '', cells(before), messages.getMessage('view.filtered')]];
  return values.map(({ field, before: texts, after = '', error }) => [
    line,
    shortened(field, FIELD_WIDTH),
    cells(texts),
    cells([error ? messages.getMessage('view.fails', [error]) : after]),
  ]);
}

function lackingLines(step: string, { column, then, rows, values }: LackingValues): string[] {
  const title = wrap(messages.getMessage(`view.lacking.${then}`, [step, quoted(column), count(rows)]));
  const listed = values.slice(0, MOST_SHOWN).map((each) => `${quoted(each.value)} (${count(each.rows)})`);
  if (values.length > MOST_SHOWN) listed.push(messages.getMessage('view.more'));
  return [then === 'fail' ? chalk.red(title) : title, wrap(listed.join(', '), '  ')];
}
