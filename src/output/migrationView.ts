import chalk from 'chalk';
import { messages } from '../migration/messages.js';
import type { MigrationPreview, MigrationSummary, SkipReason, StorageFit } from '../migration/summary.js';
import { table } from './table.js';
import { count, printable } from './text.js';

/** Salesforce's own threshold for ownership skew. */
const MOST_FOR_ONE_OWNER = 10_000;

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
  const sections = [
    [chalk.bold(printable(messages.getMessage('view.orgs', [source.username, target.username])))],
    [counts],
    'storage' in summary ? storageLines(summary.storage) : [],
    [...migrationNotes(summary), ...skippedLines(summary, ['unlisted', 'computed'])].map(printable),
    migrationRisks(summary).map((risk) => chalk.yellow(printable(risk))),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Why a migration asks before it starts. */
export const migrationRisks = ({ target, objects }: MigrationSummary): string[] => [
  ...(target.isProduction ? [messages.getMessage('risk.production', [target.username])] : []),
  ...objects
    .filter(({ unmatchedInTarget }) => unmatchedInTarget > 0)
    .map(({ object, unmatchedInTarget, toInsert }) =>
      messages.getMessage('risk.duplicates', [object, count(unmatchedInTarget), count(toInsert)]),
    ),
];

/** Every way in which the target's records will differ from the source's. */
export function migrationNotes(summary: MigrationSummary): string[] {
  const { replacedOwners, fallbackOwner, personsAsBusinesses } = summary;
  const skewed = [...Map.groupBy(replacedOwners, ({ object }) => object)]
    .map(([object, owners]) => ({ object, records: owners.reduce((sum, { records }) => sum + records, 0) }))
    .filter(({ records }) => records > MOST_FOR_ONE_OWNER);
  return [
    ...(summary.masksEmails ? [messages.getMessage('note.masked')] : []),
    ...(personsAsBusinesses > 0 ? [messages.getMessage('note.persons', [count(personsAsBusinesses)])] : []),
    ...summary.missingRecordTypes.map(({ object, name, records }) =>
      messages.getMessage('note.recordType', [object, name, count(records)]),
    ),
    ...replacedOwners.map(({ object, owner, reason, records }) =>
      messages.getMessage(`note.owner.${reason}`, [object, owner, fallbackOwner, count(records)]),
    ),
    ...skewed.map(({ object, records }) => messages.getMessage('note.skew', [object, fallbackOwner, count(records)])),
    ...summary.emptiedReferences.map(({ object, field, records }) =>
      messages.getMessage('note.emptied', [object, field, count(records)]),
    ),
    ...skippedLines(summary, ['missing', 'readOnly', 'binary']),
  ];
}

const skippedLines = ({ objects }: MigrationSummary, reasons: SkipReason[]): string[] =>
  objects.flatMap(({ object, skippedFields }) =>
    reasons.flatMap((reason) => {
      const fields = skippedFields.filter((each) => each.reason === reason).map(({ field }) => field);
      return fields.length > 0 ? messages.getMessage(`skipped.${reason}`, [object, fields.join(', ')]) : [];
    }),
  );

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
