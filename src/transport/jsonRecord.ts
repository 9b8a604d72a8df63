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

/** What is no plain number or checkbox stays text, for the org to read or refuse. So do more digits than a double holds. */
function typed({ type }: Field, value: string): unknown {
  if (type === 'boolean') return /^(true|false|1|0)$/i.test(value) ? /^[t1]/i.test(value) : value;
  const number = Number(value);
  return NUMBER_TYPES.has(type) && Number.isFinite(number) && String(number) === value ? number : value;
}
