import { CLEAR } from '../mapping/columns/binding.js';
import { isReadable } from '../mapping/comparing/sameValue.js';
import { isValue, matchKeyFor } from '../mapping/matchKey.js';
import { unlessRefused } from '../model/errors.js';
import { shortId } from '../model/ids.js';
import { listOf } from '../model/listOf.js';
import { isDelete } from '../model/plan.js';
import type { FoundRecords, RecordReader } from '../rows/current/currentValues.js';
import type { RoundRecords } from '../rows/current/roundRecords.js';
import type { Pass } from '../rows/rounds/pass.js';
import type { RoundPicker } from '../rows/rounds/roundPicker.js';
import type { Line, RoundScope, RoundStage } from '../rows/rounds/roundStage.js';
import type { Column } from '../rows/stepRows.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { type Field, isRequired } from '../salesforce/describe.js';
import { messages } from './messages.js';

/** Finds the records that hold the unique values which a round's rows want. `repeats` if two rows want one. */
export type Holders = Map<Field, { found: FoundRecords; repeats: boolean }>;

const uniqueColumns = ({ columns, identity, operation }: Pass): Column[] =>
  columns.filter(
    ({ field, lookup }) =>
      field.unique && !lookup && isReadable(field) && field !== identity?.field && !isDelete(operation),
  );

export async function findHolders(
  pass: Pass,
  org: ConnectedOrg,
  read: RecordReader,
  { isDue, path }: { isDue: (row: number) => boolean; path: string },
): Promise<Holders> {
  const { object, file, count } = pass.rows;
  const holders: Holders = new Map();
  for (const column of uniqueColumns(pass)) {
    const keys = (): Iterable<string[]> =>
      file
        .each(isDue)
        .map(({ cells }) => column.valueOf(cells, -1))
        .filter(isValue)
        .map((value) => listOf(value));
    const request = { object, by: [column.field], fields: [], count, keys, path: `${path}.${holders.size}` };
    const found = await unlessRefused(read(org, request));
    // Other rows than an update's wait for their rivals, and so come in different rounds.
    const [earlier] = pass.operation === 'update' ? await pass.rows.repeatsOf([column]) : [];
    if (found) holders.set(column.field, { found, repeats: earlier !== undefined });
  }
  return holders;
}

/** Fails the lines that the org is sure to refuse, which a run leaves for the org to say. */
export function foreseeingFailures(
  { pass, slots, outcomes }: RoundScope,
  records: RoundRecords | undefined,
  holders: Holders,
  picker: RoundPicker,
): RoundStage {
  const { object } = pass.rows;
  const placeOf = (field: Field): number => slots.findIndex((slot) => slot.field === field);
  const idPlace = slots.findIndex(({ field }) => field.type === 'id');
  const required = object.fields.filter(isRequired).map((field) => ({ field, place: placeOf(field) }));
  const unique = [...holders].map(([field, { found, repeats }]) => ({
    field,
    found,
    place: placeOf(field),
    keyOf: matchKeyFor(field),
    released: new Set<string>(),
    claimed: repeats ? new Set<string>() : undefined,
  }));

  const errorOf = (line: Line): string | undefined => {
    const { values, record } = line;
    if (records?.isAmbiguous(line)) return messages.getMessage('row.severalRecords');
    if (!record && values[idPlace]) return messages.getMessage('row.noRecord', [object.name]);
    const lacking = required.find(({ place }) => (record ? values[place] === CLEAR : !isValue(values[place] ?? '')));
    if (lacking) return messages.getMessage('row.required', [lacking.field.name]);
    const isOther = ([id]: string[]): boolean => shortId(id) !== shortId(record?.[0] ?? '');
    const taken = unique.find(
      ({ found, place, keyOf, released, claimed }) =>
        isValue(values[place]) &&
        (claimed?.has(keyOf(values[place])) === true ||
          found.find([values[place]]).some((holder) => isOther(holder) && !released.has(holder[0]))),
    );
    return taken && messages.getMessage('row.taken', [taken.field.name]);
  };
  /** Notes the values that a line takes, and its record if that gives up a value which some row wants. */
  const save = (line: Line): void => {
    for (const { found, place, keyOf, released, claimed } of unique) {
      if (isValue(line.values[place])) claimed?.add(keyOf(line.values[place]));
      const stored = records?.storedOf(line, place);
      if (stored && !records?.isSame(line, place)) for (const [id] of found.find([stored])) released.add(id);
    }
  };
  return {
    take(line) {
      const error = pass.isLinking || isDelete(pass.operation) ? undefined : errorOf(line);
      if (!error) {
        save(line);
        return true;
      }
      const { carried = [line.row] } = line;
      // As in a run, the next round takes fewer of the record's rows, to find the one whose value is taken.
      if (unique.length === 0 || carried.length === 1 || !picker.splitAfterFailure(carried))
        for (const row of carried) outcomes.fail(row, error);
      return false;
    },
  };
}
