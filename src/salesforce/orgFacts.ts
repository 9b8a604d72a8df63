import { unlessRefused } from '../model/errors.js';
import type { OrgClient } from './client.js';
import type { ConnectedOrg } from './connect.js';
import { query } from './query.js';

export type OrgKind = {
  /** Also true for an org that will not say what it is. */
  isProduction: boolean;
  isKindUnknown?: boolean;
  isScratch?: boolean;
};

export type OrgFacts = OrgKind & { id: string; username: string };

/** Only orgs that are not production have such hosts. */
const TEST_HOST = /\.(sandbox|scratch|develop)\.my\.salesforce\.com$/;

const known = new WeakMap<OrgClient, Promise<OrgFacts>>();

/** Asks each org once. One that will not say counts as production. */
export async function factsOf({ client }: ConnectedOrg): Promise<OrgFacts> {
  const facts = known.get(client) ?? askFacts(client);
  known.set(client, facts);
  return facts;
}

async function askFacts(client: OrgClient): Promise<OrgFacts> {
  const ask = async (field: string): Promise<unknown> =>
    (await unlessRefused(query(client, `SELECT ${field} FROM Organization`)))?.[0]?.[field];
  const { orgId: id, username, instanceUrl } = client.session;
  const [isSandbox, edition, expiry] = await Promise.all(
    ['IsSandbox', 'OrganizationType', 'TrialExpirationDate'].map(ask),
  );
  const { hostname } = new URL(instanceUrl);
  // A scratch org is the one kind of sandbox that expires.
  const isScratch = hostname.endsWith('.scratch.my.salesforce.com') || (isSandbox === true && Boolean(expiry));
  if (isSandbox === true || edition === 'Developer Edition' || TEST_HOST.test(hostname))
    return { id, username, isProduction: false, ...(isScratch && { isScratch }) };
  return { id, username, isProduction: true, ...(!(isSandbox === false && edition) && { isKindUnknown: true }) };
}
