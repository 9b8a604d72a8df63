import type { Relationship } from '../data/database.js';
import { holdsId } from '../data/display.js';
import type { Table } from '../data/table.js';
import type { Org } from '../org.js';
import { notFound } from '../refusal.js';
import { compoundOf, isDecimal, isFilterable, type Field } from '../schema/schema.js';
import { json, REST, route } from './route.js';

const SOAP_TYPES: Record<string, string> = {
  ...{ int: 'xsd:int', boolean: 'xsd:boolean', date: 'xsd:date', datetime: 'xsd:dateTime', time: 'xsd:time' },
  ...{ base64: 'xsd:base64Binary', address: 'urn:address', id: 'tns:ID', reference: 'tns:ID' },
};

const all = <T>(value: T, keys: string): Record<string, T> =>
  Object.fromEntries(keys.split(' ').map((key) => [key, value]));

/** Keys of a real describe for features that the practice org lacks. */
const UNUSED_FIELD_KEYS = {
  ...all(false, 'aiPredictionField dependentPicklist deprecatedAndHidden displayLocationInDecimal encrypted'),
  ...all(false, 'formulaTreatNullNumberAsZero highScaleNumber htmlFormatted queryByDistance searchPrefilterable'),
  ...all(false, 'writeRequiresMasterRead'),
  ...all(null, 'calculatedFormula controllerName defaultValueFormula extraTypeInfo'),
  ...all(null, 'filteredLookupInfo inlineHelpText mask maskType referenceTargetField'),
};

export const describeRoutes = [
  route('describe', 'GET', `${REST}/sobjects`, (org) => {
    const sobjects = org.database.tables.filter((table) => isVisible(org, table)).map(summary);
    return json({ encoding: 'UTF-8', maxBatchSize: 200, sobjects });
  }),
  route('describe', 'GET', `${REST}/sobjects/*/describe`, (org, _, name) => {
    const table = org.database.find(name);
    if (!table || !isVisible(org, table)) throw notFound();
    return json({
      ...summary(table),
      fields: table.fields.map((field) => describeField(table, field)),
      childRelationships: childRelationships(org, table),
      recordTypeInfos: recordTypeInfos(org, table),
    });
  }),
];

const isVisible = ({ settings }: Org, { type: { access } }: Table): boolean =>
  access !== 'tooling' && (access !== 'setup' || settings.permissions.setup);

const plural = (word: string): string => `${word.replace(/y$/, 'ie')}s`;

const summary = ({ type: { name, label, keyPrefix, custom, access, deletable, undeletable } }: Table): object => ({
  ...{ name, label, labelPlural: plural(label), keyPrefix, custom, deletable, undeletable },
  ...all(!access, 'createable updateable triggerable'),
  ...(name === 'ContentDocument' && { createable: false }),
  ...all(access !== 'view', 'queryable retrieveable'),
  ...all(false, 'customSetting deprecatedAndHidden'),
});

function describeField(table: Table, field: Field): object {
  const { name, label, type, length, precision, scale, custom, unique, externalId, idLookup, caseSensitive } = field;
  const filledIn = type === 'boolean' || name === 'OwnerId' || (field.required && !field.createable && name !== 'Name');
  const customName = name === 'Name' && table.type.custom;
  return {
    ...UNUSED_FIELD_KEYS,
    ...{ name, label, type, length, precision, scale, custom, unique, externalId, idLookup, caseSensitive },
    ...all(isFilterable(field), 'filterable sortable aggregatable'),
    ...all(field.polymorphic, 'polymorphicForeignKey namePointing'),
    ...(type === 'encryptedstring' && { encrypted: true, mask: 'asterisk', maskType: 'all' }),
    ...(field.richText && { extraTypeInfo: 'richtextarea', htmlFormatted: true }),
    compoundFieldName: compoundOf(table.type, field) ?? null,
    groupable: isFilterable(field) && !isDecimal(field) && type !== 'datetime',
    autoNumber: name === 'CaseNumber',
    byteLength: holdsId(field) ? length : length * 3,
    digits: type === 'int' ? 9 : 0,
    calculated: field.rollUp !== undefined,
    createable: field.createable && !table.type.access,
    updateable: field.updateable && !table.type.access,
    nillable: !field.required,
    defaultValue: field.default ?? (type === 'boolean' ? false : null),
    defaultedOnCreate: Boolean(filledIn) || field.default !== undefined || (customName && !field.required),
    nameField: name === 'Name' || name === 'CaseNumber' || (name === 'Subject' && table.name === 'Task'),
    permissionable: !field.required,
    soapType: SOAP_TYPES[type] ?? (isDecimal(field) ? 'xsd:double' : 'xsd:string'),
    restrictedPicklist: field.restricted,
    picklistValues: (field.picklist ?? []).map((entry) => {
      const [value, shown] = typeof entry === 'string' ? [entry, entry] : entry;
      return { active: true, defaultValue: value === field.default, label: shown, validFor: null, value };
    }),
    referenceTo: field.referenceTo,
    relationshipName: field.relationshipName,
    relationshipOrder: field.masterDetail ? table.fields.filter((one) => one.masterDetail).indexOf(field) : null,
    // A standard lookup shows these only among its parent's child relationships.
    cascadeDelete: custom && field.onDelete === 'cascade',
    restrictedDelete: custom && field.onDelete === 'restrict',
  };
}

export function childRelationshipName(parent: Table, { child, field }: Relationship): string | null {
  const base = `${child === parent ? 'Child' : ''}${plural(child.name.replace(/__c$/, ''))}`;
  return !field.createable || field.name === 'OwnerId' ? null : field.custom ? `${base}__r` : base;
}

function childRelationships(org: Org, parent: Table): object[] {
  const children = org.database.childrenOf(parent).filter(({ child }) => isVisible(org, child));
  return children.map(({ child, field }) => {
    return {
      cascadeDelete: field.onDelete === 'cascade',
      childSObject: child.name,
      deprecatedAndHidden: false,
      field: field.name,
      junctionIdListNames: [],
      junctionReferenceTo: [],
      relationshipName: childRelationshipName(parent, { child, field }),
      restrictedDelete: field.onDelete === 'restrict',
    };
  });
}

function recordTypeInfos({ database }: Org, table: Table): object[] {
  const types = database.table('RecordType');
  const own = types.matching(types.field('SobjectType')!, table.name).map((row) => ({
    name: types.read(row, 'Name'),
    developerName: types.read(row, 'DeveloperName'),
    recordTypeId: database.idOf(types.handle(row)),
  }));
  return [...own, { name: 'Master', developerName: 'Master', recordTypeId: '012000000000000AAA' }].map((info, at) => ({
    ...info,
    ...all(true, 'active available'),
    ...all(at === own.length, 'master defaultRecordTypeMapping'),
  }));
}
