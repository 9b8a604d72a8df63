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
  type Permissions = { PermissionsViewAllData?: boolean };
  const first = async <T>(soql: string): Promise<T | undefined> => (await unlessRefused(query<T>(client, soql)))?.[0];
  // The profile lacks what permission sets grant, so it only stands in.
  const ofProfile = `SELECT Profile.PermissionsViewAllData FROM User WHERE Username = ${soqlText(client.session.username)}`;
  const granted =
    (await first<Permissions>('SELECT PermissionsViewAllData FROM UserPermissionAccess')) ??
    (await first<{ Profile?: Permissions }>(ofProfile))?.Profile;
  return granted?.PermissionsViewAllData === true || PUBLIC_MODELS.test((await sharingModel(client, object)) ?? '');
}
