import type { LoadDiff, StepDiff } from '../../diff/diff.js';
import type { DiffResult } from '../../index.js';
import { count, shortened } from '../../model/text.js';
import { counted } from '../counted.js';
import { orgName } from '../orgName.js';
import { shellWord } from '../shellWord.js';
import { countsOf, fieldName, headerOf, say, type ViewOf } from './view.js';

const MOST_CAUSES = 10;

export const diffView: ViewOf<LoadDiff> = (diff, nameOf) => {
  const { steps, effects, rows, needlessUpdates, refusals } = diff;
  const fields = steps.flatMap((step) =>
    step.fields.map((each) => ({ ...each, name: fieldName(steps, step.name, each.field) })),
  );
  const causes = steps.flatMap(({ name, causes: own }) =>
    own.map((cause) => [cause.rows, shortened(fieldName(steps, name, cause.example), 300)]),
  );
  const numbers = [effects.created, effects.updated, effects.deleted, effects.unchanged];
  return {
    kind: say('diff.kind'),
    headline: say('diff.headline', counted(rows.total, 'row'), ...numbers.map(count)),
    subtitle: say('diff.org', nameOf(diff.org.username)),
    ...countsOf(steps, 3, {
      created: (step) => step.effects.created,
      changed: (step) => step.effects.updated,
      unchanged: (step) => step.effects.unchanged,
      deleted: (step) => step.effects.deleted,
      failed: (step) => step.rows.failed,
      skipped: (step) => step.rows.skipped,
    }),
    tables: [
      {
        title: say('title.fields'),
        header: headerOf('field', 'set', 'changed', 'cleared', 'kept'),
        rows: fields.map(({ name, set, changed, cleared, kept }) => [name, set, changed, cleared, kept]),
      },
      { title: say('diff.causes'), header: headerOf('failed', 'cause'), rows: causes.slice(0, MOST_CAUSES) },
    ],
    examples: {
      columns: ['stored', 'file'],
      wording: 'example',
      fields: fields.map(({ name, examples }) => ({
        name,
        examples: examples.map(({ line, id, org, file }) => ({ line, id, values: [org, file] })),
      })),
    },
    notes: [
      ...refusals.map((refusal) => say('diff.refusal', refusal)),
      ...(needlessUpdates > 0 ? [say('diff.needless', count(needlessUpdates))] : []),
      ...(fields.some(({ kept }) => kept > 0) ? [say('diff.kept')] : []),
      ...steps.flatMap(({ name, uncompared }) =>
        uncompared.map(({ field, reason }) => say('diff.uncompared', name, field, say(`reason.${reason}`))),
      ),
      ...steps.flatMap(({ name, absent }) => (absent === undefined ? [] : say('diff.absent', name, count(absent)))),
    ],
  };
};

export const deleteCommands = ({ org, steps, files }: DiffResult): string[] =>
  files
    .filter(({ kind, rows }) => kind === 'absent' && rows > 0)
    .map(({ step, path }) => {
      const { object } = steps.find(({ name }) => name === step) as StepDiff;
      return say('diff.toDelete', ...[orgName(org.username), path, object].map((word) => shellWord(word)));
    });
