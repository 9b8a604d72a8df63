import { converterFor } from '../mapping/values/convert.js';
import { TableProfile } from '../mapping/values/tableProfile.js';
import type { RowSource } from '../source/rowSource.js';
import type { DatasetTable } from './openTables.js';

/**
 * Gives the table with its dates as an export writes them, however a spreadsheet has saved them. That comes first, since
 * rows are matched and compared by their cells, and only the whole column tells the order of day and month.
 */
export async function withIsoDates(table: DatasetTable, signal?: AbortSignal): Promise<DatasetTable> {
  const { step, file } = table;
  const bindings = table.columns
    .filter(({ field }) => field.type.startsWith('date'))
    .map(({ field, header, place }) => ({ field, column: header, place, read: (cells: string[]) => cells[place] }));
  if (bindings.length === 0) return table;

  const profile = new TableProfile(step, bindings);
  await file.read((cells, line) => {
    signal?.throwIfAborted();
    profile.observe(cells, line);
  });
  const { formats, warnings } = await profile.conclude();
  const dates = bindings.map((binding) => ({ place: binding.place, convert: converterFor(binding, step, formats) }));
  const read: RowSource['read'] = async (onRow) =>
    file.read((cells, line) => {
      for (const { place, convert } of dates) {
        const date = convert(cells[place]);
        if (typeof date === 'string') cells[place] = date;
      }
      onRow(cells, line);
    });
  // A cell that cannot be read is left for its row to fail with, and without the order that would be the reason given.
  const orders = new Set(Object.values(formats).map((format) => format?.dateFormat));
  return {
    ...table,
    step: orders.size === 1 ? { ...step, dateFormat: [...orders][0] } : step,
    file: { ...file, warnings: [...(file.warnings ?? []), ...warnings], read },
  };
}
