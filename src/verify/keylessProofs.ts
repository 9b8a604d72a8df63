import { CLEAR } from '../mapping/columns/binding.js';
import { searchKeyFor } from '../rows/current/sameValue.js';
import type { Field } from '../salesforce/describe.js';
import type { NewRecords } from './newRecords.js';
import type { Doubt, Proof, ProofScope } from './proofs.js';

/** Rows that sent the very same values, and the records that only they can have made. */
type Twins = { doubts: Doubt[]; ids: string[] };

/** The org stores these as they are sent, and leaves them blank when they are not. */
const isTelling = ({ type, defaultedOnCreate }: Field): boolean =>
  !defaultedOnCreate && !/^(boolean|datetime|picklist|multipicklist)$/.test(type);

/** Gives rows without a key the new records that hold their values, where no other reading is possible. */
export function keylessProofs(doubts: Doubt[], { checks }: ProofScope, records: NewRecords): Proof[] {
  const fields = new Map(doubts.flatMap((doubt) => doubt.fields.map(({ field }) => [field.name, field] as const)));
  const telling = [...fields.values()].filter(isTelling).flatMap((field) => {
    const check = checks.of(field);
    return 'place' in check ? { name: field.name, place: check.place, keyOf: searchKeyFor(field) } : [];
  });
  // Only narrows the search: each row that it finds is then compared in full.
  const roughly = (values: string[]): string =>
    JSON.stringify(values.map((value, at) => (value === CLEAR ? '' : telling[at].keyOf(value).replace(/\s/g, ''))));
  const sentBy = ({ fields: own }: Doubt): string[] =>
    telling.map(({ name }) => own.find(({ field }) => field.name === name)?.sent ?? '');

  const signatureOf = (doubt: Doubt): string =>
    JSON.stringify(doubt.fields.map(({ field, sent }) => [field.name, sent]));
  const groups = [...Map.groupBy(doubts, signatureOf).values()].map((equal): Twins => ({ doubts: equal, ids: [] }));
  const likely = Map.groupBy(groups, ({ doubts: [first] }) => roughly(sentBy(first)));

  for (const [id, record] of records) {
    const candidates = likely.get(roughly(telling.map(({ place }) => record[place]))) ?? [];
    const fitting = candidates.filter(({ doubts: [first] }) => checks.areHeld(first.fields, record));
    if (fitting.length === 1) fitting[0].ids.push(id);
  }
  const saysSomething = ({ fields: own }: Doubt): boolean => own.some(({ field }) => 'place' in checks.of(field));
  // With more records than rows, somebody else has made some, and nobody can tell which.
  return groups
    .filter(({ doubts: equal, ids }) => ids.length <= equal.length && saysSomething(equal[0]))
    .flatMap(({ doubts: equal, ids }) => ids.map((id, place) => ({ row: equal[place].row, id, isCreated: true })));
}
