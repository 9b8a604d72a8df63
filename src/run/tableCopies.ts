import { readFileSync, writeFileSync } from 'node:fs';
import type { Binding } from '../mapping/columns/binding.js';
import { tableFilesOf, type Tables, withTables } from '../mapping/shaping/tableFiles.js';
import { detailedColumns } from '../mapping/shaping/valueTable.js';
import type { Step } from '../model/plan.js';
import type { RunStore } from '../store/runStore.js';
import { renamePatiently } from '../store/windowsFiles.js';

const pathOf = (store: RunStore, index: number): string => store.pathOf(`step-${index}.tables.json`);

export const readCopy = (store: RunStore, index: number): Tables =>
  JSON.parse(readFileSync(pathOf(store, index), 'utf8')) as Tables;

export function writeCopy(store: RunStore, index: number, tables: Tables): void {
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
