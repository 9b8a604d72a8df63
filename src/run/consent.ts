import { Messages } from '@salesforce/core';
import { CLEAR } from '../mapping/columns/binding.js';
import { BadCell } from '../mapping/values/badCell.js';
import { unlessRefused } from '../model/errors.js';
import { isDelete, type Step } from '../model/plan.js';
import { type Cascade, countCascades } from '../rows/cascade.js';
import type { StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { query, soqlText } from '../salesforce/query.js';
import type { RunStore } from '../store/runStore.js';
import type { Host } from './host.js';
import { messages } from './messages.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const whereMessages = Messages.loadMessages('sf-plugin-bulkload', 'where');

const MOST_EXAMPLES = 5;

export type Change = {
  object: string;
  rows: number;
  isHard: boolean;
  cascades: Cascade[];
  /** The condition that has picked the records, and a few of them. */
  where?: string;
  examples?: Array<{ id: string; name?: string }>;
  /** Only for an update: each field's new value, or null where it is cleared. */
  sets?: Record<string, string | null>;
};

/** About deletes, and about records that a condition has picked. It is a "delete" if any step deletes. */
export type ChangeQuestion = {
  type: 'delete' | 'update';
  org: { username: string; instanceUrl: string };
  steps: Change[];
};

const needsConsent = ({ operation, where }: Step): boolean => isDelete(operation) || where !== undefined;

const cannotAsk = ({ operation }: Step): Error =>
  isDelete(operation)
    ? messages.createError('error.deleteNeedsConsent', [], [], 2)
    : whereMessages.createError('error.needsConsent', [], [], 2);

/** Before anything is read. */
export function refuseUnasked({ record }: RunStore, { confirm }: Host): void {
  const step = record.plan.steps.find(needsConsent);
  if (step && !confirm && !record.consent.noPrompt) throw cannotAsk(step);
}

/** Changes that the user has agreed to beforehand are only announced. */
export async function confirmChanges(
  steps: StepRows[],
  org: ConnectedOrg,
  host: Host,
  isAgreed: boolean,
): Promise<void> {
  const changes: Change[] = [];
  for (const rows of steps.filter(({ step }) => needsConsent(step))) {
    const { succeeded, unknown, skipped } = rows.outcomes.tally;
    const left = rows.count - succeeded - unknown - skipped;
    if (left === 0) continue;
    if (!isAgreed && !host.confirm) throw cannotAsk(rows.step);
    const sets = isDelete(rows.step.operation) ? undefined : newValuesOf(rows);
    if (isAgreed && !host.onEvent) continue;
    const { operation, where } = rows.step;
    changes.push({
      object: rows.object.name,
      rows: left,
      isHard: operation === 'hardDelete',
      cascades: sets ? [] : await countCascades(rows, org),
      ...(where !== undefined && { where, examples: await examplesOf(rows, org), sets }),
    });
  }
  if (changes.length === 0) return;
  const { username, instanceUrl } = org.client.session;
  const type = changes.every(({ sets }) => sets) ? 'update' : 'delete';
  const question: ChangeQuestion = { type, org: { username, instanceUrl }, steps: changes };
  if (isAgreed) host.onEvent?.(question);
  else if (!(await host.confirm?.(question)))
    throw type === 'delete'
      ? messages.createError('error.deleteDeclined')
      : whereMessages.createError('error.declined');
}

const firstRows = ({ file }: StepRows): string[][] =>
  [...file.each(() => true).take(MOST_EXAMPLES)].map(({ cells }) => cells);

/** As they will be sent. One that would fail every row is refused instead. */
function newValuesOf(rows: StepRows): Change['sets'] {
  const [cells] = firstRows(rows);
  const entries = rows.columns
    .filter((column) => column !== rows.identity)
    .map((column) => {
      const value = column.valueOf(cells, 0);
      if (value instanceof BadCell)
        throw whereMessages.createError('error.badConstant', [rows.object.name, column.column, value.reason]);
      return [column.lookup ? column.column : column.field.name, value === CLEAR ? null : value] as const;
    });
  return Object.fromEntries(entries);
}

async function examplesOf(rows: StepRows, { client }: ConnectedOrg): Promise<Change['examples']> {
  const ids = firstRows(rows).map(([id]) => id);
  const field = rows.object.fields.find(({ nameField }) => nameField)?.name;
  const soql = `SELECT Id, ${field} FROM ${rows.object.name} WHERE Id IN (${ids.map(soqlText).join(',')})`;
  const records = field ? await unlessRefused(query<Record<string, string | null>>(client, soql)) : [];
  return ids.map((id) => ({ id, name: (field && records?.find(({ Id }) => Id === id)?.[field]) ?? undefined }));
}
