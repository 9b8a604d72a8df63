import { plainDecimal } from '../model/decimals.js';
import { shortId } from '../model/ids.js';
import type { Field } from '../salesforce/describe.js';
import { CLEAR } from './columns/binding.js';
import type { BadCell } from './values/badCell.js';
import { isNumeric } from './values/numbers.js';

/** The converted cell sets its field to something. */
export const isValue = (value: string | BadCell): value is string =>
  typeof value === 'string' && value !== '' && value !== CLEAR;

/** Values that differ only in case may name two parents, or one. */
export const mayMindCase = ({ externalId, unique }: Field): boolean => externalId && !unique;

/** Gives the text by which two values of `field` are equal in the org. */
export function matchKeyFor(
  field: Field,
  ignoresCase = field.unique && !field.caseSensitive,
): (value: string) => string {
  if (field.type === 'id' || field.type === 'reference') return shortId;
  if (isNumeric(field)) return plainDecimal;
  return ignoresCase || field.type === 'email' ? (value) => value.trim().toLowerCase() : (value) => value.trim();
}
