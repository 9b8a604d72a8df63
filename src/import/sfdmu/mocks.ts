import type { z } from 'zod';
import type { FieldMask } from '../../model/masks.js';
import { quoted } from '../../model/quoted.js';
import { type Field, sameName } from '../../salesforce/describe.js';
import type { Conversion } from '../conversion.js';
import type { mockKeys } from './keys.js';

/** A pattern is JavaScript, which SFDMU runs. Here it is only ever compared with these names. */
const PATTERNS: Array<[FieldMask, string[]]> = [
  ['firstName', ['first_name']],
  ['lastName', ['last_name']],
  ['name', ['name', 'full_name']],
  ['company', ['company_name']],
  ['email', ['email']],
  ['phone', ['phone']],
  ['street', ['street', 'address', 'address1']],
  ['city', ['city']],
  ['code', ['zip']],
  ['url', ['url', 'domain']],
  ['text', ['sentence', 'title', 'text', 'description', 'short_description', 'string', 'word', 'words']],
  ['date', ['date']],
  ['number', ['integer', 'double']],
];

const LITERAL = /^c_set_value\(\s*(?:'([^'\\]*)'|"([^"\\]*)"|(-?\d+(?:\.\d+)?|true|false)|null)\s*\)$/;

export type Mock = { place: string; name: string; except: string[]; mask?: FieldMask; constant?: string };

export function mockOf(
  keys: Partial<z.output<typeof mockKeys>>,
  place: string,
  conversion: Conversion,
): Mock | undefined {
  const { name = '', excludeNames: except = [], includedRegex, excludedRegex } = keys;
  if (excludedRegex) conversion.refuse(`${place}.excludedRegex`, 'mockRegex');
  if (includedRegex && includedRegex !== '*') conversion.refuse(`${place}.includedRegex`, 'mockRegex');

  const pattern = keys.pattern?.trim() ?? '';
  const literal = LITERAL.exec(pattern);
  if (literal) return { place, name, except, constant: literal.slice(1).join('') || '#N/A' };
  const mask = PATTERNS.find(([, names]) => names.includes(pattern.replace(/\(\)$/, '')))?.[0];
  if (mask) return { place, name, except, mask };
  conversion.refuse(`${place}.pattern`, 'mockPattern', quoted(pattern));
  return undefined;
}

/** What `fields` get in place of their values. The first mock that fits a field wins. */
export function standInsOf(
  mocks: Mock[],
  fields: Field[],
  conversion: Conversion,
): { mask?: Record<string, FieldMask>; constants?: Record<string, string> } {
  const fits = ({ name, except }: Mock, field: Field): boolean =>
    name === 'all'
      ? field.createable && field.type !== 'reference' && !except.includes(field.name)
      : sameName(name, field.name);
  for (const mock of mocks.filter((each) => !fields.some((field) => fits(each, field))))
    conversion.refuse(`${mock.place}.name`, 'mockField', quoted(mock.name));

  const standIns: ReturnType<typeof standInsOf> = {};
  for (const field of fields) {
    const { mask, constant } = mocks.find((mock) => fits(mock, field)) ?? {};
    if (mask) (standIns.mask ??= {})[field.name] = mask;
    if (constant) (standIns.constants ??= {})[field.name] = constant;
  }
  return standIns;
}
