import { fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { fetchBy, type MigrationContext } from './context.js';
import type { SpecialCase } from './summary.js';

/** A record with this checkbox set is not copied. */
export type Exclusion = { flag: string; kind: SpecialCase['kind'] };

const SERIES: Exclusion = { flag: 'IsRecurrence', kind: 'series' };

const EXCLUSIONS: Record<string, Exclusion[] | undefined> = {
  AccountContactRelation: [{ flag: 'IsDirect', kind: 'directRelation' }],
  Event: [SERIES, { flag: 'IsChild', kind: 'invitation' }],
  Lead: [{ flag: 'IsConverted', kind: 'convertedLead' }],
  Task: [SERIES],
};

/** Given these, the target would make a series anew, with every occurrence open and none changed or deleted. */
export const SERIES_FIELDS = /^(Task|Event)\.(Is)?Recurrence(?!.*__c$)/;

/** One of these is set in an activity that belongs to a series, or repeats. */
export const SERIES_MARKS = ['RecurrenceActivityId', 'Recurrence2PatternText', 'RecurrenceRegeneratedType'];

export function exclusionsOf(source: ObjectDescribe, target: ObjectDescribe): Exclusion[] {
  // A user who may set audit fields can insert a lead as converted.
  if (source.name === 'Lead' && fieldNamed(target, 'ConvertedAccountId')?.createable) return [];
  return (EXCLUSIONS[source.name] ?? []).filter(({ flag }) => fieldNamed(source, flag));
}

/** No flag says whether the row that holds a Lightning series' pattern is also its first event, or stands beside it. */
export function excludePatternRows({ subset, layouts }: MigrationContext): void {
  const { read = [] } = layouts.known.get('Event') ?? {};
  const [series, start] = ['RecurrenceActivityId', 'StartDateTime'].map((name) => read.indexOf(name));
  if (series < 0 || start < 0) return;
  subset.clearPicks();
  for (const { cells } of subset.rows('object = ?', 'Event'))
    if (cells[series] && cells[series] !== cells[0]) subset.pick(cells[series] + cells[start], cells[0]);
  for (const { cells } of subset.rows('object = ?', 'Event'))
    if (subset.detailOf(cells[0] + cells[start])) subset.leaveOut(cells[0], 'series');
}

/** An update can neither convert a lead nor change one that is converted. */
export async function excludeConvertedCopies({ target, subset, layouts }: MigrationContext): Promise<void> {
  const layout = layouts.known.get('Lead');
  if (!layout || !fieldNamed(layout.target, 'IsConverted')) return;
  const flag = layout.read.indexOf('IsConverted');
  subset.clearPicks();
  for (const { cells, target: id } of subset.rows("object = 'Lead' AND isCopied AND target NOT NULL")) {
    if (cells[flag] === 'true') subset.leaveOut(cells[0], 'convertedCopy');
    else subset.pick(id as string, cells[0]);
  }
  const request = { object: 'Lead', by: 'Id', fields: ['Id'], where: 'IsConverted = true' };
  await fetchBy(target, request, subset.picked(), ([id]) => {
    const source = subset.detailOf(id);
    if (source) subset.leaveOut(source, 'convertedCopy');
  });
}
