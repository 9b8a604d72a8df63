import { CLEAR } from '../../mapping/columns/binding.js';
import { NUMBER_TYPES } from '../../model/decimals.js';
import { type Field, isPolymorphic } from '../../salesforce/describe.js';
import type { Slot } from './slots.js';

/** A line's values as the JSON of a new record. */
export function fieldsOfLine(slots: Slot[], values: string[]): Record<string, unknown> {
  const entries = slots.flatMap(({ field, byExternalId: parent }, place): Array<[string, unknown]> => {
    const value = values[place];
    if (value === '' || field.type === 'base64') return [];
    if (value === CLEAR) return [[field.name, null]];
    if (!parent) return [[field.name, typed(field, value)]];
    const attributes = isPolymorphic(field) && { attributes: { type: parent.object.name } };
    return [[field.relationshipName as string, { ...attributes, [parent.by.name]: value }]];
  });
  return Object.fromEntries(entries);
}

/** A number with more digits than a double holds stays text, which the org takes too. */
function typed({ type }: Field, value: string): unknown {
  if (type === 'boolean') return value === 'true';
  return NUMBER_TYPES.has(type) && String(Number(value)) === value ? Number(value) : value;
}
