import { Messages } from '@salesforce/core';
import { Flags, type SfCommand } from '@salesforce/sf-plugins-core';
import type { LoaderOptions, Question } from '../index.js';
import { quoted } from '../model/quoted.js';
import { count } from '../model/text.js';
import { changeQuestionText } from '../output/changeQuestion.js';
import { runsText } from '../output/lists.js';
import { migrationText } from '../output/migrationView.js';
import { undoWords } from '../output/undoQuestion.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'questions');

/** Long enough to read the question and check the org. */
const ANSWER_MS = 10 * 60_000;

export type Command = Pick<SfCommand<unknown>, 'jsonEnabled' | 'log' | 'warn' | 'confirm' | 'spinner'>;

export const replaceFlag = Flags.boolean({ summary: messages.getMessage('flags.force.summary') });

/** What the user needs to know, and then the question. */
function wordsOf(question: Question): [facts: string, question: string] {
  switch (question.type) {
    case 'migration':
      return [migrationText(question.summary), messages.getMessage('migration')];
    case 'clean': {
      const { runs, damaged } = question;
      return [
        damaged.length > 0 ? messages.getMessage('clean.damaged', damaged) : runsText(runs),
        messages.getMessage('clean'),
      ];
    }
    case 'replace':
      return ['', messages.getMessage('replace', [question.paths.join(', ')])];
    case 'edited':
      return [messages.getMessage('edited.facts', [question.paths.join(', ')]), messages.getMessage('edited')];
    case 'undo':
      return undoWords(question);
    case 'erase': {
      const lines = question.columns.map(({ step, column, values }) =>
        messages.getMessage('erase.column', [quoted(column), step, count(values)]),
      );
      return [[messages.getMessage('erase.facts'), ...lines].join('\n  '), messages.getMessage('erase')];
    }
    default:
      return [changeQuestionText(question), messages.getMessage(question.type)];
  }
}

/** Undefined where nobody can answer. */
export function askerFor(command: Command): LoaderOptions['confirm'] {
  if (command.jsonEnabled() || !process.stdin.isTTY || !process.stdout.isTTY) return undefined;
  return async (question) => {
    const [facts, message] = wordsOf(question);
    command.spinner.stop();
    if (facts) command.log(facts);
    return command.confirm({ message, ms: ANSWER_MS });
  };
}
