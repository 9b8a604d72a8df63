import chalk from 'chalk';
import type { Outline } from '../analysis/outline.js';
import type { Inference } from '../draft/draftStep.js';
import { count, duration } from '../model/text.js';
import { counted } from './counted.js';
import { inferencesText } from './inferencesView.js';
import { orgName } from './orgName.js';
import { shapingSections } from './shapingView.js';
import { table } from './table.js';
import { allowanceTable, basisText, orderNotes, rangeText, stepTable, words } from './wording.js';
import { sections, wrap } from './wrap.js';

export function outlineText(outline: Outline): string {
  const { org, steps, estimate } = outline;
  const total = steps.reduce((sum, { rows }) => sum + rows, 0);
  const [stepRows, allowances] = [stepTable(steps), allowanceTable(outline)];
  return sections(
    [
      chalk.bold(wrap(words('estimate', duration(estimate.seconds), counted(total, 'row'), rangeText(estimate)))),
      wrap(words('into', orgName(org.username))),
      chalk.dim(wrap(basisText(estimate))),
    ],
    [table(stepRows.header, stepRows.rows), ...orderNotes(steps).map((note) => wrap(note))],
    ...steps.flatMap(({ name, shaping }) => (shaping ? shapingSections(name, shaping) : [])),
    [table(allowances.header, allowances.rows)],
  );
}

export function planText(outline: Outline, inferences: Inference[]): string {
  const bad = outline.steps
    .filter(({ badRows }) => badRows > 0)
    .map(({ name, badRows }) => `${name} ${count(badRows)}`);
  const problems = [
    ...(bad.length > 0 ? [words('badRows', bad.join(', '))] : []),
    ...outline.allowances
      .filter(({ needed, remaining }) => needed > (remaining ?? Infinity))
      .map(({ name }) => words('doesNotFit', words(`allowance.${name}`))),
  ];
  return sections(
    inferences.length > 0 ? [inferencesText(inferences)] : [],
    [outlineText(outline)],
    problems.map((problem) => chalk.red(wrap(problem))),
  );
}
