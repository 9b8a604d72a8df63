import { unlessRefused } from '../model/errors.js';
import { CREATED } from '../model/outcome.js';
import { KeyIndex } from '../rows/keyIndex.js';
import { makersOf } from '../run/outcomes/recordMakers.js';
import { withArchived } from '../salesforce/archived.js';
import { userIdOf } from '../salesforce/currentUser.js';
import { fieldNamed } from '../salesforce/describe.js';
import { recordsWhere } from '../salesforce/query/recordsWhere.js';
import { soqlText, soqlTime } from '../salesforce/query.js';
import { LONGEST_BATCH_MS } from '../transport/landing.js';
import { orgTimesOfSteps } from '../transport/orgTimes.js';
import type { Doubt, ProofScope } from './proofs.js';

/** Records by Id, each with its Id, the checked fields, and when it was created. */
export type NewRecords = Map<string, string[]>;

/** The records that the run's user created while the step was in the org, and that no row of any run accounts for. */
export async function unexplainedRecords(
  doubts: Doubt[],
  { store, org, rows, checks }: ProofScope,
): Promise<NewRecords> {
  const { object } = rows;
  const records: NewRecords = new Map();
  const batches = store.journal.timeline().filter(({ step }) => step === rows.index);
  const user = await userIdOf(org.client, store.record.org.username);
  if (!user || batches.length === 0 || !fieldNamed(object, 'CreatedDate')) return records;

  const ahead = org.client.clockAheadMs;
  const told = (await orgTimesOfSteps(store.journal, org.client, [rows.index])).get(rows.index);
  const from = told?.from ?? batches[0].sentAt + ahead;
  const to = batches.reduce((last, { endedAt }) => Math.max(last, endedAt + ahead), told?.to ?? 0) + LONGEST_BATCH_MS;
  const made = `CreatedById = ${soqlText(user)} AND CreatedDate >= ${soqlTime(from)} AND CreatedDate <= ${soqlTime(to)}`;
  const fields = [...new Set(['Id', ...checks.names, 'CreatedDate'])];
  const sentTo = (name: string): string[] =>
    doubts.flatMap((doubt) => doubt.fields.find(({ field }) => field.name === name)?.sent ?? []);
  const search = { object: object.name, fields, count: rows.count, sentTo, ...withArchived(object.name, made) };
  // The step's own records may be millions, so they are never held.
  const { outcomes } = rows;
  const own = new KeyIndex(rows.count, (row) => outcomes.idOf(row));
  outcomes.byRow.forEach((outcome, row) => outcome & CREATED && own.add(outcomes.idOf(row), row));
  const keep = (record: string[]): unknown => own.last(record[0]) < 0 && records.set(record[0], record);
  await unlessRefused(recordsWhere(org, search, keep));

  const stamp = fields.indexOf('CreatedDate');
  const createdAt = new Map([...records].map(([id, record]) => [id, Date.parse(record[stamp]) - ahead]));
  for (const id of makersOf(store, { step: rows.index, object: object.name }, createdAt).keys()) records.delete(id);
  return records;
}
