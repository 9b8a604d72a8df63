import { SettingsError, type Settings } from '../settings.js';
import { ACCESS_OBJECTS } from './accessObjects.js';
import { ACTIVITY_OBJECTS } from './activityObjects.js';
import { BUSINESS_OBJECTS, PERSON_ACCOUNT_FIELDS } from './businessObjects.js';
import { ANY_RECORD, canHaveFiles, FILE_OBJECTS } from './fileObjects.js';
import { SALES_OBJECTS } from './salesObjects.js';
import { SETUP_OBJECTS } from './setupObjects.js';
import { checkbox, field, lookup, READ_ONLY, text, type FieldSpec, type ObjectSpec } from './spec.js';

export type Field = FieldSpec &
  Required<
    Pick<FieldSpec, 'label' | 'length' | 'precision' | 'scale' | 'createable' | 'updateable' | 'referenceTo'>
  > & {
    index: number;
    custom: boolean;
    relationshipName: string | null;
  };

export type ObjectType = Pick<ObjectSpec, 'access'> & {
  name: string;
  label: string;
  keyPrefix: string;
  custom: boolean;
  deletable: boolean;
  undeletable: boolean;
  bulk: boolean;
  storageKb: number;
  fields: Field[];
};

const system = { ...READ_ONLY, required: true };
const SYSTEM_FIELDS = [
  checkbox('IsDeleted', { ...system, label: 'Deleted' }),
  field('CreatedDate', 'datetime', system),
  lookup('CreatedById', 'User', system),
  field('LastModifiedDate', 'datetime', system),
  lookup('LastModifiedById', 'User', system),
  field('SystemModstamp', 'datetime', system),
];

const NEVER_UNDELETED =
  /^(Opportunity(ContactRole|LineItem)|OrderItem|PricebookEntry|UserRole|Group|\w+(Member|Link))$/;

const LENGTHS: Partial<Record<Field['type'], number>> = {
  ...{ id: 18, reference: 18, string: 255, textarea: 255, email: 80, encryptedstring: 175 },
  ...{ phone: 40, url: 255, picklist: 255, combobox: 255, multipicklist: 4099 },
};

export const isDecimal = ({ type }: FieldSpec): boolean =>
  type === 'double' || type === 'currency' || type === 'percent';

/** Whether SOQL can filter, sort and group by it. */
export const isFilterable = ({ type, length }: Field): boolean =>
  type !== 'base64' && type !== 'encryptedstring' && type !== 'address' && !(type === 'textarea' && length > 255);

/** The name or address of which a field is a part. */
export function compoundOf({ fields }: ObjectType, { name }: Field): string | undefined {
  const [, address] = /^(\w*?)(?:Street|City|State|PostalCode|Country)(?:Code)?$/.exec(name) ?? [];
  const compound = /^(First|Last)Name$/.test(name) ? 'Name' : address !== undefined && `${address}Address`;
  return fields.find((one) => one.name === compound)?.name;
}

export function buildSchema({ objects, personAccounts }: Settings): ObjectType[] {
  const builtIn = {
    ...SETUP_OBJECTS,
    ...BUSINESS_OBJECTS,
    ...SALES_OBJECTS,
    ...ACTIVITY_OBJECTS,
    ...ACCESS_OBJECTS,
    ...FILE_OBJECTS,
  };
  // As in a real org, contacts have several accounts, and accounts have teams, only where that is turned on.
  const names = Object.keys({ ...builtIn, ...objects }).filter(
    (name) => !/^Account(ContactRelation|TeamMember)$/.test(name) || name in objects,
  );
  return names.map((name, position) => {
    const spec = { ...builtIn[name], ...objects[name] };
    const custom = name.endsWith('__c');
    const label = spec.label ?? labelOf(name);
    const specs = [
      field('Id', 'id', { ...system, idLookup: true, label: `${custom ? 'Record' : label} ID` }),
      ...SYSTEM_FIELDS,
      ...(custom ? [text('Name', 80, { label: `${label} Name`, idLookup: true, required: false })] : []),
      ...(builtIn[name]?.fields ?? []),
      ...((personAccounts && PERSON_ACCOUNT_FIELDS[name]) || []),
      ...(objects[name]?.fields ?? []),
    ].filter((candidate) => !spec.without?.includes(candidate.name));
    const fields = [...new Map(specs.map((one) => [one.name, one])).values()]
      .map((one) => (one.referenceTo?.[0] === ANY_RECORD ? { ...one, referenceTo: names.filter(canHaveFiles) } : one))
      .map(buildField);
    const unknown = fields.flatMap(({ referenceTo }) => referenceTo).find((target) => !names.includes(target));
    if (unknown) throw new SettingsError(`A lookup of ${name} refers to ${unknown}, which is not an object.`);
    const keyPrefix = spec.keyPrefix ?? `a${position.toString(36).padStart(2, '0')}`;
    const { access, deletable = !access, storageKb = access ? 0 : 2 } = spec;
    const { undeletable = deletable && !NEVER_UNDELETED.test(name), bulk = true } = spec;
    return { name, label, keyPrefix, custom, access, deletable, undeletable, bulk, storageKb, fields };
  });
}

function buildField(spec: FieldSpec, index: number): Field {
  const custom = spec.name.endsWith('__c');
  const required = spec.required ?? (spec.masterDetail === true || spec.type === 'boolean');
  const isLookup = spec.type === 'reference';
  const onDelete = spec.onDelete ?? (spec.masterDetail ? 'cascade' : custom && required ? 'restrict' : 'clear');
  // Every field has every key, in one order, which keeps the code that reads them fast.
  return {
    index,
    custom,
    required,
    onDelete,
    name: spec.name,
    type: spec.type,
    label: spec.label ?? labelOf(spec.name),
    length: spec.length ?? LENGTHS[spec.type] ?? 0,
    precision: spec.precision ?? (isDecimal(spec) ? 18 : 0),
    scale: spec.scale ?? (isDecimal(spec) ? 2 : 0),
    default: spec.default,
    createable: spec.createable ?? !spec.rollUp,
    updateable: spec.updateable ?? !spec.rollUp,
    unique: spec.unique ?? false,
    externalId: spec.externalId ?? false,
    idLookup: spec.idLookup ?? spec.externalId ?? false,
    caseSensitive: spec.caseSensitive ?? false,
    picklist: spec.picklist,
    restricted: spec.restricted ?? false,
    referenceTo: spec.referenceTo ?? [],
    relationshipName: isLookup ? spec.name.replace(/Id$/, '').replace(/__c$/, '__r') : null,
    polymorphic: spec.polymorphic ?? (spec.referenceTo ?? []).length > 1,
    masterDetail: spec.masterDetail ?? false,
    locks: spec.locks ?? (isLookup && custom && onDelete !== 'clear'),
    rollUp: spec.rollUp,
    sums: spec.sums,
    readable: spec.readable ?? true,
    richText: spec.richText ?? false,
    complianceGroup: spec.complianceGroup,
    securityClassification: spec.securityClassification,
  };
}

const labelOf = (name: string): string =>
  name
    .replace(/__c$/, '')
    .replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ')
    .replace(/ ?Id$/, ' ID');
