import { z } from 'zod';

const flag = z.boolean().optional();

const fieldSpecSchema = z.strictObject({
  name: z.string(),
  type: z.enum([
    ...(['id', 'reference', 'string', 'textarea', 'email', 'phone', 'url', 'encryptedstring'] as const),
    ...(['picklist', 'multipicklist', 'combobox'] as const),
    ...(['int', 'double', 'currency', 'percent', 'boolean', 'date', 'datetime', 'time', 'base64', 'address'] as const),
  ]),
  label: z.string().optional(),
  length: z.int().optional(),
  precision: z.int().optional(),
  scale: z.int().optional(),
  required: flag,
  default: z.union([z.string(), z.number(), z.boolean()]).optional(),
  createable: flag,
  updateable: flag,
  unique: flag,
  externalId: flag,
  idLookup: flag,
  caseSensitive: flag,
  /** Values, or pairs of a value and its label. */
  picklist: z.array(z.union([z.string(), z.tuple([z.string(), z.string()])])).optional(),
  restricted: flag,
  referenceTo: z.array(z.string()).optional(),
  /** A lookup can be so although it names one object. */
  polymorphic: flag,
  masterDetail: flag,
  onDelete: z.enum(['clear', 'restrict', 'cascade']).optional(),
  /** A lookup that locks its target although describe does not show it. */
  locks: flag,
  /** Makes the field a roll-up summary that counts children, such as `Memo__c.Account__c`. */
  rollUp: z.string().optional(),
  /** The children's field that the roll-up sums, in place of counting them. */
  sums: z.string().optional(),
  /** False: describe lists it and it can be written, but no query may name it. */
  readable: flag,
  richText: flag,
  complianceGroup: z.string().optional(),
  securityClassification: z.string().optional(),
});

export const objectSpecSchema = z.strictObject({
  label: z.string().optional(),
  keyPrefix: z.string().length(3).optional(),
  /** A field replaces one of the same name. */
  fields: z.array(fieldSpecSchema).optional(),
  /** Fields that this org lacks. */
  without: z.array(z.string()).optional(),
  /** Clients can only query it; `setup` and `tooling` also need the setup permission. A `view` is only described. */
  access: z.enum(['readOnly', 'setup', 'tooling', 'view']).optional(),
  /** What a record takes of the data storage. */
  storageKb: z.number().min(0).optional(),
  deletable: flag,
  undeletable: flag,
  /** False: both Bulk APIs refuse it. */
  bulk: flag,
});

export type FieldSpec = z.infer<typeof fieldSpecSchema>;
export type ObjectSpec = z.infer<typeof objectSpecSchema>;

type More = Partial<FieldSpec>;

export const READ_ONLY = { createable: false, updateable: false };
export const field = (name: string, type: FieldSpec['type'], more?: More): FieldSpec => ({ name, type, ...more });
export const text = (name: string, length = 255, more?: More): FieldSpec => field(name, 'string', { length, ...more });
export const longText = (name: string): FieldSpec => field(name, 'textarea', { length: 32_000 });
export const checkbox = (name: string, more?: More): FieldSpec => field(name, 'boolean', more);
export const picklist = (name: string, values: FieldSpec['picklist'], more?: More): FieldSpec =>
  field(name, 'picklist', { picklist: values, ...more });
export const lookup = (name: string, to: string | string[], more?: More): FieldSpec =>
  field(name, 'reference', { referenceTo: [to].flat(), ...more });
export const mergedInto = (object: string): FieldSpec => lookup('MasterRecordId', object, READ_ONLY);
export const owner = (...others: string[]): FieldSpec => lookup('OwnerId', [...others, 'User'], { required: true });
export const externalKey = text('Ext__c', 40, { label: 'External Key', externalId: true, unique: true });
