import chalk from 'chalk';
import { messages } from '../migration/messages.js';
import { migrationNotes, migrationRisks, skippedLines } from '../migration/notes.js';
import type { MigrationPreview, MigrationSummary, StorageFit } from '../migration/summary.js';
import { count, printable } from '../model/text.js';
import { orgName } from './orgName.js';
import { table } from './table.js';
import { sections } from './wrap.js';

/** What `plan` shows, and what a migration shows before it asks. */
export function migrationText(summary: MigrationSummary | MigrationPreview): string {
  const { source, target, objects, total } = summary;
  const sum = (figure: 'toInsert' | 'toUpdate'): number => objects.reduce((all, each) => all + each[figure], 0);
  const counts = table(
    ['object', 'role', 'records', 'new', 'known'].map((name) => messages.getMessage(`column.${name}`)),
    [
      ...objects.map(({ object, role, records, toInsert, toUpdate }) => [
        object,
        messages.getMessage(`role.${role}`),
        records,
        toInsert,
        toUpdate,
      ]),
      [messages.getMessage('row.total'), '', total, sum('toInsert'), sum('toUpdate')],
    ],
  );
  return sections(
    [chalk.bold(printable(messages.getMessage('view.orgs', [orgName(source.username), orgName(target.username)])))],
    [counts],
    'storage' in summary ? storageLines(summary.storage) : [],
    [...migrationNotes(summary), ...skippedLines(summary, ['unlisted', 'computed'])].map(printable),
    migrationRisks(summary).map((risk) => chalk.yellow(printable(risk))),
  );
}

function storageLines({ neededMb, leftMb, largestLimit = 0, isEstimate }: StorageFit): string[] {
  const needed = neededMb < 100 ? neededMb.toFixed(1) : count(neededMb);
  if (leftMb === undefined) return [messages.getMessage('storage.unknown', [needed])];
  const fits = neededMb <= leftMb;
  const verdict = messages.getMessage(fits ? 'storage.fits' : 'storage.short', [needed, count(leftMb)]);
  return [
    fits ? verdict : chalk.red(verdict),
    messages.getMessage(isEstimate ? 'storage.aboutLimit' : 'storage.limit', [count(largestLimit)]),
  ];
}
