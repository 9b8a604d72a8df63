import chalk from 'chalk';
import { messages } from '../undo/messages.js';
import type { UndoQuestion } from '../undo/summary.js';
import { counted } from './counted.js';
import { orgNames } from './orgName.js';

/** What the user needs to know, and then the question. */
export function undoWords({ runId, org, objects, conflicts, notes }: UndoQuestion): [facts: string, question: string] {
  const changes = objects.flatMap(({ object, ...counts }) =>
    Object.entries(counts).flatMap(([what, count]) =>
      count > 0 ? `  ${chalk.bold(messages.getMessage(`question.${what}`, [counted(count, 'record', object)]))}` : [],
    ),
  );
  const kept = conflicts > 0 ? [messages.getMessage('question.conflicts', [counted(conflicts, 'record')])] : [];
  const facts = [messages.getMessage('question.heading', [runId, orgNames(org)]), ...changes, ...kept, ...notes];
  return [facts.join('\n'), messages.getMessage('question')];
}
