import {
  checkbox,
  externalKey,
  field,
  lookup,
  owner,
  picklist,
  READ_ONLY,
  text,
  type FieldSpec,
  type ObjectSpec,
} from './spec.js';

const required = { required: true };
const fixed = { required: true, updateable: false };
const parent = (name: string, to: string, more: Partial<FieldSpec> = fixed): FieldSpec =>
  lookup(name, to, { locks: true, onDelete: 'cascade', ...more });
const book = lookup('Pricebook2Id', 'Pricebook2', { onDelete: 'restrict', label: 'Price Book ID' });
const status = [
  picklist('Status', ['Draft', 'Activated'], required),
  picklist('StatusCode', ['Draft', 'Activated'], { ...READ_ONLY, label: 'Status Category' }),
];
const lineItem = [
  lookup('PricebookEntryId', 'PricebookEntry', { ...fixed, onDelete: 'restrict' }),
  field('Quantity', 'double', required),
  field('UnitPrice', 'currency'),
  text('Description'),
];

/** Orders, contracts and quotes, and the standard children that tie records together. */
export const SALES_OBJECTS: Record<string, ObjectSpec> = {
  Contract: {
    keyPrefix: '800',
    fields: [
      parent('AccountId', 'Account', required),
      ...status,
      field('StartDate', 'date'),
      field('ContractTerm', 'int'),
      text('Description'),
      owner(),
      externalKey,
    ],
  },
  Order: {
    keyPrefix: '801',
    fields: [
      parent('AccountId', 'Account', {}),
      lookup('ContractId', 'Contract'),
      book,
      ...status,
      field('EffectiveDate', 'date', { ...required, label: 'Order Start Date' }),
      text('Description'),
      owner('Group'),
      externalKey,
    ],
  },
  OrderItem: {
    keyPrefix: '802',
    label: 'Order Product',
    storageKb: 0,
    fields: [parent('OrderId', 'Order'), ...lineItem],
  },
  Quote: { keyPrefix: '0Q0', fields: [text('Name', 255, required), parent('OpportunityId', 'Opportunity'), book] },
  QuoteLineItem: { keyPrefix: '0QL', storageKb: 0, fields: [parent('QuoteId', 'Quote'), ...lineItem] },
  CaseComment: { keyPrefix: '00a', fields: [parent('ParentId', 'Case'), text('CommentBody', 4000)] },
  OpportunityContactRole: {
    keyPrefix: '00K',
    fields: [
      parent('OpportunityId', 'Opportunity'),
      lookup('ContactId', 'Contact', { ...required, onDelete: 'cascade' }),
      picklist('Role', ['Decision Maker', 'Evaluator']),
      checkbox('IsPrimary'),
    ],
  },
  AccountContactRelation: {
    keyPrefix: '07k',
    fields: [
      parent('AccountId', 'Account'),
      parent('ContactId', 'Contact'),
      field('Roles', 'multipicklist', { picklist: ['Decision Maker', 'Evaluator'] }),
      checkbox('IsDirect', READ_ONLY),
    ],
  },
  BusinessHours: {
    keyPrefix: '01m',
    deletable: false,
    fields: [text('Name', 80, { ...required, idLookup: true }), checkbox('IsDefault')],
  },
};
