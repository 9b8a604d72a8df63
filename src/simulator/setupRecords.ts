import type { Table } from './data/table.js';
import type { Org } from './org.js';
import { seed, type SeedRecord } from './saving/seed.js';
import { triggerName } from './saving/transaction.js';
import { compoundOf, type Field } from './schema/schema.js';
import { SettingsError } from './settings.js';

/** The users, queues, record types and the like that an org is born with. They take no storage. */
export function seedSetup(org: Org): void {
  const [domain] = org.username.split('@').slice(1);
  seed(org, 'Organization', [{ Name: 'Practice Org' }]);
  seed(org, 'User', [
    { Username: org.username, LastName: 'Admin', Email: 'admin@example.com', Alias: 'admin' },
    ...['user1', 'user2', 'inactive'].map((name) => ({
      Username: `${name}@${domain}`,
      LastName: name,
      Email: `${name}@example.com`,
      Alias: name,
      IsActive: name !== 'inactive',
    })),
  ]);
  const [top] = seed(org, 'UserRole', [{ Name: 'Head Office', DeveloperName: 'Head_Office' }]);
  seed(org, 'UserRole', [{ Name: 'Sales', DeveloperName: 'Sales', ParentRoleId: top }]);
  seed(org, 'Group', [
    { Name: 'Support Queue', DeveloperName: 'Support_Queue', Type: 'Queue' },
    { Name: 'All Staff', DeveloperName: 'All_Staff', Type: 'Regular' },
  ]);
  const recordType = (SobjectType: string, Name: string): SeedRecord => ({ SobjectType, Name, DeveloperName: Name });
  seed(org, 'RecordType', [
    recordType('Account', 'Customer'),
    recordType('Account', 'Partner'),
    recordType('Case', 'Support'),
    recordType('Case', 'Partner'),
    ...(org.settings.personAccounts ? [{ ...recordType('Account', 'PersonAccount'), IsPersonType: true }] : []),
  ]);
  seed(org, 'Pricebook2', [{ Name: 'Standard Price Book', IsActive: true, IsStandard: true }]);
  seed(org, 'AssignmentRule', [
    { Name: 'Route Cases', SobjectType: 'Case', Active: true },
    { Name: 'Route Leads', SobjectType: 'Lead', Active: true },
  ]);
  seed(org, 'BusinessHours', [{ Name: 'Default', IsDefault: true }]);
  seed(
    org,
    'FieldSecurityClassification',
    ['Public', 'Internal', 'Confidential', 'Restricted', 'MissionCritical'].map((name, level) => ({
      ApiName: name,
      MasterLabel: name,
      IsHighRiskLevel: level > 1,
    })),
  );
  org.database.storedKb = 0;
}

/** Makes the setup objects say what the settings say. */
export function mirrorSettings(org: Org): void {
  const { settings, database } = org;
  refuseUnknownNames(org);
  const replace = (object: string, records: SeedRecord[]): string[] => {
    const table = database.table(object);
    for (const row of table.liveRows()) table.setFate(row, 'gone');
    return seed(org, object, records);
  };
  const durableId = ({ name, type }: Table): string => (type.custom ? `01I000000000${type.keyPrefix}` : name);
  const tableEnum = (object: string): string =>
    settings.quirks.automationByDurableId ? durableId(database.table(object)) : object;
  const tables = database.tables.filter(({ type }) => !type.access);
  const entityIds = replace(
    'EntityDefinition',
    tables.map((table) => ({
      QualifiedApiName: table.name,
      DurableId: durableId(table),
      Label: table.type.label,
      KeyPrefix: table.type.keyPrefix,
      InternalSharingModel: sharingModel(org, table),
      ExternalSharingModel: sharingModel(org, table).replace('ReadWrite', 'Private'),
    })),
  );
  const entity = (object: string): string => entityIds[tables.indexOf(database.table(object))];

  seed(
    org,
    'Organization',
    [{ Id: org.id, OrganizationType: settings.edition, IsSandbox: settings.sandbox }],
    'update',
  );
  const { viewAllData, viewEncryptedData, queryAllFiles, hardDelete } = settings.permissions;
  replace('UserPermissionAccess', [
    {
      PermissionsViewAllData: viewAllData,
      PermissionsModifyAllData: viewAllData,
      PermissionsViewEncryptedData: viewEncryptedData,
      PermissionsQueryAllFiles: queryAllFiles,
      PermissionsBulkApiHardDelete: hardDelete,
    },
  ]);
  replace(
    'FieldDefinition',
    tables.flatMap((table) =>
      table.fields
        .filter((field) => !(settings.quirks.compoundFieldsDefinedOnce && compoundOf(table.type, field)))
        .map((field) => ({
          EntityDefinitionId: entity(table.name),
          QualifiedApiName: field.name,
          DurableId: `${durableId(table)}.${field.name}`,
          Label: field.label,
          DataType: dataType(org, field).slice(0, 255),
          ComplianceGroup: field.complianceGroup,
          SecurityClassification: field.securityClassification,
        })),
    ),
  );
  replace(
    'ApexTrigger',
    settings.triggers.map((trigger) => ({
      Name: triggerName(trigger),
      TableEnumOrId: tableEnum(trigger.object),
      Status: trigger.active ? 'Active' : 'Inactive',
      ...Object.fromEntries(trigger.events.map((event) => [`UsageAfter${event}`, true])),
    })),
  );
  replace(
    'FlowDefinitionView',
    settings.flows.map(({ object, name = 'Record_Flow', active, triggerType, recordTriggerType }) => ({
      ApiName: name,
      Label: name,
      ProcessType: 'AutoLaunchedFlow',
      TriggerType: triggerType,
      RecordTriggerType: recordTriggerType,
      IsActive: active,
      TriggerObjectOrEventId: entity(object),
    })),
  );
  replace(
    'ValidationRule',
    settings.validationRules.map(({ object, name = 'Validation_Rule', active, message }) => ({
      EntityDefinitionId: entity(object),
      ValidationName: name,
      Active: active,
      ErrorMessage: message,
    })),
  );
  replace(
    'WorkflowRule',
    settings.workflowRules.map(({ object, name = 'Workflow Rule' }) => ({
      Name: name,
      TableEnumOrId: tableEnum(object),
    })),
  );
  replace(
    'DuplicateRule',
    settings.duplicateRules.map(({ object, name = 'Duplicate_Rule', active }) => ({
      DeveloperName: name,
      MasterLabel: name,
      SobjectType: object,
      IsActive: active,
    })),
  );
}

/** A rule on a misspelled object would never fire, and a test that relied on it would prove nothing. */
function refuseUnknownNames({ settings, database }: Org): void {
  const { triggers, validationRules, passingErrors, flows, workflowRules, duplicateRules } = settings;
  const rules = [
    triggers,
    validationRules,
    passingErrors,
    flows,
    workflowRules,
    duplicateRules,
    settings.colleague,
  ].flat();
  const objects = [
    ...rules.map(({ object }) => object),
    ...Object.keys({ ...settings.sharingModels, ...settings.sharingRules }),
  ];
  const unknown = objects.find((object) => object !== undefined && database.find(object)?.name !== object);
  if (unknown) throw new SettingsError(`The practice org has no object ${unknown}.`);
  const of = (object: string, fields: string[]): Array<{ object: string; field: string }> =>
    fields.map((field) => ({ object, field }));
  const stray = [
    ...validationRules,
    ...duplicateRules.flatMap(({ object, fields }) => of(object, fields)),
    ...settings.colleague.flatMap(({ object, values }) => of(object, Object.keys(values))),
    ...triggers.flatMap(({ object, sets = {}, creates, updatesParent }) => [
      ...of(object, [...Object.keys(sets), ...(updatesParent ? [updatesParent.lookup] : [])]),
      ...(creates ? of(creates.object, Object.keys(creates.values)) : []),
    ]),
  ].find(({ object, field }) => !database.table(object).field(field));
  if (stray) throw new SettingsError(`${stray.object} has no field ${stray.field}.`);
}

const sharingModel = ({ settings }: Org, { name, fields }: Table): string =>
  settings.sharingModels[name] ?? (fields.some((field) => field.masterDetail) ? 'ControlledByParent' : 'ReadWrite');

function dataType({ database }: Org, field: Field): string {
  if (field.rollUp)
    return `Roll-Up Summary (${field.sums ? 'SUM' : 'COUNT'} ${database.table(field.rollUp.split('.')[0]).type.label})`;
  if (field.type === 'reference')
    return `${field.masterDetail ? 'Master-Detail' : 'Lookup'}(${field.referenceTo.join()})`;
  return field.type === 'string' ? `Text(${field.length})` : field.type;
}
