import { messages as maskingMessages } from '../masking/messages.js';
import { maskingNotes } from '../masking/notes.js';
import { count } from '../model/text.js';
import type { RunStore } from '../store/runStore.js';
import { fileNotes, fileRisks } from './files/notes.js';
import { obstacleTo } from './history.js';
import { messages } from './messages.js';
import type { MigrationScan } from './scan.js';
import type { MigrationSummary, SkipReason } from './summary.js';

/** Salesforce's own threshold for ownership skew. */
const MOST_FOR_ONE_OWNER = 10_000;

/** Why a migration asks before it starts. */
export const migrationRisks = ({
  target,
  objects,
  ...rest
}: Pick<MigrationSummary, 'target' | 'objects'>): string[] => [
  ...(target.isProduction
    ? [messages.getMessage(target.isKindUnknown ? 'risk.unknownKind' : 'risk.production', [target.username])]
    : []),
  ...objects
    .filter(({ unmatchedInTarget }) => unmatchedInTarget > 0)
    .map(({ object, unmatchedInTarget, toInsert }) =>
      messages.getMessage('risk.duplicates', [object, count(unmatchedInTarget), count(toInsert)]),
    ),
  ...fileRisks(rest),
];

/** What a run would note, ask about and stop at. */
export function scratchWarnings(store: RunStore, { summary, map }: MigrationScan): string[] {
  const obstacle = obstacleTo(store, map);
  const stops = obstacle ? [messages.getMessage('warning.wouldNotStart', [obstacle.message])] : [];
  return [...migrationNotes(summary), ...migrationRisks(summary), ...stops];
}

/** Every way in which the target's records will differ from the source's. */
export function migrationNotes(summary: MigrationSummary): string[] {
  const { replacedOwners, fallbackOwner, personsAsBusinesses } = summary;
  const skewed = [...Map.groupBy(replacedOwners, ({ object }) => object)]
    .map(([object, owners]) => ({ object, records: owners.reduce((sum, { records }) => sum + records, 0) }))
    .filter(({ records }) => records > MOST_FOR_ONE_OWNER);
  return [
    ...fileNotes(summary),
    ...maskingNotes(summary),
    ...summary.objects.flatMap(({ object, mayHoldRealValues }) =>
      mayHoldRealValues ? maskingMessages.getMessage('note.noOldValues', [object]) : [],
    ),
    ...(personsAsBusinesses > 0 ? [messages.getMessage('note.persons', [count(personsAsBusinesses)])] : []),
    ...summary.specialCases.map(({ object, kind, records }) =>
      messages.getMessage(`note.${kind}`, [object, count(records)]),
    ),
    ...summary.missingRecordTypes.map(({ object, name, records }) =>
      messages.getMessage('note.recordType', [object, name, count(records)]),
    ),
    ...[...Map.groupBy(replacedOwners, ({ owner, reason }) => `${reason} ${owner}`).values()].map((ofOwner) => {
      const counts = ofOwner.map(({ object, records }) => `${object} ${count(records)}`).join(', ');
      return messages.getMessage(`note.owner.${ofOwner[0].reason}`, [ofOwner[0].owner, fallbackOwner, counts]);
    }),
    ...skewed.map(({ object, records }) => messages.getMessage('note.skew', [object, fallbackOwner, count(records)])),
    ...summary.emptiedReferences.map(({ object, field, records }) =>
      messages.getMessage('note.emptied', [object, field, count(records)]),
    ),
    ...skippedLines(summary, ['missing', 'readOnly', 'binary']),
  ];
}

export const skippedLines = ({ objects }: MigrationSummary, reasons: SkipReason[]): string[] =>
  objects.flatMap(({ object, skippedFields }) =>
    reasons.flatMap((reason) => {
      const fields = skippedFields.filter((each) => each.reason === reason).map(({ field }) => field);
      return fields.length > 0 ? messages.getMessage(`skipped.${reason}`, [object, fields.join(', ')]) : [];
    }),
  );
