import chalk from 'chalk';
import { printable, shortened } from '../../model/text.js';
import type { ListedFile } from '../../results/listing.js';
import { orgName } from '../orgName.js';
import { table } from '../table.js';
import type { Table } from '../wording.js';
import { sections } from '../wrap.js';
import { type ComparisonView, say, type ViewOf } from './view.js';

const LONGEST_VALUE = 24;
const MOST_FIELDS_WITH_EXAMPLES = 10;

export function comparisonText<T>(
  viewOf: ViewOf<T>,
  result: T & { files: ListedFile[]; report?: string },
  closingLines: string[] = [],
): string {
  const { headline, subtitle, isGood, counts, tables, examples, notes } = viewOf(result, orgName);
  const color = isGood === undefined ? chalk : isGood ? chalk.green : chalk.yellow;
  const paths = [...result.files.map(({ path }) => path), ...(result.report ? [result.report] : [])];
  return sections(
    [color.bold(headline), subtitle],
    ...[counts, ...tables].map(tableLines),
    exampleLines(examples),
    notes.map(printable),
    [...paths.map((path) => say('wrote', path)), ...closingLines].map(printable),
  );
}

function tableLines({ header, rows, hasAmounts }: Table & { hasAmounts?: boolean }): string[] {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => String(row[column]).length)));
  const aligned = (row: Table['rows'][0]): string[] =>
    row.map((cell, column) => String(cell).padStart(column > 0 ? widths[column] : 0));
  return rows.length === 0 ? [] : [hasAmounts ? table(aligned(header), rows.map(aligned)) : table(header, rows)];
}

const exampleLines = ({ wording, fields }: ComparisonView['examples']): string[] =>
  fields
    .filter(({ examples }) => examples.length > 0)
    .slice(0, MOST_FIELDS_WITH_EXAMPLES)
    .flatMap(({ name, examples }) => [
      chalk.bold(printable(name)),
      ...examples.map(({ line, values }) => `  ${say(wording, String(line), ...whereTheyDiffer(values))}`),
    ]);

/** Long values are cut to the part in which they differ. */
function whereTheyDiffer([one, other]: string[]): string[] {
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  const from = Math.max(one.length, other.length) > LONGEST_VALUE && shared > LONGEST_VALUE / 2 ? shared - 6 : 0;
  return [one, other].map((value) => {
    const part = from > 0 ? `...${value.slice(from).toWellFormed()}` : value;
    return value === '' ? say('blank') : `"${printable(shortened(part, LONGEST_VALUE))}"`;
  });
}
