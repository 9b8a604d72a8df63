import chalk from 'chalk';
import { quoted } from '../model/quoted.js';
import { count, printable, shortened } from '../model/text.js';
import type { Cascade } from '../rows/cascade.js';
import type { Change, ChangeQuestion } from '../run/consent.js';
import { counted } from './counted.js';
import { messages } from './messages.js';
import { orgNames } from './orgName.js';

/** Beside an Id, it fits 80 columns. */
const LONGEST_NAME = 55;

export function changeQuestionText({ org, steps }: ChangeQuestion): string {
  return [messages.getMessage('delete.org', [orgNames(org)]), ...steps.flatMap(changeLines)].join('\n');
}

function changeLines({ object, rows, isHard, cascades, where, examples = [], sets }: Change): string[] {
  const action = sets ? 'update.records' : isHard ? 'delete.hard' : 'delete.soft';
  const details = [
    ...cascades.map(cascadeLine),
    ...Object.entries(sets ?? {}).map(([field, value]) =>
      value === null
        ? messages.getMessage('update.clear', [field])
        : messages.getMessage('update.set', [field, quoted(value)]),
    ),
    ...(where ? [messages.getMessage('where.condition', [printable(where)])] : []),
    ...examples.map(({ id, name = '' }) => `  ${id}  ${shortened(printable(name), LONGEST_NAME)}`.trimEnd()),
    ...(where && rows > examples.length
      ? [`  ${messages.getMessage('where.more', [count(rows - examples.length)])}`]
      : []),
  ];
  return [
    chalk.bold(messages.getMessage(action, [counted(rows, 'record', object)])),
    ...details.map((line) => `  ${line}`),
  ];
}

const cascadeLine = ({ object, count: children, isEstimate }: Cascade): string =>
  children === undefined
    ? messages.getMessage('delete.uncountedChildren', [object])
    : messages.getMessage(isEstimate ? 'delete.aboutChildren' : 'delete.children', [
        counted(children, 'record', object),
      ]);
