import { loaderFor } from '../support/engine.js';

const STAMPS = /^(LastModified|SystemModstamp)/;

const OBJECTS = ['Account', 'Contact', 'Case', 'Memo__c'];

/** Every field of every live record, but for the stamps that no undo can put back. */
export const snapshot = (org, objects = OBJECTS) =>
  Object.fromEntries(
    objects
      .flatMap((object) => org.records(object))
      .map((record) => [record.Id, Object.fromEntries(Object.entries(record).filter(([name]) => !STAMPS.test(name)))]),
  );

export const undo = (home, org, options = {}) => loaderFor(home, org, options).undo({ noPrompt: true, ...options });

/** The errors of a run's failed rows, by the Id in the row. */
export async function errorsOf(home, { runId }) {
  const rows = await Array.fromAsync(loaderFor(home).results(runId));
  return Object.fromEntries(
    rows.flatMap(({ outcome, error, cells }) => (outcome === 'failed' ? [[cells.Id, error]] : [])),
  );
}
