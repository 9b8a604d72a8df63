import { type OldValueFile, oldCell } from '../../store/oldValueFile.js';
import type { Pass } from '../rounds/pass.js';
import type { RoundScope, RoundStage } from '../rounds/roundStage.js';
import type { RoundRecords } from './roundRecords.js';

/** A record that the step has made is taken back whole. */
export const keepsOldValues = ({ rows: { step } }: Pass): boolean =>
  step.undo !== false && step.operation !== 'insert' && step.operation !== 'hardDelete';

/** What the load has the org change in every record, whatever the line says. */
export const assignedFields = ({ rows: { step }, isLinking }: Pass): string[] =>
  step.assignmentRule && !isLinking ? ['OwnerId'] : [];

export const overwrittenFields = ({ pass, slots }: RoundScope): string[] => [
  ...slots.map(({ field }) => field.name),
  ...assignedFields(pass),
];

/** Notes for each line which record it is for, and what that holds in the fields that the line overwrites. */
export function keepingOldValues(scope: RoundScope, records: RoundRecords, file: OldValueFile): RoundStage {
  const places = overwrittenFields(scope).map((name) => records.placeOf(name));
  const cells = new Array<string>(places.length + 1);
  return {
    take({ row, carried, values, likelyRecord: record }) {
      cells[0] = record?.[0] ?? '';
      for (let slot = 0; slot < places.length; slot++)
        cells[slot + 1] = oldCell(
          record !== undefined && (slot >= scope.slots.length || values[slot] !== '') && places[slot] !== 0,
          places[slot] < 0 ? undefined : record?.[places[slot]],
        );
      if (carried) for (const each of carried) file.append(each, cells);
      else file.append(row, cells);
      return true;
    },
  };
}
