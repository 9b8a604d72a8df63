import { hasRecord } from '../model/outcome.js';
import { RecordMap } from '../store/recordMap.js';
import type { OrgLogin } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { StateFolder } from '../store/stateFolder.js';
import { messages } from './messages.js';

// The record map is never written while a run loads. It is derived from the runs' outcomes, which survive any crash.

/** It only looks at a load, as `diff` does: it asks nothing, and leaves nothing behind. */
export const isScratch = ({ state, id }: RunStore): boolean => !state.hasRun(id);

/** A scratch run gets a copy in its own folder, which it may change as a real one would. */
export function openMapOf(store: RunStore): RecordMap {
  const { state, record } = store;
  const [source, target] = [(record.source as OrgLogin).id, record.org.id];
  return isScratch(store)
    ? RecordMap.copy(state, new StateFolder(store.pathOf('state')), source, target)
    : new RecordMap(state, source, target);
}

/** Lets a migration start or go on, unless another between its orgs could then make the same records. */
export function claimOrgs(store: RunStore): void {
  withMapOf(store, (map) =>
    map.atomically(() => {
      const obstacle = obstacleTo(store, map);
      if (obstacle) throw obstacle;
      map.saveRun({ id: store.id, isAbsorbed: false, isDoubtful: false });
    }),
  );
}

/** Why a run may not start or go on. */
export function obstacleTo({ state, id: ownId }: RunStore, map: RecordMap): Error | undefined {
  let isLater = false;
  for (const { id } of map.runs()) {
    const undoId = state.lookAt(id, ({ record }) => record.undoneBy);
    if (undoId && state.lookAt(undoId, ({ isFinished }) => !isFinished))
      return messages.createError('error.unfinishedUndo', [undoId, id], [undoId, undoId]);
    if (id === ownId) isLater = true;
    else if (state.lookAt(id, isUnderWay)) return messages.createError('error.unfinishedMigration', [id], [id, id]);
    else if (isLater && state.index.hasLoads(id)) return messages.createError('error.laterMigration', [ownId, id]);
  }
  return undefined;
}

/** Brings the map up to date with all runs but one. It is in doubt if the last may have made records that it lacks. */
export function updateRecordMap(state: StateFolder, map: RecordMap, ownRunId?: string): { isInDoubt: boolean } {
  return map.atomically(() => {
    const started = (): ReturnType<RecordMap['runs']> =>
      map.runs().filter(({ id }) => id !== ownRunId && state.index.hasLoads(id));
    for (const { id } of started().filter(({ isAbsorbed }) => !isAbsorbed)) {
      const wasFound = state.lookAt(id, (store) => (addToMap(map, store), true));
      if (!wasFound) map.saveRun({ id, isAbsorbed: true, isDoubtful: true });
    }
    return { isInDoubt: started().at(-1)?.isDoubtful ?? false };
  });
}

/** Keeps what a finished run has saved, before its folder goes. */
export function keepRecordMap(store: RunStore): void {
  withMapOf(store, (map) => {
    if (map.runs().some(({ id, isAbsorbed }) => id === store.id && !isAbsorbed)) addToMap(map, store, true);
  });
}

/** One that has stopped before its first batch holds nobody up. It cannot be resumed once another has started. */
const isUnderWay = (store: RunStore): boolean =>
  store.isDriven || (!store.isFinished && store.record.steps.some((_, step) => store.journal.totals(step).batches > 0));

function addToMap(map: RecordMap, store: RunStore, isLastChance = false): void {
  const isDoubtful = store.record.plan.steps.some(
    ({ operation }, step) =>
      operation === 'insert' && store.tally(step).unknown + store.journal.totals(step).rowsInFlight > 0,
  );
  // `verify` may yet settle the unknown rows.
  const isAbsorbed = isLastChance || (store.isFinished && !store.isDriven && !isDoubtful);
  const isOutdated =
    map.runs().findLast(({ id }) => id === store.id || store.state.index.hasLoads(id))?.id !== store.id;
  map.saveRun({ id: store.id, isAbsorbed, isDoubtful }, savedPairs(store), isOutdated);
}

/** A migration's rows start with their source Id. */
function* savedPairs(store: RunStore): Generator<[string, string]> {
  const isUndone = store.state.index.isUndone(store.id);
  for (const [step, { rows }] of store.record.steps.entries()) {
    if (!rows || store.tally(step).withRecord === 0) continue;
    // It may have been undone for finding the wrong records. What it made counts, since an undo may leave that.
    if (isUndone && store.record.plan.steps[step].operation !== 'insert') continue;
    const outcomes = store.outcomes(step);
    let row = 0;
    for (const { cells } of store.rowFile(rows).each(() => true)) {
      if (hasRecord(outcomes.byRow[row]) && outcomes.idOf(row)) yield [cells[0], outcomes.idOf(row)];
      row++;
    }
  }
}

function withMapOf(store: RunStore, use: (map: RecordMap) => void): void {
  if (!store.record.source || isScratch(store)) return;
  const map = openMapOf(store);
  try {
    use(map);
  } finally {
    map.close();
  }
}
