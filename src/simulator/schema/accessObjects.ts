import { checkbox, lookup, text, type ObjectSpec } from './spec.js';

const member = { required: true, updateable: false, onDelete: 'cascade' } as const;

/** Who may see what. */
export const ACCESS_OBJECTS: Record<string, ObjectSpec> = {
  UserPermissionAccess: {
    keyPrefix: '0Up',
    access: 'readOnly',
    bulk: false,
    fields: ['ViewAllData', 'ModifyAllData', 'ViewEncryptedData', 'QueryAllFiles', 'BulkApiHardDelete'].map((name) =>
      checkbox(`Permissions${name}`),
    ),
  },
  FieldSecurityClassification: {
    keyPrefix: '0Sc',
    access: 'setup',
    bulk: false,
    fields: [text('ApiName'), text('MasterLabel'), checkbox('IsHighRiskLevel')],
  },
  AccountTeamMember: {
    keyPrefix: '01M',
    storageKb: 0,
    fields: [lookup('AccountId', 'Account', member), lookup('UserId', 'User', member), text('TeamMemberRole')],
  },
};
