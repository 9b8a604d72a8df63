import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Binding } from '../mapping/columns/binding.js';
import { placesOf } from '../mapping/columns/mapping.js';
import { messages } from '../mapping/shaping/shapingMessages.js';
import { readTableFile, tableFilesOf, type Tables, withTableFiles, withTables } from '../mapping/shaping/tableFiles.js';
import { detailedColumns, keyReader } from '../mapping/shaping/valueTable.js';
import { hasRecord, RowState, stateOf } from '../model/outcome.js';
import type { Step } from '../model/plan.js';
import { quoted } from '../model/quoted.js';
import { readPlanFile } from '../plan/planFile.js';
import type { StoredRows } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import { renamePatiently } from '../store/windowsFiles.js';

const MOST_NAMED = 5;

const pathOf = (store: RunStore, index: number): string => store.pathOf(`step-${index}.tables.json`);

const readCopy = (store: RunStore, index: number): Tables =>
  JSON.parse(readFileSync(pathOf(store, index), 'utf8')) as Tables;

function writeCopy(store: RunStore, index: number, tables: Tables): void {
  const path = pathOf(store, index);
  writeFileSync(`${path}.new`, JSON.stringify(tables), { flush: true });
  renamePatiently(`${path}.new`, path);
}

/** Keeps the tables of values that `bindings` have read from files, so that an edit cannot move a resumed run. */
export function copyTables(store: RunStore, index: number, bindings: Binding[]): void {
  const inFiles = new Map(tableFilesOf(store.record.plan.steps[index]));
  const step = bindings[0]?.shaping?.table.step;
  if (!step || inFiles.size === 0) return;
  const tables = detailedColumns(step).flatMap(([column, { values }]) =>
    inFiles.has(column) ? [[column, values]] : [],
  );
  writeCopy(store, index, Object.fromEntries(tables) as Tables);
}

/** The step with the run's copies in place of the files of its tables. */
export function withCopiedTables(store: RunStore, index: number): Step {
  const step = store.record.plan.steps[index];
  return store.record.steps[index].rows && tableFilesOf(step).length > 0
    ? withTables(step, readCopy(store, index))
    : step;
}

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
  const [before, after] = [old, now].map(
    (entries) => new Map(Object.entries(entries).map(([key, value]) => [key.trim(), value])),
  );
  const kept = [...(await savedKeys(store, index, column))].filter((key) => before.get(key) !== after.get(key));
  for (const key of kept) {
    const entry = before.get(key);
    if (entry === undefined) after.delete(key);
    else after.set(key, entry);
  }
  store.note(messages.getMessage('note.newTable', [name, path]));
  const named = kept.slice(0, MOST_NAMED).map(quoted).join(', ') + (kept.length > MOST_NAMED ? ', ...' : '');
  if (named) store.note(messages.getMessage('note.keptEntries', [name, named, path]));
  return Object.fromEntries(after);
}

async function savedKeys(store: RunStore, index: number, column: string): Promise<Set<string>> {
  const stored = store.record.steps[index].rows as StoredRows;
  const keyOf = keyReader(store.record.plan.steps[index], stored.header, placesOf(stored.header, column));
  const { byRow } = store.outcomes(index);
  const keys = new Set<string>();
  const mayBeSaved = (row: number): boolean => hasRecord(byRow[row]) || stateOf(byRow[row]) === RowState.unknown;
  await store.rowFile(stored).scan((cells) => keys.add(keyOf(cells)), mayBeSaved);
  return keys;
}
