import { pairByValues } from '../mapping/comparing/pairByValues.js';
import type { NewRecords } from './newRecords.js';
import type { Doubt, Proof, ProofScope } from './proofs.js';

/** Gives rows without a key the new records that hold their values. */
export function keylessProofs(doubts: Doubt[], { checks }: ProofScope, records: NewRecords): Proof[] {
  const fields = new Map(doubts.flatMap((doubt) => doubt.fields.map(({ field }) => [field.name, field] as const)));
  const columns = [...fields.values()].map((field) => {
    const check = checks.of(field);
    return { field, place: 'place' in check ? check.place : undefined };
  });
  const lines = doubts.map((doubt) =>
    columns.map(({ field: { name } }) => (doubt.fields.find(({ field }) => field.name === name) ?? { sent: '' }).sent),
  );
  return [...pairByValues(columns, lines, records.values())].map(([line, [id]]) => ({
    row: doubts[line].row,
    id,
    isCreated: true,
  }));
}
