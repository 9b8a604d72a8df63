import type { OldValueFile } from '../../store/oldValueFile.js';
import { findsRecords } from '../references/existingParents.js';
import type { RoundStage } from '../rounds/roundStage.js';
import type { Slot } from '../rounds/slots.js';

/** The Id comes from a query, whose answer may be another by the time of a `verify` or an `undo`. */
export const isLookedUp = ({ byExternalId, columns }: Slot): boolean =>
  !byExternalId && columns.some(({ lookup, parents }) => lookup !== undefined || parents.some(findsRecords));

/** Notes the Ids that each line sends in the slots that are looked up. */
export function keepingParentIds(slots: Slot[], file: OldValueFile): RoundStage {
  const places = [...slots.keys()].filter((place) => isLookedUp(slots[place]));
  const cells = new Array<string>(places.length + 1);
  return {
    take({ row, carried, values, record }) {
      cells[0] = record?.[0] ?? '';
      for (let at = 0; at < places.length; at++) cells[at + 1] = values[places[at]];
      if (carried) for (const each of carried) file.append(each, cells);
      else file.append(row, cells);
      return true;
    },
  };
}
