import { LostReply, OrgRefusal, SessionEnded, unlessRefused } from '../model/errors.js';
import { shortId } from '../model/ids.js';
import { IDS_IN_A_QUERY } from './childCounts.js';
import type { OrgClient } from './client.js';
import { query, queryCount, soqlText } from './query.js';
import { asText } from './reply.js';
import { readXml, SOAP_HEADERS, soapBody } from './xml.js';

// Each of these gives undefined, never "none", when the user may not ask.

export type Role = { Id: string; Name: string; ParentRoleId: string | null };
export type User = { Id: string; Name: string; IsActive: boolean; UserRoleId: string | null };

/** Whether Salesforce Support has enabled deferral, and which calculations are suspended now. */
export type Deferral = { isEnabled: boolean; rules: boolean; groups: boolean };

export const METADATA_NAMESPACE = 'http://soap.sforce.com/2006/04/metadata';
const COMPONENTS_IN_A_READ = 10;
const RULE_KINDS = ['sharingCriteriaRules', 'sharingOwnerRules', 'sharingGuestRules', 'sharingTerritoryRules'];

export const orgRoles = async (client: OrgClient): Promise<Role[] | undefined> =>
  unlessRefused(query<Role>(client, 'SELECT Id, Name, ParentRoleId FROM UserRole'));

export const groupCount = async (client: OrgClient, type: 'Queue' | 'Regular'): Promise<number | undefined> =>
  unlessRefused(queryCount(client, `SELECT COUNT() FROM Group WHERE Type = '${type}'`));

/** By short Id. */
export async function usersWithIds(client: OrgClient, ids: string[]): Promise<Map<string, User> | undefined> {
  const users = new Map<string, User>();
  for (let start = 0; start < ids.length; start += IDS_IN_A_QUERY) {
    const list = ids.slice(start, start + IDS_IN_A_QUERY).map(soqlText);
    const soql = `SELECT Id, Name, IsActive, UserRoleId FROM User WHERE Id IN (${list.join(',')})`;
    const found = await unlessRefused(query<User>(client, soql));
    if (!found) return undefined;
    for (const user of found) users.set(shortId(user.Id), user);
  }
  return users;
}

/** In the order of `objects`. */
export async function sharingRuleCounts(client: OrgClient, objects: string[]): Promise<number[] | undefined> {
  const components = [];
  for (let start = 0; start < objects.length; start += COMPONENTS_IN_A_READ) {
    const some = await readMetadata(client, 'SharingRules', objects.slice(start, start + COMPONENTS_IN_A_READ));
    if (!some) return undefined;
    components.push(...some);
  }
  const byName = new Map(components.map((component) => [component.fullName, component]));
  return objects.map((object) => RULE_KINDS.flatMap((kind) => byName.get(object)?.[kind] ?? []).length);
}

export async function deferralSettings(client: OrgClient): Promise<Deferral | undefined> {
  const settings = (await readMetadata(client, 'SharingSettings', ['Sharing']))?.[0];
  return (
    settings && {
      isEnabled: settings.deferSharingRules !== undefined,
      rules: settings.deferSharingRules === 'true',
      groups: settings.deferGroupMembership === 'true',
    }
  );
}

type Component = Record<string, unknown>;
type ReadReply = { Body?: { readMetadataResponse?: { result?: { records?: Component | Component[] } } } };

/** Asked only once: the answer is advice, and not worth the wait for an org to recover. */
async function readMetadata(client: OrgClient, type: string, fullNames: string[]): Promise<Component[] | undefined> {
  const path = `/services/Soap/m/${client.session.apiVersion}`;
  const body = soapBody(METADATA_NAMESPACE, { readMetadata: { type, fullNames } });
  try {
    const text = await client.send({ method: 'POST', path, headers: SOAP_HEADERS, body, once: true }, asText);
    const reply = readXml<ReadReply>(text, 'Envelope').Body?.readMetadataResponse;
    return reply && [reply.result?.records ?? []].flat();
  } catch (error) {
    // SOAP takes a token in JWT format for an ended session. One that has truly ended shows at the next query.
    if (error instanceof OrgRefusal || error instanceof LostReply || error instanceof SessionEnded) return undefined;
    throw error;
  }
}
