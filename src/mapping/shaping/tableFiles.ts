import type { Step } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { openFile, sheetsOf } from '../../source/openFile.js';
import { shownText } from '../../source/typedCell.js';
import { cellText } from './cellText.js';
import { messages } from './shapingMessages.js';
import { detailedColumns } from './valueTable.js';

/** The tables of values that a step has in files, by their column. */
export type Tables = Record<string, Record<string, string>>;

export const tableFilesOf = (step: Step): Array<[column: string, path: string]> =>
  detailedColumns(step).flatMap(([column, { values }]) => (typeof values === 'string' ? [[column, values]] : []));

/** The step with these tables in place of their files' names. */
export function withTables(step: Step, tables: Tables): Step {
  const inline = detailedColumns(step)
    .filter(([column]) => Object.hasOwn(tables, column))
    .map(([column, details]) => [column, { ...details, values: tables[column] }] as const);
  return { ...step, columns: { ...step.columns, ...Object.fromEntries(inline) } };
}

export async function withTableFiles(step: Step): Promise<Step> {
  const tables = [];
  for (const [column, path] of tableFilesOf(step)) tables.push([column, await readTableFile(step, path)] as const);
  return tables.length > 0 ? withTables(step, Object.fromEntries(tables)) : step;
}

/** With "otherwise" or "keepOthers", no row would fail to show it. `filled` is the step with its tables read. */
export const emptyTableNotes = (step: Step, filled: Step): string[] =>
  detailedColumns(filled).flatMap(([column, { values = {} }]) => {
    const path = new Map(tableFilesOf(step)).get(column);
    const isEmpty = path && Object.keys(values).length === 1;
    return isEmpty ? messages.getMessage('note.emptyTable', [step.name, quoted(column), path]) : [];
  });

export async function readTableFile(step: Step, path: string): Promise<Record<string, string>> {
  if ((await sheetsOf(path)).length > 1) throw messages.createError('error.tableSheets', [path]);
  const file = await openFile(path, { assumedEncoding: step.encoding ?? step.assumedEncoding });
  // One object with two keys would pass for a table with one entry.
  if (file.format === 'json') throw messages.createError('error.tableJson', [path]);
  if (file.header.length !== 2) throw messages.createError('error.tableColumns', [path, file.header.length]);
  const keyOf = cellText({ ...step, verbatim: false }, file.header, 0);
  const entries = new Map<string, string>();
  await file.read((cells, line) => {
    const [key, value] = [keyOf(cells), cells[1].trim()];
    const earlier = entries.get(key) ?? value;
    if (earlier !== value)
      throw messages.createError('error.twoEntries', [
        path,
        line,
        ...[key, earlier, value].map((text) => quoted(shownText(text))),
      ]);
    entries.set(key, value);
  });
  // In a file that lacks its header, the first line is an entry, which "otherwise" must not replace.
  return Object.fromEntries([[keyOf(file.header), file.header[1]], ...entries]);
}
