import { seriesFields } from './activityObjects.js';
import { ANY_RECORD, FILE_FACTS } from './fileObjects.js';
import {
  checkbox,
  externalKey,
  field,
  longText,
  lookup,
  mergedInto,
  owner,
  picklist,
  READ_ONLY,
  text,
  type FieldSpec,
  type ObjectSpec,
} from './spec.js';

const required = { required: true };
const fixed = { required: true, updateable: false };
const email = field('Email', 'email', { idLookup: true });
const phone = field('Phone', 'phone');
const description = longText('Description');
const recordType = lookup('RecordTypeId', 'RecordType');
const personName = [
  text('FirstName', 40),
  text('LastName', 80, required),
  text('Name', 121, { ...READ_ONLY, ...required, label: 'Full Name' }),
];
const account = (onDelete: FieldSpec['onDelete']): FieldSpec =>
  lookup('AccountId', 'Account', { locks: true, onDelete });
const master = (name: string, to: string, updateable: boolean): FieldSpec =>
  lookup(name, to, { masterDetail: true, updateable });

export const BUSINESS_OBJECTS: Record<string, ObjectSpec> = {
  Account: {
    keyPrefix: '001',
    fields: [
      text('Name', 255, { ...required, label: 'Account Name' }),
      picklist('Type', ['Customer', 'Partner', 'Prospect', 'Other'], { label: 'Account Type' }),
      recordType,
      lookup('ParentId', 'Account', { label: 'Parent Account ID' }),
      text('BillingCity', 40),
      text('BillingPostalCode', 20, { label: 'Billing Zip/Postal Code' }),
      text('BillingCountry', 80),
      field('BillingAddress', 'address', READ_ONLY),
      field('Phone', 'phone', { label: 'Account Phone' }),
      field('Website', 'url'),
      text('Site', 80, { label: 'Account Site' }),
      picklist('Industry', ['Banking', 'Energy', 'Retail', 'Technology']),
      field('AnnualRevenue', 'currency', { scale: 0 }),
      field('NumberOfEmployees', 'int', { label: 'Employees' }),
      { ...description, label: 'Account Description' },
      owner(),
      externalKey,
      lookup('Primary_Contact__c', 'Contact'),
      mergedInto('Account'),
    ],
  },
  Contact: {
    keyPrefix: '003',
    fields: [
      account('cascade'),
      ...personName,
      email,
      { ...phone, label: 'Business Phone' },
      text('Title', 128),
      field('Birthdate', 'date'),
      lookup('ReportsToId', 'Contact'),
      mergedInto('Contact'),
      { ...description, label: 'Contact Description' },
      owner(),
      externalKey,
    ],
  },
  Opportunity: {
    keyPrefix: '006',
    fields: [
      account('cascade'),
      text('Name', 120, { ...required, idLookup: true }),
      picklist('StageName', ['Prospecting', 'Negotiation', 'Closed Won', 'Closed Lost'], {
        ...required,
        label: 'Stage',
      }),
      field('Amount', 'currency'),
      field('Probability', 'percent', { precision: 3, scale: 0, label: 'Probability (%)' }),
      field('CloseDate', 'date', required),
      lookup('Pricebook2Id', 'Pricebook2', { onDelete: 'restrict', label: 'Price Book ID' }),
      lookup('ContactId', 'Contact', { updateable: false }),
      description,
      owner(),
      externalKey,
    ],
  },
  OpportunityLineItem: {
    keyPrefix: '00k',
    label: 'Opportunity Product',
    storageKb: 0,
    fields: [
      lookup('OpportunityId', 'Opportunity', { ...fixed, locks: true, onDelete: 'cascade' }),
      lookup('PricebookEntryId', 'PricebookEntry', { updateable: false, onDelete: 'restrict' }),
      field('Quantity', 'double', required),
      field('UnitPrice', 'currency', { label: 'Sales Price' }),
      text('Description'),
      externalKey,
    ],
  },
  Case: {
    keyPrefix: '500',
    fields: [
      text('CaseNumber', 30, { ...READ_ONLY, ...required, idLookup: true }),
      account('restrict'),
      lookup('ContactId', 'Contact', { locks: true, onDelete: 'restrict' }),
      lookup('ParentId', 'Case', { label: 'Parent Case ID' }),
      recordType,
      field('SuppliedEmail', 'email', { label: 'Email Address' }),
      text('Subject'),
      picklist('Status', ['New', 'Working', 'Closed'], { default: 'New' }),
      picklist('Origin', ['Phone', 'Email', 'Web'], { label: 'Case Origin' }),
      picklist('Priority', ['High', 'Medium', 'Low'], { default: 'Medium' }),
      description,
      owner('Group'),
      externalKey,
    ],
  },
  Lead: {
    keyPrefix: '00Q',
    fields: [
      ...personName,
      text('Company', 255, required),
      email,
      phone,
      picklist('Status', ['Open', 'Contacted', 'Qualified'], { ...required, default: 'Open' }),
      mergedInto('Lead'),
      checkbox('IsConverted', { updateable: false, label: 'Converted' }),
      lookup('ConvertedAccountId', 'Account', READ_ONLY),
      owner('Group'),
      externalKey,
    ],
  },
  Task: {
    keyPrefix: '00T',
    fields: [
      lookup('WhoId', ['Contact', 'Lead'], { label: 'Name ID', locks: true, onDelete: 'cascade' }),
      lookup('WhatId', ['Account', 'Case', 'Opportunity'], {
        label: 'Related To ID',
        locks: true,
        onDelete: 'cascade',
      }),
      lookup('AccountId', 'Account', { ...READ_ONLY, locks: true }),
      field('Subject', 'combobox'),
      field('ActivityDate', 'date', { label: 'Due Date Only' }),
      picklist('Status', ['Not Started', 'In Progress', 'Completed'], { ...required, default: 'Not Started' }),
      picklist('Priority', ['High', 'Normal', 'Low'], { ...required, default: 'Normal' }),
      picklist('TaskSubtype', ['Task', 'Email', 'Call'], { updateable: false, restricted: true }),
      checkbox('IsClosed', { ...READ_ONLY, label: 'Closed' }),
      ...seriesFields('Task'),
      description,
      { ...owner('Group'), label: 'Assigned To ID' },
      externalKey,
    ],
  },
  Product2: {
    keyPrefix: '01t',
    label: 'Product',
    fields: [text('Name', 255, required), text('ProductCode'), checkbox('IsActive'), externalKey],
  },
  Pricebook2: {
    keyPrefix: '01s',
    label: 'Price Book',
    storageKb: 0,
    fields: [text('Name', 255, required), checkbox('IsActive'), checkbox('IsStandard', READ_ONLY)],
  },
  PricebookEntry: {
    keyPrefix: '01u',
    storageKb: 0,
    fields: [
      lookup('Pricebook2Id', 'Pricebook2', { ...fixed, onDelete: 'cascade' }),
      lookup('Product2Id', 'Product2', { ...fixed, onDelete: 'cascade' }),
      field('UnitPrice', 'currency', { ...required, label: 'List Price' }),
      checkbox('IsActive'),
    ],
  },
  Attachment: {
    keyPrefix: '00P',
    storageKb: 0,
    fields: [
      lookup('ParentId', ['Account', 'Case', 'Contact', 'Lead', 'Memo__c', 'Opportunity', 'Task'], {
        ...fixed,
        locks: true,
        onDelete: 'cascade',
      }),
      text('Name', 255, { ...required, label: 'File Name' }),
      text('ContentType', 120),
      field('Body', 'base64', required),
      field('BodyLength', 'int', READ_ONLY),
      text('Description', 500),
      owner(),
    ],
  },
  ContentVersion: {
    keyPrefix: '068',
    storageKb: 0,
    deletable: false,
    fields: [
      text('Title'),
      text('PathOnClient', 500, { updateable: false }),
      field('VersionData', 'base64', { updateable: false }),
      ...FILE_FACTS,
      field('ContentSizeLong', 'int', READ_ONLY),
      text('Checksum', 50, READ_ONLY),
      text('VersionNumber', 20, READ_ONLY),
      checkbox('IsLatest', READ_ONLY),
      picklist('ContentLocation', ['S', 'E', 'L'], { default: 'S', updateable: false }),
      lookup('ContentDocumentId', 'ContentDocument', { updateable: false, onDelete: 'cascade' }),
      lookup('FirstPublishLocationId', ANY_RECORD, { updateable: false }),
      text('Description', 1000),
      owner(),
      externalKey,
    ],
  },
  Memo__c: {
    fields: [
      master('Account__c', 'Account', true),
      externalKey,
      text('Code__c', 20),
      longText('Body__c'),
      field('Quantity__c', 'double', { scale: 0 }),
      field('Amount__c', 'currency'),
      field('Rate__c', 'percent', { precision: 5 }),
      field('Day__c', 'date'),
      field('Moment__c', 'datetime'),
      field('Time__c', 'time'),
      checkbox('Done__c'),
      field('Email__c', 'email'),
      picklist(
        'Status__c',
        [
          ['new', 'Not Started'],
          ['wip', 'In Progress'],
          ['done', 'Finished'],
        ],
        { restricted: true },
      ),
      field('Tags__c', 'multipicklist', { picklist: ['Red', 'Green', 'Blue'], restricted: true }),
      lookup('Parent__c', 'Memo__c'),
      lookup('Case__c', 'Case'),
    ],
  },
  Project__c: { fields: [owner('Group'), externalKey] },
  Assignment__c: {
    fields: [master('Account__c', 'Account', false), master('Project__c', 'Project__c', false), externalKey],
  },
};

/** What an org gains with person accounts. */
export const PERSON_ACCOUNT_FIELDS: Record<string, FieldSpec[]> = {
  Account: [
    text('Name', 255, { label: 'Account Name' }),
    text('FirstName', 40),
    text('LastName', 80),
    field('PersonEmail', 'email', { label: 'Email' }),
    checkbox('IsPersonAccount', READ_ONLY),
    lookup('PersonContactId', 'Contact', READ_ONLY),
  ],
  Contact: [checkbox('IsPersonAccount', READ_ONLY)],
  RecordType: [checkbox('IsPersonType')],
};
