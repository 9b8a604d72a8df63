import chalk from 'chalk';
import type { DeleteQuestion } from '../run/host.js';
import { counted } from './counted.js';
import { messages } from './messages.js';
import { orgName } from './orgName.js';

export function deleteQuestionText({ org, steps }: DeleteQuestion): string {
  const lines = steps.flatMap(({ object, rows, isHard, cascades }) => [
    chalk.bold(messages.getMessage(isHard ? 'delete.hard' : 'delete.soft', [counted(rows, 'record', object)])),
    ...cascades
      .map((cascade) =>
        cascade.count === undefined
          ? messages.getMessage('delete.uncountedChildren', [cascade.object])
          : messages.getMessage(cascade.isEstimate ? 'delete.aboutChildren' : 'delete.children', [
              counted(cascade.count, 'record', cascade.object),
            ]),
      )
      .map((line) => `  ${line}`),
  ]);
  const names = new Set([orgName(org.username), org.username, org.instanceUrl]);
  return [messages.getMessage('delete.org', [[...names].join(', ')]), ...lines].join('\n');
}
