import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mapColumns } from '../../src/mapping/columns/mapColumns.js';
import { openStepFile } from '../../src/mapping/columns/openStepFile.js';
import { BadCell, converterFor } from '../../src/mapping/values/convert.js';
import { TableProfile } from '../../src/mapping/values/tableProfile.js';

const folder = mkdtempSync(join(tmpdir(), 'bulkload-tables-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
let count = 0;

export function fileOf(content, extension = 'csv') {
  const path = join(folder, `${++count}.${extension}`);
  writeFileSync(path, content);
  return path;
}

/** The error that `promise` rejects with, as the user would read it. */
export const refusal = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a refusal, got ${JSON.stringify(value)}`)),
    (error) => [error.message, ...(error.actions ?? [])].join('\n'),
  );

const readOnly = { createable: false, updateable: false };
const field = (name, type, more) => ({
  name,
  label: name.replace('__c', ''),
  type,
  length: { string: 20, email: 80, textarea: 131_072 }[type] ?? 0,
  createable: true,
  updateable: true,
  nillable: type !== 'boolean',
  filterable: type !== 'textarea',
  picklistValues: [],
  referenceTo: [],
  relationshipName: null,
  ...more,
});
const lookup = (name, relationshipName, referenceTo, more) =>
  field(name, 'reference', { relationshipName, referenceTo, ...more });
const picklistValues = Object.entries({ R: 'Red', G: 'Green', B1: 'Blue', B2: 'Blue' }).map(([value, label]) => ({
  value,
  label,
  active: true,
}));
const entry = (value, label = value) => ({ value, label, active: true });
const object = (name, keyPrefix, fields) => ({
  name,
  keyPrefix,
  fields: [field('Id', 'id', { ...readOnly, nillable: false, label: `${name.replace('__c', '')} ID` }), ...fields],
});

const OBJECTS = [
  object('Memo__c', 'a00', [
    field('Name', 'string', { label: 'Memo Name' }),
    field('Key__c', 'string', { externalId: true }),
    field('Serial__c', 'string', { ...readOnly, externalId: true }),
    field('Body__c', 'textarea'),
    ...[1, 2, 3].map((number) => field(`Page${number}__c`, 'textarea')),
    field('OldCode__c', 'string', { label: 'Code' }),
    field('NewCode__c', 'string', { label: 'Code' }),
    field('Phone__c', 'string', { label: 'Asst. Phone' }),
    field('Email__c', 'email'),
    field('Amount__c', 'currency'),
    field('Rate__c', 'percent'),
    field('Count__c', 'int'),
    field('Done__c', 'boolean', { defaultedOnCreate: true }),
    field('Day__c', 'date'),
    field('Moment__c', 'datetime'),
    field('Time__c', 'time'),
    field('Colour__c', 'picklist', { picklistValues, restrictedPicklist: true }),
    field('Shade__c', 'picklist', { picklistValues }),
    field('Colours__c', 'multipicklist', { picklistValues, restrictedPicklist: true }),
    field('Shades__c', 'multipicklist', { picklistValues: [...picklistValues, entry('Red, Green and Gold')] }),
    field('State__c', 'picklist', {
      restrictedPicklist: true,
      picklistValues: [entry('WA', 'Washington'), entry('WA', 'Western Australia')],
    }),
    field('BillingLatitude', 'double', { precision: 18, scale: 15 }),
    field('Share__c', 'percent', { precision: 5, scale: 2 }),
    field('Price__c', 'currency', { precision: 7, scale: 2 }),
    field('Floors__c', 'double', { precision: 3, scale: 0 }),
    field('CreatedDate', 'datetime', readOnly),
    lookup('Account__c', 'Account__r', ['Account']),
    lookup('WhoId', 'Who', ['Contact', 'Lead']),
    lookup('OwnerId', 'Owner', ['Group', 'User'], { nillable: false, defaultedOnCreate: true }),
  ]),
  object('Account', '001', [
    field('Name', 'string', { label: 'Account Name' }),
    field('LastName', 'string'),
    field('IsPersonAccount', 'boolean', readOnly),
    field('Number__c', 'double', { externalId: true }),
    field('Description', 'textarea'),
  ]),
  object('Contact', '003', [field('LastName', 'string', { nillable: false }), field('Email', 'email')]),
  object('Lead', '00Q', [field('Email', 'email'), field('Company', 'string')]),
  object('User', '005', [field('Email', 'email')]),
  object('Group', '00G', [field('Email', 'email')]),
];
const find = async (name) => OBJECTS.find((each) => each.name === name);
const schema = { find, describe: find, currency: async () => undefined };

/** Takes a file through reading, mapping, the profile and conversion. A bad cell comes back as `{ code, reason }`. */
export async function prepare(content, options = {}) {
  const step = { name: 'memos', object: 'Memo__c', operation: 'insert', file: fileOf(content), ...options };
  const file = await openStepFile(step, step.file, schema);
  const mapped = await mapColumns(step, file.header, schema);
  const { bindings } = mapped;
  const profile = new TableProfile(step, bindings);
  const raw = [];
  await file.read((cells, line) => {
    profile.observe(cells, line);
    raw.push(cells);
  });
  const { formats, plain: plainColumns, warnings, notes } = await profile.conclude();
  const converters = bindings.map((binding) => converterFor(binding, step, formats));
  // A run does not convert these columns at all.
  for (const [index, { column, read }] of bindings.entries()) {
    const filled = plainColumns.includes(column) ? raw.map(read).filter(Boolean) : [];
    assert.deepEqual(
      filled.map((cell) => converters[index](cell)),
      filled,
    );
  }
  const plain = (value) => (value instanceof BadCell ? { ...value } : value);
  return {
    fields: bindings.map(({ field, lookup }) =>
      lookup ? `${field.name} by ${lookup.object.name}.${lookup.by.name}` : field.name,
    ),
    rows: raw.map((cells) => bindings.map((binding, index) => plain(converters[index](binding.read(cells))))),
    bindings,
    formats,
    plainColumns,
    notes,
    warnings: [...file.warnings, ...mapped.warnings, ...warnings].join('\n'),
  };
}
