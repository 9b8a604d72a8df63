import { CLEAR } from '../mapping/columns/binding.js';
import { isReadable, sameValueFor } from '../mapping/comparing/sameValue.js';
import { unlessRefused } from '../model/errors.js';
import { eachRecord, readableFields } from '../rows/current/eachRecord.js';
import { messages } from '../rows/current/messages.js';
import type { Column, StepRows } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';

/** A #N/A, which may be a spreadsheet's failed lookup, is about to erase this many values that records have. */
export type EraseQuestion = { type: 'erase'; columns: Array<{ step: string; column: string; values: number }> };

/** Where nobody can answer, the values are erased, and undo brings them back. */
export async function confirmErasing(
  steps: StepRows[],
  org: ConnectedOrg,
  { confirm }: { confirm?: (question: EraseQuestion) => Promise<boolean> },
): Promise<void> {
  if (!confirm) return;
  const columns = [];
  for (const rows of steps) columns.push(...(await countErased(rows, org)));
  if (columns.length > 0 && !(await confirm({ type: 'erase', columns })))
    throw messages.createError('error.eraseDeclined');
}

/** Counts, by column, the values that records have now and that a #N/A in the file would erase. */
async function countErased(rows: StepRows, org: ConnectedOrg): Promise<EraseQuestion['columns']> {
  const erases = (column: Column, cells: string[]): boolean => column.read(cells).trim() === CLEAR;
  const blanks = rows.header.map(() => '');
  // A constant that clears was typed for that purpose.
  const columns = rows.columns.filter(
    (column) => column.mayErase && isReadable(column.field) && !erases(column, blanks),
  );
  if (columns.length === 0) return [];
  const fields = readableFields(columns);
  const isWanted = new Uint8Array(rows.count);
  await rows.file.scan(
    (cells, row) => (isWanted[row] = Number(rows.isKept(row) && columns.some((column) => erases(column, cells)))),
  );

  const counts = columns.map((column) => ({ step: rows.step.name, column: column.column, values: 0 }));
  const comparisons = columns.map(({ field }) => sameValueFor(field));
  const count = ({ cells }: { cells: string[] }, record: string[]): void =>
    columns.forEach((column, place) => {
      const stored = record[fields.indexOf(column.field.name) + 1];
      if (erases(column, cells) && !comparisons[place](CLEAR, stored)) counts[place].values++;
    });
  await unlessRefused(eachRecord(rows, org, { fields, isWanted: (row) => isWanted[row] === 1 }, count));
  return counts.filter(({ values }) => values > 0);
}
