import { setImmediate as nextTurn } from 'node:timers/promises';
import { CLEAR } from '../mapping/columns/binding.js';
import type { Uncompared } from '../mapping/comparing/uncompared.js';
import { listOf } from '../model/listOf.js';
import { type Difference, Differences } from '../results/differences.js';
import type { StartListing } from '../results/listing.js';
import type { StepRows } from '../rows/stepRows.js';
import type { RecordHistory, RunHistory } from '../run/history/runHistory.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Field } from '../salesforce/describe.js';
import { AmountTotal } from './amountTotal.js';
import { FieldChecks } from './fieldChecks.js';
import { withRecords } from './storedRecords.js';

/** A record that the run deleted is the same when it is gone, and different when it is not. */
export type RecordCounts = { same: number; different: number; missing: number };

export type StepCheck = {
  /** A record that several steps wrote counts under the last. */
  records: RecordCounts;
  /** The different records that the run deleted. */
  notDeleted: number;
  fields: Array<{ field: string; different: number; examples: Difference[] }>;
  /** Exact decimals. A missing record adds to `sent` alone. */
  totals: Array<{ field: string; sent: string; stored: string }>;
  uncompared: Uncompared[];
};

const RECORDS_IN_A_TURN = 10_000;

const isAmount = ({ type }: Field): boolean => type === 'currency' || type === 'double';

/** Most records have one row, which spares gathering their fields' whole history. */
function eachLastSent(record: RecordHistory, visit: (field: Field, sent: string | undefined) => void): void {
  const { step, row, cells } = record.mentions[0];
  if (record.mentions.length === 1) step.eachSent(row, cells, visit);
  else for (const { field, sent } of record.fields) visit(field, sent);
}

/** Compares the records that a step was the last to write with what the org holds. */
export async function checkStep(
  history: RunHistory,
  rows: StepRows,
  org: ConnectedOrg,
  list?: StartListing,
): Promise<StepCheck> {
  const checks = await FieldChecks.of(rows, history.steps, org);
  const differences = new Differences(rows.step.name, checks.columns, list);
  const [totals, uncompared] = [new Map<string, AmountTotal>(), new Map<string, Uncompared['reason']>()];
  const records = { same: 0, different: 0, missing: 0 };
  let notDeleted = 0;

  const judge = (written: RecordHistory, record?: string[]): keyof RecordCounts => {
    const { id, line, effect } = written;
    if (effect === 'deleted') {
      if (!record) return 'same';
      differences.inRecord('present', line, id);
      notDeleted++;
      return 'different';
    }
    let isSame = true;
    eachLastSent(written, (field, sent) => {
      const check = checks.of(field);
      if ('reason' in check || sent === undefined) {
        uncompared.set(field.name, 'reason' in check ? check.reason : 'unreadable');
        return;
      }
      const file = sent === CLEAR ? '' : sent;
      const stored = record?.[check.place] ?? '';
      if (isAmount(field)) {
        if (!totals.has(field.name)) totals.set(field.name, new AmountTotal());
        totals.get(field.name)?.add(file, stored);
      }
      if (!record || check.holds(sent, stored)) return;
      differences.inField(field.name, { line, id, org: stored, file });
      isSame = false;
    });
    if (!record) differences.inRecord('missing', line, id);
    return !record ? 'missing' : isSame ? 'same' : 'different';
  };

  const keys = (): Iterable<string[]> => history.ids(rows.index).map((id) => listOf(id));
  await withRecords(org, rows, { fields: checks.names, count: rows.count, keys }, async (current) => {
    let seen = 0;
    for (const record of history.records(rows.index)) {
      // Nobody knows which values the record of an unknown row should have.
      if (!record.isUncertain) records[judge(record, current.find([record.id]).at(0))]++;
      if (++seen % RECORDS_IN_A_TURN === 0) await nextTurn();
    }
  });

  return {
    records,
    notDeleted,
    fields: checks.names
      .map((name) => differences.of(name))
      .map(({ field, set, changed, cleared, examples }) => ({ field, different: set + changed + cleared, examples }))
      .filter(({ different }) => different > 0),
    totals: [...totals].map(([field, { sums }]) => ({ field, ...sums })),
    uncompared: [...uncompared].map(([field, reason]) => ({ field, reason })),
  };
}
