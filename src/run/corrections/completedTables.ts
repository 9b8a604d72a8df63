import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { placesOf } from '../../mapping/columns/mapping.js';
import { messages } from '../../mapping/shaping/shapingMessages.js';
import { readTableFile, tableFilesOf, type Tables, withTableFiles } from '../../mapping/shaping/tableFiles.js';
import { detailedColumns, entriesOf, keyReader } from '../../mapping/shaping/valueTable.js';
import { mayBeSaved } from '../../model/outcome.js';
import { quoted } from '../../model/quoted.js';
import { firstFew, asSeen } from '../../model/text.js';
import { readPlanFile } from '../../plan/planFile.js';
import type { StoredRows } from '../../store/runRecord.js';
import type { RunStore } from '../../store/runStore.js';
import { readCopy, writeCopy } from '../tableCopies.js';

const MOST_NAMED = 5;

/** For a retry: takes the tables as they are now, where their files or the plan's still exist. */
export async function takeCompletedTables(store: RunStore): Promise<void> {
  for (const [index, step] of store.record.plan.steps.entries()) {
    for (const [column, path] of tableFilesOf(step).filter(([, each]) => existsSync(each))) {
      const [tables, table] = [readCopy(store, index), await readTableFile(step, path)];
      if (isDeepStrictEqual(table, tables[column])) continue;
      const values = await completed({ store, index, column, path }, tables[column], table);
      writeCopy(store, index, { ...tables, [column]: values });
    }
    await takeFromPlanFile(store, index);
  }
}

/** The plan file is read only for the sake of rows that a table has failed, and only for what the error advises. */
async function takeFromPlanFile(store: RunStore, index: number): Promise<void> {
  const { file: path, steps } = store.record.plan;
  const wasFailed = Object.values(store.tally(index).causes).some(({ code }) => code === 'UNMAPPED_VALUE');
  if (!path || !wasFailed || !existsSync(path)) return;
  const step = steps[index];
  const edited = (await readPlanFile(path)).steps.find(({ name, file }) => name === step.name && file === step.file);
  const editedColumns = new Map(edited ? detailedColumns(await withTableFiles(edited)) : []);
  for (const [column, details] of detailedColumns(step)) {
    const { values, otherwise, keepOthers } = editedColumns.get(column) ?? {};
    if (!details.values || typeof values !== 'object') continue;
    if (details.otherwise === undefined && !details.keepOthers) Object.assign(details, { otherwise, keepOthers });
    if (typeof details.values === 'object' && !isDeepStrictEqual(values, details.values))
      details.values = await completed({ store, index, column, path }, details.values, values);
  }
}

type TablePlace = { store: RunStore; index: number; column: string; path: string };

/** What saved rows were sent must stay known, or verify and undo would take it for someone else's change. */
async function completed(
  { store, index, column, path }: TablePlace,
  old: Tables[string],
  now: Tables[string],
): Promise<Tables[string]> {
  const { name } = store.record.plan.steps[index];
  const [before, after] = [old, now].map(entriesOf);
  const kept = [...(await savedKeys(store, index, column))].filter((key) => before.get(key) !== after.get(key));
  for (const key of kept) {
    const entry = before.get(key);
    if (entry === undefined) after.delete(key);
    else after.set(key, entry);
  }
  store.note(messages.getMessage('note.newTable', [name, path]));
  const named = firstFew(kept.map(quoted), MOST_NAMED);
  if (named) store.note(messages.getMessage('note.keptEntries', [name, named, path]));
  return Object.fromEntries(after);
}

async function savedKeys(store: RunStore, index: number, column: string): Promise<Set<string>> {
  const stored = store.record.steps[index].rows as StoredRows;
  const keyOf = keyReader(store.record.plan.steps[index], stored.header, placesOf(stored.header, column));
  const { byRow } = store.outcomes(index);
  const keys = new Set<string>();
  const isWanted = (row: number): boolean => mayBeSaved(byRow[row]);
  await store.rowFile(stored).scan((cells) => keys.add(asSeen(keyOf(cells))), isWanted);
  return keys;
}
