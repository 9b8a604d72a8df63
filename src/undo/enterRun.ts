import { setImmediate as nextTurn } from 'node:timers/promises';
import { UNCHANGED } from '../model/outcome.js';
import type { RecordHistory, RunHistory } from '../run/history/runHistory.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunStore } from '../store/runStore.js';
import { orgTimesOfSteps } from '../transport/orgTimes.js';
import { markerOfClearedLookups } from './clearedLookups.js';
import { enterDocuments } from './documents.js';
import { messages } from './messages.js';
import type { Change, RecordStore } from './recordStore.js';
import { atTheLatest, timesOfRows } from './saveTimes.js';

const ROWS_IN_A_TURN = 5000;
const COLUMNS = 'id, object, effect, changes, obstacle, savedAt, deletableFrom, level';

/** Enters what `run` did in the record store. Gives the fields that some record cannot get back, such as Account.Secret__c. */
export async function enterRun(
  records: RecordStore,
  run: RunStore,
  history: RunHistory,
  { client, schema }: ConnectedOrg,
): Promise<string[]> {
  const times = history.steps.map(({ index }) => timesOfRows(run, index));
  const lacksEvidence = ({ step, index, outcomes }: RunHistory['steps'][number]): boolean =>
    step.undo === false || !outcomes.byRow.some((_, row) => times[index](row) > 0);
  const wholeSteps = await orgTimesOfSteps(
    run.journal,
    client,
    history.steps.filter(lacksEvidence).map(({ index }) => index),
  );
  // The step's end stands in for a row whose own time was not kept.
  const timeOf = ({ step: { rows }, row }: RecordHistory['mentions'][number]): number =>
    times[rows.index](row) ||
    (rows.outcomes.byRow[row] & UNCHANGED ? 0 : atTheLatest(wholeSteps.get(rows.index)?.to ?? 0));

  const markIfCleared = await markerOfClearedLookups(run, history, schema);
  const lostFields = new Set<string>();
  const objects = new Map<string, number>();
  records.run(`CREATE TEMP TABLE arrival (rank, ${COLUMNS})`);
  const arrivals = records.batched('INSERT INTO arrival VALUES ?');
  let seen = 0;
  for (const record of history.records()) {
    if (++seen % ROWS_IN_A_TURN === 0) await nextTurn();
    const { object, step, wasLive } = record;
    const written = record.wasCreated ? [] : record.fields.filter(({ isWritten }) => isWritten);
    const changes = written.flatMap(({ field, old, sent }): Change[] =>
      old !== undefined && field.updateable ? [{ field: field.name, old, sent }] : [],
    );
    for (const change of changes) markIfCleared(record, change);
    const effect = effectOf(record, written.length);
    // Its stamp may be too close to its parent's to show that it will not come back with that.
    if (record.wasCreated && !effect) records.run('INSERT OR IGNORE INTO binned (id, isSure) VALUES (?, 1)', record.id);
    if (!effect) continue;
    if (changes.length > 0 || effect === 'deleted')
      for (const { field, old } of written)
        if (old === undefined || !field.updateable) lostFields.add(`${object.name}.${field.name}`);

    const deletableFrom = effect === 'deleted' && wasLive === undefined ? wholeSteps.get(step)?.from : 0;
    const obstacle = obstacleTo(record, effect, written.length > 0 && changes.length === 0, deletableFrom);
    if (!objects.has(object.name)) objects.set(object.name, objects.size);
    arrivals.add(
      objects.get(object.name) as number,
      record.id || messages.getMessage('info.rowWithoutId', [record.line, history.steps[step].step.name]),
      object.name,
      effect,
      changes.length > 0 ? JSON.stringify(changes) : '[]',
      obstacle ?? null,
      record.mentions.reduce((last, mention) => Math.max(last, timeOf(mention)), 0),
      deletableFrom ?? 0,
      // A standard price is loaded before the product's other prices, and can go only after them.
      object.name === 'PricebookEntry' && effect === 'created' ? history.steps.length - (record.createdIn ?? step) : 0,
    );
  }
  arrivals.flush();
  // The org gives records mostly in the order of their Ids. In the file's order, each would cost a page of the disk.
  records.run(`INSERT OR IGNORE INTO record (${COLUMNS}) SELECT ${COLUMNS} FROM arrival ORDER BY rank, id`);
  records.run('DROP TABLE arrival');
  await enterDocuments(records, client);
  return [...lostFields];
}

/** Undefined where the run has left nothing to take back. */
function effectOf(
  { id, effect, wasCreated, wasLive }: RecordHistory,
  writtenFields: number,
): 'created' | 'updated' | 'deleted' | undefined {
  if (effect === 'unchanged') return undefined;
  if (effect !== 'deleted') return !id || wasCreated ? 'created' : effect;
  if (wasCreated) return undefined;
  // A child that went with its parent comes back with it.
  return wasLive !== false ? effect : writtenFields > 0 ? 'updated' : undefined;
}

/** As the name of its message. */
function obstacleTo(
  record: RecordHistory,
  effect: string,
  lacksOldValues: boolean,
  deletableFrom?: number,
): string | undefined {
  if (!record.id) return 'unknownRecord';
  if (effect === 'updated') return lacksOldValues ? 'noOldValues' : undefined;
  const { deletable, undeletable } = record.object;
  if (effect === 'created') return deletable === false ? 'notDeletable' : undefined;
  if (record.isHardDeleted) return 'hardDeleted';
  if (undeletable === false) return 'notUndeletable';
  return deletableFrom === undefined ? 'maybeNotLive' : undefined;
}
