import { unlessRefused } from '../model/errors.js';
import type { OrgClient } from './client.js';
import { query, soqlText } from './query.js';
import { sharingModel } from './setup.js';

/** Undefined where the org will not say. */
export async function userIdOf(client: OrgClient, username = client.session.username): Promise<string | undefined> {
  const soql = `SELECT Id FROM User WHERE Username = ${soqlText(username)}`;
  return (await unlessRefused(query<{ Id: string }>(client, soql)))?.[0]?.Id;
}

const PUBLIC_MODELS = /^(Read|ReadWrite|ReadWriteTransfer|FullAccess)$/;

/** True only where the org shows that sharing hides none of the object's records from the user. */
export async function seesAllRecords(client: OrgClient, object: string): Promise<boolean> {
  const soql = 'SELECT PermissionsViewAllData FROM UserPermissionAccess';
  const [access] = (await unlessRefused(query(client, soql))) ?? [];
  return access?.PermissionsViewAllData === true || PUBLIC_MODELS.test((await sharingModel(client, object)) ?? '');
}
