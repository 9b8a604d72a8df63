import { unlessRefused } from '../model/errors.js';
import { CREATED } from '../model/outcome.js';
import { KeyIndex } from '../rows/keyIndex.js';
import { earlierStep } from '../run/repeats/earlierStep.js';
import { withArchived } from '../salesforce/archived.js';
import { fieldNamed } from '../salesforce/describe.js';
import { streamQuery } from '../salesforce/query/streamQuery.js';
import { query, soqlText } from '../salesforce/query.js';
import { InsertedRows } from '../store/insertedRows.js';
import type { RunStore } from '../store/runStore.js';
import { orgTimesOfSteps } from '../transport/transports.js';
import type { ProofScope } from './proofs.js';

/** Records by Id, each with its Id, the checked fields, and when it was created. */
export type NewRecords = Map<string, string[]>;

/** A batch that the run has lost sight of may have gone on for this long. */
const LONGEST_BATCH_MS = 15 * 60_000;
/** The org tells its time, and stamps its records, to the second. */
const GRAIN_MS = 1000;

const soqlTime = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;

/** The records that the run's user created while the step was in the org, and that no row of any run accounts for. */
export async function unexplainedRecords({ store, org, rows, checks }: ProofScope): Promise<NewRecords> {
  const { object } = rows;
  const records: NewRecords = new Map();
  const batches = store.journal.timeline().filter(({ step }) => step === rows.index);
  const userQuery = `SELECT Id FROM User WHERE Username = ${soqlText(store.record.org.username)}`;
  const user = (await unlessRefused(query<{ Id: string }>(org.client, userQuery)))?.at(0);
  if (!user || batches.length === 0 || !fieldNamed(object, 'CreatedDate')) return records;

  const ahead = org.client.clockAheadMs;
  const told = (await orgTimesOfSteps(store.journal, org.client, [rows.index])).get(rows.index);
  const from = told?.from ?? batches[0].sentAt + ahead;
  const to = batches.reduce((last, { endedAt }) => Math.max(last, endedAt + ahead), told?.to ?? 0) + LONGEST_BATCH_MS;
  const made = `CreatedById = ${soqlText(user.Id)} AND CreatedDate >= ${soqlTime(from)} AND CreatedDate <= ${soqlTime(to)}`;
  const { where, allRows } = withArchived(object.name, made);
  const fields = [...new Set(['Id', ...checks.names, 'CreatedDate'])];
  const selection = { object: object.name, fields, clauses: `WHERE ${where}`, count: rows.count, allRows };
  // The step's own records may be millions, so they are never held.
  const { outcomes } = rows;
  const own = new KeyIndex(rows.count, (row) => outcomes.idOf(row));
  outcomes.byRow.forEach((outcome, row) => outcome & CREATED && own.add(outcomes.idOf(row), row));
  const keep = (record: string[]): unknown => own.last(record[0]) < 0 && records.set(record[0], record);
  await unlessRefused(streamQuery(org, selection, keep));

  const createdAt = (record: string[]): number => Date.parse(record[fields.indexOf('CreatedDate')]) - ahead;
  dropExplained(store, rows.index, object.name, records, createdAt);
  return records;
}

function dropExplained(
  own: RunStore,
  ownStep: number,
  object: string,
  records: NewRecords,
  createdAt: (record: string[]) => number,
): void {
  const { state, record } = own;
  const inserted = new InsertedRows(state, record.org.id, object);
  for (const load of state.index.loadsOf(record.org.id, object)) {
    if (records.size === 0) return;
    if (!/^(in|up)sert$/.test(load.operation) || (load.runId === own.id && load.step === ownStep)) continue;
    const isKept = state.lookAt(load.runId, (store) => {
      const outcomes = store.outcomes(load.step);
      outcomes.byRow.forEach((outcome, row) => outcome & CREATED && records.delete(outcomes.idOf(row)));
      // Its own unknown rows may have made whatever was created while it was at work.
      if (store.tally(load.step).unknown + store.journal.totals(load.step).rowsInFlight === 0) return true;
      for (const [id, each] of records) {
        const at = createdAt(each);
        if (store.journal.hadBatchBetween(at - LONGEST_BATCH_MS, at + 2 * GRAIN_MS)) records.delete(id);
      }
      return true;
    });
    if (isKept || !inserted.has(load)) continue;
    const cleaned = earlierStep(state, inserted, load);
    for (let row = 0; row < cleaned.rows; row++) records.delete(cleaned.idOf(row));
  }
}
