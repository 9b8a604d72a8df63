import { isDelete } from '../model/plan.js';
import { recordKeysOf } from '../rows/current/recordKeys.js';
import { mainPass } from '../rows/rounds/pass.js';
import type { StepRows } from '../rows/stepRows.js';
import type { RecordHistory } from '../run/history/runHistory.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { deletedAmong } from '../salesforce/deletedRecords.js';
import type { RunStore } from '../store/runStore.js';
import type { FieldChecks } from './fieldChecks.js';
import { keylessProofs } from './keylessProofs.js';
import { type NewRecords, unexplainedRecords } from './newRecords.js';
import { withRecords } from './storedRecords.js';

export type ProofScope = { store: RunStore; org: ConnectedOrg; rows: StepRows; checks: FieldChecks };

/** A record whose last row is unknown. */
export type Doubt = Pick<RecordHistory, 'row' | 'id' | 'wasLive' | 'fields'>;

/** The record that shows a row to be saved. */
export type Proof = { row: number; id: string; isCreated: boolean };

/** Finding no proof proves nothing. */
export async function proofsOf(doubts: Doubt[], scope: ProofScope): Promise<Proof[]> {
  const { rows } = scope;
  const { identity, step } = rows;
  if (isDelete(step.operation))
    return deleteProofs(
      doubts.filter(({ id }) => id !== ''),
      scope,
    );

  const mayCreate = step.operation === 'insert' || step.operation === 'upsert';
  const made = mayCreate ? await unexplainedRecords(doubts, scope) : undefined;
  const hasKey = identity !== undefined && identity.field.type !== 'id';
  const { byId = [], others = [] } = Object.groupBy(doubts, ({ id }) => (id === '' ? 'others' : 'byId'));
  const proofs = await namedProofs(byId, scope, made);
  if (hasKey) return [...proofs, ...(await namedProofs(others, scope, made, { byKey: true }))];
  for (const { id } of proofs) made?.delete(id);
  return [...proofs, ...keylessProofs(others, scope, made ?? new Map<string, string[]>())];
}

/** The row names its record, which holds every value that was sent. */
async function namedProofs(
  doubts: Doubt[],
  { org, rows, checks }: ProofScope,
  made?: NewRecords,
  { byKey = false } = {},
): Promise<Proof[]> {
  if (doubts.length === 0) return [];
  const recordKeys = byKey ? recordKeysOf(mainPass(rows), new Map()) : undefined;
  const keys = doubts.map(({ id, row }) => {
    const key = recordKeys?.of(rows.file.at(row).cells, row);
    return Array.isArray(key) ? key : [id];
  });
  const request = { by: recordKeys?.by[0], fields: checks.names, count: keys.length, keys: () => keys };
  return withRecords(org, rows, request, (current) =>
    doubts.flatMap(({ row, fields, wasLive }, place) => {
      const found = current.find(keys[place]);
      const [record, rival] = recordKeys?.meant(keys[place], found, current.columns) ?? found;
      if (!record || rival || !checks.areHeld(fields, record)) return [];
      const isCreated = wasLive !== true && made?.has(record[0]) === true;
      // In a record that was there before, a value that cannot be compared may be the very one that is not saved.
      return isCreated || checks.areComparable(fields) ? { row, id: record[0], isCreated } : [];
    }),
  );
}

/** A record that no query finds may only be hidden, so the org must show it as deleted. */
async function deleteProofs(doubts: Doubt[], { org, rows }: ProofScope): Promise<Proof[]> {
  const isDeleted = await deletedAmong(
    org.client,
    rows.object,
    doubts.map(({ id }) => id),
  );
  return doubts.filter(({ id }) => isDeleted(id)).map(({ row, id }) => ({ row, id, isCreated: false }));
}
