import type { ConnectedOrg } from '../salesforce/connect.js';
import { unlessRefused } from '../model/errors.js';
import { shortId } from '../model/ids.js';
import { query } from '../salesforce/query.js';
import { messages } from './messages.js';
import type { OrgFacts } from './summary.js';

export type Orgs = { source: ConnectedOrg; target: ConnectedOrg };

export function refuseSameOrg({ source, target }: Orgs): void {
  const [from, to] = [source.client.session, target.client.session];
  if (shortId(from.orgId) === shortId(to.orgId))
    throw messages.createError('error.sameOrg', [from.username, to.username, to.orgId], [], 2);
}

/** An org that will not say what it is counts as production, which is the safe mistake on either side. */
export async function factsOf({ client }: ConnectedOrg): Promise<OrgFacts> {
  const ask = async (field: string): Promise<unknown> =>
    (await unlessRefused(query(client, `SELECT ${field} FROM Organization`)))?.[0]?.[field];
  const { orgId: id, username } = client.session;
  const isProduction = (await ask('IsSandbox')) !== true && (await ask('OrganizationType')) !== 'Developer Edition';
  return { id, username, isProduction };
}
