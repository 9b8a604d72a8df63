import { CLEAR } from '../../mapping/columns/binding.js';
import { withoutFraction } from '../../mapping/comparing/sameValue.js';
import { isValue } from '../../mapping/matchKey.js';
import { RowState, stateOf } from '../../model/outcome.js';
import { isDelete } from '../../model/plan.js';
import { firstFew } from '../../model/text.js';
import type { Field } from '../../salesforce/describe.js';
import { badCellError } from '../rounds/fillValues.js';
import type { Line, RoundScope, RoundStage } from '../rounds/roundStage.js';
import { messages } from './messages.js';

const MOST_LISTED = 5;

const hasDefault = ({ defaultValue, defaultValueFormula, picklistValues }: Field): boolean =>
  (defaultValueFormula ?? defaultValue ?? false) !== false || picklistValues.some((entry) => entry.defaultValue);

/** What keeps a new record's field empty. Only a default needs more than a blank, and some records refuse even a null. */
const emptyValueOf = (field: Field): string =>
  !field.createable || !hasDefault(field) ? '' : field.type === 'boolean' ? 'false' : field.nillable ? CLEAR : '';

const isFilledByOrg = (field: Field): boolean =>
  field.defaultedOnCreate && field.type !== 'boolean' && emptyValueOf(field) === '';

/** Gives the lines of a step with `matchOn` the Ids of their records. An upsert inserts those that are left without. */
export function matching({ pass, slots, selection, outcomes }: RoundScope): RoundStage | undefined {
  const { match, operation, rows } = pass;
  if (!match) return undefined;
  const names = match.map((columns) => columns[0].column).join(', ');
  const idPlace = slots.findIndex(({ field }) => field.type === 'id');
  // The record has these values already, and the org would refuse them.
  const fixed = [...slots.keys()].filter(
    (place) => slots[place].columns[0].isMatchedOn && !slots[place].field.updateable,
  );

  const written = slots.flatMap(({ field, columns: [{ isMatchedOn, conditional }] }, place) =>
    isMatchedOn ? { place, isMoment: field.type === 'datetime', empty: conditional ? '' : emptyValueOf(field) } : [],
  );

  /** The record must be left with the very key that was looked for, or the next load would make another. */
  const writeKey = ({ record, values }: Line): true => {
    for (const { place, isMoment, empty } of written) {
      if (!record) values[place] ||= empty;
      // The org may round a fraction up.
      if (isMoment) values[place] = withoutFraction(values[place]);
    }
    return true;
  };

  const assigned = match.filter(([{ field }]) => field.autoNumber === true || isFilledByOrg(field));

  /** A record that cannot have the key would be made again by each load, and by a resume. */
  const insertError = ({ cells, row, fileLine }: Line): string | undefined => {
    const lost = assigned.find(
      (columns) => columns[0].field.autoNumber === true || !columns.some((each) => isValue(each.valueOf(cells, row))),
    );
    return lost && messages.getMessage('row.unfindable', [fileLine, rows.object.name, names, lost[0].field.name]);
  };

  const errorOf = (line: Line): string | undefined => {
    const { keyFault, matches, fileLine } = line;
    if (keyFault) return badCellError(rows, line, keyFault.column, keyFault.cell);
    if (!matches) return messages.getMessage('row.blankKey', [fileLine, names]);
    if (matches.length === 0)
      return operation === 'upsert'
        ? insertError(line)
        : messages.getMessage('row.noMatch', [fileLine, rows.object.name, names]);
    if (matches.length === 1) return undefined;
    const ids = matches.map(([id]) => id).sort();
    const listed = firstFew(ids, MOST_LISTED);
    return messages.getMessage('row.severalMatches', [fileLine, rows.object.name, names, listed]);
  };

  return {
    take(line) {
      const { record, values, row, carried = [row] } = line;
      if (record) {
        values[idPlace] = record[0];
        for (const place of fixed) values[place] = '';
        // Once the record is deleted, its key no longer tells which it was.
        if (isDelete(operation))
          for (const each of carried)
            if (rows.outcomes.byRow[each] === RowState.pending) outcomes.settle(each, RowState.pending, record[0]);
        return writeKey(line);
      }
      const error = errorOf(line);
      if (error === undefined) return writeKey(line);
      const isGone = isDelete(operation) && line.matches?.length === 0;
      const deletedBy = selection.repeats.get(row)?.saved;
      for (const each of carried) {
        if (isGone && deletedBy !== undefined) outcomes.settle(each, RowState.saved, rows.outcomes.idOf(deletedBy));
        // The record that an unaccounted delete was sent for is gone now.
        else if (isGone && stateOf(rows.outcomes.byRow[each]) === RowState.unknown)
          outcomes.settle(each, RowState.saved);
        else outcomes.fail(each, error);
      }
      return false;
    },
  };
}
