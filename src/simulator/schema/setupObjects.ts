import { checkbox, field, lookup, picklist, READ_ONLY, text, type ObjectSpec } from './spec.js';

const required = { required: true };
const texts = (...names: string[]): ReturnType<typeof text>[] => names.map((name) => text(name));
const entity = lookup('EntityDefinitionId', 'EntityDefinition');

const TRIGGER_USAGES = ['Insert', 'Update', 'Delete'].flatMap((event) => [`UsageBefore${event}`, `UsageAfter${event}`]);

export const SETUP_OBJECTS: Record<string, ObjectSpec> = {
  User: {
    keyPrefix: '005',
    deletable: false,
    fields: [
      text('Username', 80, { ...required, unique: true, idLookup: true }),
      text('FirstName', 40),
      text('LastName', 80, required),
      text('Name', 121, { ...READ_ONLY, ...required }),
      field('Email', 'email', { idLookup: true }),
      text('Alias', 8),
      text('FederationIdentifier', 512, { idLookup: true }),
      picklist('UserType', ['Standard'], { ...READ_ONLY, default: 'Standard' }),
      checkbox('IsActive', { default: true }),
      lookup('UserRoleId', 'UserRole', { label: 'Role ID' }),
    ],
  },
  UserRole: {
    keyPrefix: '00E',
    label: 'Role',
    fields: [
      text('Name', 80, required),
      text('DeveloperName', 80),
      lookup('ParentRoleId', 'UserRole'),
      picklist('PortalType', ['None', 'CustomerPortal', 'Partner'], { default: 'None' }),
    ],
  },
  Group: {
    keyPrefix: '00G',
    fields: [
      text('Name', 40, { ...required, idLookup: true }),
      text('DeveloperName', 80),
      field('Email', 'email'),
      picklist('Type', ['Regular', 'Queue'], { ...required, default: 'Regular', updateable: false }),
    ],
  },
  GroupMember: {
    keyPrefix: '011',
    fields: [
      lookup('GroupId', 'Group', { ...required, updateable: false, onDelete: 'cascade' }),
      lookup('UserOrGroupId', ['Group', 'User'], { ...required, updateable: false, onDelete: 'cascade' }),
    ],
  },
  RecordType: {
    keyPrefix: '012',
    access: 'readOnly',
    fields: [
      text('Name', 80, { idLookup: true }),
      ...texts('DeveloperName', 'NamespacePrefix', 'SobjectType'),
      checkbox('IsActive', { default: true }),
    ],
  },
  Organization: {
    keyPrefix: '00D',
    access: 'readOnly',
    fields: [
      ...texts('Name', 'OrganizationType', 'InstanceName', 'NamespacePrefix'),
      text('DefaultLocaleSidKey', 40, { default: 'en_US' }),
      checkbox('IsSandbox'),
      field('TrialExpirationDate', 'datetime'),
    ],
  },
  AssignmentRule: {
    keyPrefix: '01Q',
    access: 'readOnly',
    fields: [...texts('Name', 'SobjectType'), checkbox('Active')],
  },
  EntityDefinition: {
    keyPrefix: '4ie',
    access: 'setup',
    fields: texts(
      'QualifiedApiName',
      'DurableId',
      'Label',
      'KeyPrefix',
      'InternalSharingModel',
      'ExternalSharingModel',
    ),
  },
  FieldDefinition: {
    keyPrefix: '4fe',
    access: 'setup',
    fields: [
      entity,
      ...texts('QualifiedApiName', 'DurableId', 'Label', 'DataType', 'ComplianceGroup', 'SecurityClassification'),
    ],
  },
  ApexTrigger: {
    keyPrefix: '01q',
    access: 'setup',
    fields: [
      ...texts('Name', 'NamespacePrefix', 'TableEnumOrId', 'Status'),
      ...[...TRIGGER_USAGES, 'UsageAfterUndelete'].map((name) => checkbox(name)),
    ],
  },
  FlowDefinitionView: {
    keyPrefix: '3dd',
    access: 'setup',
    fields: [
      ...texts('ApiName', 'Label', 'ProcessType', 'TriggerType', 'RecordTriggerType'),
      field('TriggerOrder', 'int'),
      checkbox('IsActive'),
      lookup('TriggerObjectOrEventId', 'EntityDefinition'),
    ],
  },
  DuplicateRule: {
    keyPrefix: '0Bm',
    access: 'setup',
    fields: [...texts('DeveloperName', 'MasterLabel', 'SobjectType'), checkbox('IsActive')],
  },
  ValidationRule: {
    keyPrefix: '03d',
    access: 'tooling',
    fields: [entity, ...texts('ValidationName', 'ErrorMessage'), checkbox('Active')],
  },
  WorkflowRule: { keyPrefix: '01W', access: 'tooling', fields: texts('Name', 'TableEnumOrId') },
};
