import { folded } from '../data/table.js';
import type { Org } from '../org.js';
import { RowError } from './cells.js';
import { valueAfter, type Change, type Load } from './change.js';

export type DuplicateCheck = (change: Change) => RowError | undefined;

/** The duplicate rules that can stop a row of one transaction. An update meets them only by changing a matched field. */
export function duplicateChecks({ settings }: Org, load: Load): DuplicateCheck[] {
  const { table, seeding, synchronous, allowDuplicates } = load;
  const savesAlerted = synchronous ? allowDuplicates : settings.quirks.bulkSavesAlertedDuplicates;
  const firstUnseenRow = settings.quirks.duplicatesFoundInSameChunk ? Infinity : table.size;
  return settings.duplicateRules
    .filter(({ active, object, fields }) => active && !seeding && object === table.name && fields.length > 0)
    .filter(({ action }) => action === 'block' || !savesAlerted)
    .map(({ fields: names, events, message }) => {
      const fields = names.map((name) => table.field(name)!);
      const error = new RowError('DUPLICATES_DETECTED', message);
      return (change) => {
        const values = fields.map((field) => folded(valueAfter(table, change, field)));
        if (!events.includes(change.event) || values.includes(null)) return undefined;
        const matches = (row: number): boolean =>
          fields.every((field, at) => folded(table.get(row, field)) === values[at]);
        if (change.row >= 0 && matches(change.row)) return undefined;
        const others = table.rowsWith(fields[0], values[0]);
        return others.some((row) => row < firstUnseenRow && table.isLive(row) && matches(row)) ? error : undefined;
      };
    });
}
