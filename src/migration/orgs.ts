import type { Mask } from '../masking/standIns.js';
import { unlessRefused } from '../model/errors.js';
import { shortId } from '../model/ids.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { Field } from '../salesforce/describe.js';
import { query } from '../salesforce/query.js';
import { messages } from './messages.js';
import type { OrgFacts } from './summary.js';

/** How held records were masked. `of` gives a field's mask where the target's values may be compared through it. */
export type HeldMasks = {
  has(object: string, field: string): boolean;
  of(object: string, field: Field): Promise<Mask | undefined>;
};

/** Records that were read from an org earlier. They answer in its place. */
export type HeldRecords = {
  standardBook?: string;
  masks: HeldMasks;
  fetch(
    request: { object: string; fields: string[] },
    ids: Iterable<string>,
    onRecord: (cells: string[]) => void,
  ): Promise<void>;
};

export type Source = ConnectedOrg & { held?: HeldRecords };

export type Orgs = { source: Source; target: ConnectedOrg };

export function refuseSameOrg({ source, target }: Orgs): void {
  const [from, to] = [source.client.session, target.client.session];
  if (shortId(from.orgId) === shortId(to.orgId))
    throw messages.createError('error.sameOrg', [from.username, to.username, to.orgId], [], 2);
}

/** Only orgs that are not production have such hosts. */
const TEST_HOST = /\.(sandbox|scratch|develop)\.my\.salesforce\.com$/;

export async function factsOf({ client }: ConnectedOrg): Promise<OrgFacts> {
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
