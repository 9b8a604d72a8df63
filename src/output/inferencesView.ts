import chalk from 'chalk';
import type { Todo } from '../api/plan.js';
import type { Inference } from '../draft/draftStep.js';
import { printable } from '../model/text.js';
import { wrap } from './wrap.js';

/** What was inferred, step by step, and under it what is left to settle. */
export function inferencesText(inferences: Inference[], todo: Todo[] = []): string {
  const lines = [
    ...inferences.map(({ step, text, needsLook }) => ({
      step,
      line: needsLook ? chalk.yellow(wrap(text, '  ! ')) : wrap(text, '  - '),
    })),
    ...todo.map(({ step, text }) => ({ step, line: chalk.red(wrap(text, '  ? ')) })),
  ];
  return [...Map.groupBy(lines, ({ step }) => step)]
    .flatMap(([step, ofStep]) => [chalk.bold(printable(step)), ...ofStep.map(({ line }) => line)])
    .join('\n');
}
