import { CLEAR } from '../mapping/columns/binding.js';
import { NUMBER_TYPES } from '../model/decimals.js';
import type { Field } from '../salesforce/describe.js';

/** One column of a batch. With `byExternalId`, its values name the parent by that field, not by Id. */
export type BatchColumn = { field: Field; byExternalId?: { object: { name: string }; by: Field } };

/** A line's values as the fields of a record in JSON. A file is left out. */
export function fieldsOfLine(columns: BatchColumn[], values: string[]): Record<string, unknown> {
  const entries = columns.flatMap(({ field, byExternalId: parent }, place): Array<[string, unknown]> => {
    const value = values[place];
    if (value === '' || field.type === 'base64') return [];
    if (value === CLEAR) return [[field.name, field.type === 'boolean' ? false : null]];
    if (!parent) return [[field.name, typed(field, value)]];
    const named = { attributes: { type: parent.object.name }, [parent.by.name]: typed(parent.by, value) };
    return [[field.relationshipName as string, named]];
  });
  return Object.fromEntries(entries);
}

/** A number with more digits than a double holds stays text, which the org takes too. */
function typed({ type }: Field, value: string): unknown {
  if (type === 'boolean') return value === 'true';
  return NUMBER_TYPES.has(type) && String(Number(value)) === value ? Number(value) : value;
}
