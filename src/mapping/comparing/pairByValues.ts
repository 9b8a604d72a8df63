import type { Field } from '../../salesforce/describe.js';
import { CLEAR } from '../columns/binding.js';
import { holdsFor } from './holds.js';
import { searchKeyFor } from './sameValue.js';

/** A sent column, and where a record that was read has it. One without a `place` cannot be compared. */
export type PairedColumn = { field: Field; place?: number };

/** The org stores these as they are sent, and leaves them blank when they are not. */
const isTelling = ({ type, defaultedOnCreate }: Field): boolean =>
  !defaultedOnCreate && !/^(boolean|datetime|picklist|multipicklist)$/.test(type);

/**
 * Gives lines without a key the new records that hold their values, where no other reading is possible: the record by
 * the line's place. A line has '' for a field that it left alone, and undefined for a value that is no longer known.
 */
export function pairByValues(
  columns: PairedColumn[],
  lines: Array<Array<string | undefined>>,
  records: Iterable<string[]>,
): Map<number, string[]> {
  const compared = columns.flatMap(({ field, place }, column) =>
    place === undefined ? [] : { field, place, column, holds: holdsFor(field), keyOf: searchKeyFor(field) },
  );
  const telling = compared.filter(({ field }) => isTelling(field));
  // Only narrows the search: each line that it finds is then compared in full.
  const roughly = (values: Array<string | undefined>): string =>
    JSON.stringify(values.map((value = '', at) => telling[at].keyOf(value).replace(/\s/g, '')));

  // Values that are not known, such as files, may differ.
  const valuesOf = (line: number): unknown => (lines[line].includes(undefined) ? line : JSON.stringify(lines[line]));
  // Lines that sent the very same values, and the records that only they can have made.
  const twins = [...Map.groupBy(lines.keys(), valuesOf).values()].map((equal) => ({
    equal,
    sent: lines[equal[0]],
    made: [] as string[][],
  }));
  const likely = Map.groupBy(twins, ({ sent }) =>
    roughly(telling.map(({ column }) => (sent[column] === CLEAR ? '' : sent[column]))),
  );
  // A person account is sent without the name that the org then gives it.
  const lastName = compared.find(({ field }) => field.name === 'LastName');
  const isMadeUp = ({ name }: Field, record: string[]): boolean =>
    name === 'Name' && !!lastName && record[lastName.place] !== '';
  for (const record of records) {
    const own = telling.map(({ field, place }) => (isMadeUp(field, record) ? '' : record[place]));
    const fitting = (likely.get(roughly(own)) ?? []).filter(({ sent }) =>
      compared.every(({ column, place, holds }) => sent[column] !== undefined && holds(sent[column], record[place])),
    );
    if (fitting.length === 1) fitting[0].made.push(record);
  }
  // With more records than lines, somebody else has made some, and nobody can tell which.
  const sure = twins.filter(
    ({ equal, sent, made }) => made.length <= equal.length && compared.some(({ column }) => sent[column] !== ''),
  );
  return new Map(sure.flatMap(({ equal, made }) => made.map((record, place) => [equal[place], record] as const)));
}
