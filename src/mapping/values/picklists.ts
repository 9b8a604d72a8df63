import { asSeen } from '../../model/text.js';
import { type Field, nearestNames } from '../../salesforce/describe.js';
import { BadCell, badCell, type Converter } from './badCell.js';

const CODE = 'INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST';
const MOST_SHOWN = 10;
const MOST_REMEMBERED = 1000;

/** Takes a value or its label, in any letter case. Other text is left for the org, unless the picklist is restricted. */
export function picklistConverter(field: Field): Converter {
  const entries = field.picklistValues;
  const known = new Map<string, string | BadCell>(entries.map(({ value }) => [value, value]));
  const fold = (text: string | null): string | undefined => (text == null ? undefined : asSeen(text).toLowerCase());
  const active = entries.filter((entry) => entry.active);
  const byValue = Map.groupBy(entries, ({ value }) => fold(value));
  const byLabel = Map.groupBy(active, ({ label }) => fold(label));

  const resolve = (text: string): string | BadCell => {
    // A state's code is listed once for each country that has it.
    const matches = [...new Set((byValue.get(fold(text)) ?? byLabel.get(fold(text)))?.map(({ value }) => value))];
    if (matches.length === 1) return matches[0];
    if (matches.length > 1) return badCell(CODE, 'ambiguousLabel', [matches.join(', ')]);
    if (!field.restrictedPicklist || entries.length === 0) return text;
    const values = active.map(({ value }) => value);
    const near = known.size < entries.length + MOST_REMEMBERED ? nearestNames(text, values) : [];
    const shown = [...new Set([...near, ...values])].slice(0, MOST_SHOWN);
    return badCell(CODE, 'notInPicklist', [shown.join(', ') + (values.length > MOST_SHOWN ? ', …' : '')]);
  };
  return (text) => {
    const value = known.get(text) ?? resolve(text);
    if (known.size < entries.length + MOST_REMEMBERED) known.set(text, value);
    return value;
  };
}

const partsOf = (text: string, separator: string | RegExp): string[] =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

/** "Red, Blue" is two values when each part is one and the whole is not. 0.1.0 split only in a restricted picklist. */
export function multiPicklistConverter(field: Field, isLegacy = false): Converter {
  const convertOne = picklistConverter(field);
  const listed = new Set<string | BadCell>(field.picklistValues.map(({ value }) => value));
  const convertItem = (item: string): Array<string | BadCell> => {
    const whole = convertOne(item);
    if (listed.has(whole) || (isLegacy && !(whole instanceof BadCell))) return [whole];
    const parts = partsOf(item, /[,|\r\n]/).map(convertOne);
    return parts.length > 0 && parts.every((part) => listed.has(part)) ? parts : [whole];
  };
  return (text) => {
    const values = partsOf(text, ';').flatMap(convertItem);
    return values.find((value) => value instanceof BadCell) ?? [...new Set(values as string[])].join(';');
  };
}
