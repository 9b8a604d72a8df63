import type { Field } from '../salesforce/describe.js';
import { shortId } from '../salesforce/ids.js';
import { CLEAR } from './columns/binding.js';
import type { BadCell } from './values/badCell.js';

/** The converted cell sets its field to something. */
export const isValue = (value: string | BadCell): value is string =>
  typeof value === 'string' && value !== '' && value !== CLEAR;

/** Gives the text by which two values of `field` are equal in the org. */
export function matchKeyFor(
  field: Field,
  ignoresCase = field.unique && !field.caseSensitive,
): (value: string) => string {
  if (field.type === 'id' || field.type === 'reference') return shortId;
  if (/^(double|currency|percent|int|long)$/.test(field.type)) {
    return (value) => value.replace(/^(-?)0+(?=\d)/, '$1').replace(/\.0*$|(\.\d*?)0+$/, '$1');
  }
  return ignoresCase || field.type === 'email' ? (value) => value.trim().toLowerCase() : (value) => value.trim();
}
