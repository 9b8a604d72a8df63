import { unlessRefused } from '../model/errors.js';
import { CREATED, OutcomeList, RowState, SKIPPED, stateOf } from '../model/outcome.js';
import { findKeyParents } from '../rows/current/keyParents.js';
import { sharedKeyOf } from '../rows/current/recordKeys.js';
import type { StepRows } from '../rows/stepRows.js';
import { RunHistory } from '../run/history/runHistory.js';
import { messages } from '../run/messages.js';
import type { PlanProvider } from '../run/planProvider.js';
import { releaseAnswered } from '../run/reconcile.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunStore } from '../store/runStore.js';
import { FieldChecks } from './fieldChecks.js';
import { type Doubt, proofsOf } from './proofs.js';

const hasUnknownRows = (store: RunStore): boolean =>
  store.record.steps.some((_, step) => store.tally(step).unknown > 0);

/**
 * Records as saved the unknown rows that the org proves to be, and gives their number. It leaves alone a run that another
 * process drives, and rows in batches that `resume` has yet to ask about.
 */
export async function settleUnknownRows(
  { state, id }: RunStore,
  org: ConnectedOrg,
  provider: PlanProvider,
): Promise<number> {
  // Opened anew, so that the lock is held no longer than this takes.
  const settled = await state.visit(id, async (store) => {
    if (!hasUnknownRows(store) || !store.tryLock()) return 0;
    const history = await RunHistory.of(store, org, provider);
    let count = 0;
    for (const rows of history.steps.filter(({ outcomes }) => outcomes.tally.unknown > 0))
      count += await settleStep(store, org, history, rows);
    releaseAnswered({ store });
    if (count > 0 && store.journal.held().length === 0) {
      const note = messages.getMessage('note.held', [store.id]);
      store.save(() => (store.record.notes = store.record.notes.filter((text) => text !== note)));
    }
    return count;
  });
  return settled ?? 0;
}

async function settleStep(store: RunStore, org: ConnectedOrg, history: RunHistory, rows: StepRows): Promise<number> {
  const { byRow } = rows.outcomes;
  const inFlight = store.rowsInFlight(rows.index);
  const isUnknown = (row: number): boolean =>
    stateOf(byRow[row]) === RowState.unknown && !(byRow[row] & SKIPPED) && !inFlight[row];
  const checks = await FieldChecks.of(rows, history.steps, org);
  const rowsFor = await rowsOfRecords(rows, org);
  // Rows that share a key are judged together, also when the run never learned their record's Id.
  const unknown = history.records(rows.index).filter(({ row }) => isUnknown(row));
  const doubts = [...Map.groupBy(unknown, ({ row }) => rowsFor(row)[0]).values()].map((same): Doubt => {
    const { row, id, wasLive } = same[same.length - 1];
    const lastValues = new Map(same.flatMap(({ fields }) => fields.map((each) => [each.field.name, each] as const)));
    return { row, id, wasLive, fields: [...lastValues.values()] };
  });

  const list = new OutcomeList();
  for (const { row: last, id, isCreated } of await proofsOf(doubts, { store, org, rows, checks })) {
    const all = rowsFor(last);
    const wasCounted = all.some((row) => byRow[row] & CREATED);
    all.filter(isUnknown).forEach((row, place) => {
      const created = isCreated && !wasCounted && place === 0 ? CREATED : byRow[row] & CREATED;
      list.add(row, RowState.saved | created, id);
    });
  }
  rows.outcomes.commit(list);
  return list.rows.length;
}

/** Gives the rows that are for the same record as a row. */
async function rowsOfRecords(rows: StepRows, org: ConnectedOrg): Promise<(row: number) => number[]> {
  const key = rows.match
    ? sharedKeyOf(rows.match, await unlessRefused(findKeyParents(rows, org)))
    : rows.identity && rows.keyOn(rows.identity.field);
  if (!key) return (row) => [row];
  const index = await rows.indexBy(key);
  return (row) => {
    const text = index.earlier ? key.of(rows.file.at(row).cells) : '';
    return text === '' ? [row] : index.all(text);
  };
}
