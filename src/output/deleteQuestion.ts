import chalk from 'chalk';
import type { DeleteQuestion } from '../run/admit.js';
import { messages } from './messages.js';
import { count } from './text.js';

export function deleteQuestionText({ org, steps }: DeleteQuestion): string {
  const lines = steps.flatMap(({ object, rows, isHard, cascades }) => [
    chalk.bold(messages.getMessage(isHard ? 'delete.hard' : 'delete.soft', [count(rows), object])),
    ...cascades
      .map((cascade) =>
        cascade.count === undefined
          ? messages.getMessage('delete.uncountedChildren', [cascade.object])
          : messages.getMessage(cascade.isEstimate ? 'delete.aboutChildren' : 'delete.children', [
              count(cascade.count),
              cascade.object,
            ]),
      )
      .map((line) => `  ${line}`),
  ]);
  return [messages.getMessage('delete.org', [org.username, org.instanceUrl]), ...lines].join('\n');
}
