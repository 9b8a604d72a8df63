import { measuringOnly } from '../analysis/preview.js';
import { standIn } from '../analysis/standIns.js';
import type { LockPlan } from '../locks/lockPlan.js';
import { longId, looksLikeId } from '../model/ids.js';
import { CREATED, ID_LENGTH, RowState, UNLINKED } from '../model/outcome.js';
import { isDelete } from '../model/plan.js';
import type { RoundRecords } from '../rows/current/roundRecords.js';
import { skipsUnchanged } from '../rows/current/unchanged.js';
import { linkedBefore } from '../rows/references/linkOrder.js';
import { linkingPass, mainPass, type Pass } from '../rows/rounds/pass.js';
import { RoundOutcomes } from '../rows/rounds/roundOutcomes.js';
import { RoundPicker, type Selection } from '../rows/rounds/roundPicker.js';
import { type RoundScope, type RoundStage, scopeOf } from '../rows/rounds/roundStage.js';
import type { StepRows } from '../rows/stepRows.js';
import { prepareRound } from '../run/prepareRound.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { deletedAmong } from '../salesforce/deletedRecords.js';
import type { RunStore } from '../store/runStore.js';
import { findHolders, foreseeingFailures } from './foresee.js';
import { messages } from './messages.js';
import { afterSteps } from './plannedParents.js';
import { PlannedRecords } from './plannedRecords.js';
import type { StepChanges } from './stepChanges.js';

/** Nothing is batched, but every parent is resolved, so that it can be compared. */
const NO_LOCKS: LockPlan = { sources: [], columns: [], locksOwnRecord: false, automation: 'none', needsId: () => true };

/** A record that the load has yet to create. It has an Id's length, and no query asks for it. */
const idToCome = (step: number, row: number): string => standIn(step, row).padEnd(ID_LENGTH, '~');

type DryStep = { changes: StepChanges; picker: RoundPicker; planned: PlannedRecords; isReadAgain: boolean };

/** Takes a scratch run through the rounds of a real one, and gives its lines the outcomes that the org would. */
export async function dryRun(store: RunStore, org: ConnectedOrg, steps: StepChanges[]): Promise<void> {
  const planned = new Map(steps.map(({ rows }) => [rows.object.name, new PlannedRecords()]));
  const order = steps.map(({ rows }) => rows);
  const drySteps: DryStep[] = [];
  const run = async (step: DryStep, pass: Pass): Promise<void> => {
    for (let selection; (selection = step.picker.next({ isLinking: pass.isLinking }));)
      await dryRound(store, org, step, pass, selection);
  };
  const link = async (rows: StepRows): Promise<void> => run(drySteps[order.indexOf(rows)], linkingPass(rows));
  for (const [place, changes] of steps.entries()) {
    const { object, columns, identity } = changes.rows;
    for (const column of columns) column.amendMatches = afterSteps(order);
    for (const earlier of linkedBefore(changes.rows, order)) await link(earlier);
    const picker = await RoundPicker.of(changes.rows, org);
    // Only what is read again is remembered, so that most loads keep nothing for a row.
    const isReadAgain =
      steps.slice(place + 1).some(({ rows }) => rows.object.name === object.name) ||
      (columns.some(({ field }) => field.unique && field !== identity?.field) && picker.repeatedKeys.length > 0);
    drySteps.push({ changes, picker, planned: planned.get(object.name) as PlannedRecords, isReadAgain });
    await run(drySteps[place], mainPass(changes.rows));
  }
  for (const rows of order) await link(rows);
}

async function dryRound(
  store: RunStore,
  org: ConnectedOrg,
  step: DryStep,
  pass: Pass,
  selection: Selection,
): Promise<void> {
  const { changes, planned } = step;
  const { isDue } = scopeOf(pass, selection, org, NO_LOCKS.needsId);
  const { read } = planned;
  const holders = await findHolders(pass, org, read, { isDue, path: store.pathOf('holders') });
  const gone = new Map<number, string>();
  try {
    await prepareRound(pass, selection, NO_LOCKS, org, {
      keepLines: measuringOnly,
      compares: true,
      read,
      standIn: (index, row) => store.outcomes(index).idOf(row) || idToCome(index, row),
      stages(scope, records) {
        const { identity, rows } = pass;
        if (identity && !records) throw messages.createError('error.unreadable', [rows.object.name, rows.step.name]);
        return [
          foreseeingFailures(scope, records, holders, step.picker),
          changes.stage(scope, records),
          saving(scope, records, step, gone),
        ];
      },
    });
  } finally {
    for (const { found } of holders.values()) found.dispose();
  }
  if (gone.size > 0) await settleGone(pass, org, planned, gone);
}

/** Stands in for the org. Unchanged lines go on to be held back, and deletes of no live record are put in `gone`. */
function saving(
  { pass, slots, outcomes }: RoundScope,
  records: RoundRecords | undefined,
  { planned, isReadAgain }: DryStep,
  gone: Map<number, string>,
): RoundStage {
  const { rows, isLinking } = pass;
  const [skips, deletes] = [skipsUnchanged(pass), isDelete(pass.operation)];
  return {
    take(line) {
      const { record, values, carried = [line.row] } = line;
      if (skips && records?.isUnchanged(line)) return true;
      if (deletes && !record) {
        for (const row of carried) gone.set(row, values[slots.findIndex(({ field }) => field.type === 'id')]);
        return false;
      }
      const id = isLinking ? rows.outcomes.idOf(line.row) : (record?.[0] ?? idToCome(rows.index, line.row));
      const state = line.isUnlinked ? RowState.pending | UNLINKED : RowState.saved;
      for (const row of carried) {
        const isCreated = !isLinking && !record && row === carried[0];
        outcomes.settle(row, state | (isCreated ? CREATED : rows.outcomes.byRow[row] & CREATED), id);
      }
      if (isReadAgain && deletes) planned.delete(id);
      else if (isReadAgain) planned.save(id, slots, values);
      return false;
    },
  };
}

/** A run counts a record that is in the Recycle Bin as deleted, and fails an Id that the org does not know. */
async function settleGone(
  pass: Pass,
  org: ConnectedOrg,
  planned: PlannedRecords,
  gone: Map<number, string>,
): Promise<void> {
  const { object } = pass.rows;
  const isDeleted = await deletedAmong(org.client, object, gone.values().filter(looksLikeId));
  const outcomes = new RoundOutcomes(pass);
  for (const [row, id] of gone) {
    if (isDeleted(id) || planned.hasDeleted(id)) outcomes.settle(row, RowState.saved, longId(id));
    else outcomes.fail(row, messages.getMessage('row.noRecord', [object.name]));
  }
  outcomes.commit();
}
