import { Messages } from '@salesforce/core';
import { isValue } from '../mapping/matchKey.js';
import { ResumableStop } from '../model/errors.js';
import { awaitsLinks, RowState } from '../model/outcome.js';
import { count } from '../model/text.js';
import type { Pass } from '../rows/rounds/pass.js';
import type { Selection } from '../rows/rounds/roundPicker.js';
import type { Column, StepRows } from '../rows/stepRows.js';
import { unsentRows } from './rowsLeft.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'trials');

/** A parent that comes after its child in the file takes another look at the file to find. */
const MOST_LOOKS = 12;

export const trialOver = (most: number): Error =>
  new ResumableStop(messages.createError('error.trialOver', [count(most)]));

const isUnsent = ({ outcomes }: StepRows, row: number): boolean => outcomes.byRow[row] === RowState.pending;

/** The rows of a pass that a trial sends: the first `most` whose parents are settled or among them. The others wait. */
export async function trialRows({ rows, isLinking }: Pass, most: number): Promise<Set<number>> {
  const chosen = new Set<number>();
  if (isLinking) {
    const waits = await waitingFor(rows.columns, isUnsent);
    for (const { row, cells } of rows.file.each((each) => awaitsLinks(rows.outcomes.byRow[each])))
      if (!waits(cells, row)) chosen.add(row);
    return chosen;
  }
  if (rows.waitsFor.some((earlier) => needsAllOf(rows, earlier) && unsentRows(earlier) > 0)) return chosen;

  const columns = rows.columns.filter(({ isDeferred }) => !isDeferred);
  const waits = await waitingFor(
    columns,
    (step, parent, child) => isUnsent(step, parent) && !(step === rows && (parent === child || chosen.has(parent))),
  );
  let looks = isParent(rows, columns) ? MOST_LOOKS : 1;
  for (let before = -1; chosen.size > before && chosen.size < most && looks-- > 0;) {
    before = chosen.size;
    for (const { row, cells } of rows.file.each((each) => isUnsent(rows, each) && !chosen.has(each)))
      if (!waits(cells, row) && chosen.add(row).size === most) break;
  }
  return chosen;
}

/** What is left of a round for the chosen rows. A record's rows keep their order, so none goes past one that waits. */
export function within(chosen: Set<number>, selection: Selection): Selection | undefined {
  const firstRows = selection.firstRows.filter((row) => chosen.has(row));
  const repeats: Selection['repeats'] = new Map();
  for (const first of firstRows) {
    const record = selection.repeats.get(first);
    const end = record?.rows.findIndex((row) => !chosen.has(row)) ?? -1;
    if (record) repeats.set(first, end < 0 ? record : { ...record, rows: record.rows.slice(0, end) });
  }
  return firstRows.length > 0 ? { ...selection, firstRows, repeats } : undefined;
}

const isParent = (step: StepRows, columns: Column[]): boolean =>
  columns.some(({ parents }) => parents.some(({ rows }) => rows === step));

/** Where the order of two steps is not that of parent and child, any row of the earlier one may matter to any of the later. */
const needsAllOf = (later: StepRows, earlier: StepRows): boolean =>
  later.object.name === earlier.object.name
    ? [later, earlier].some(({ step }) => step.operation !== 'insert')
    : !isParent(earlier, later.columns);

/** Tells whether a row names, in one of `columns`, a row of the plan that is still to come. */
async function waitingFor(
  columns: Column[],
  isToCome: (step: StepRows, parent: number, child: number) => boolean,
): Promise<(cells: string[], row: number) => boolean> {
  const links = await Promise.all(
    columns.flatMap((column) =>
      column.parents.map(async ({ rows, key }) => ({ column, rows, key, index: await rows.indexBy(key) })),
    ),
  );
  return (cells, row) =>
    links.some(({ column, rows, key, index }) => {
      const value = column.valueOf(cells, row);
      const parents = isValue(value) ? index.all(key.match(value)) : [];
      return parents.some((parent) => isToCome(rows, parent, row));
    });
}
