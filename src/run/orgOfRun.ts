import { AuthInfo, Org } from '@salesforce/core';
import { connect, type ConnectedOrg } from '../salesforce/connect.js';
import { despiteCutReplies } from '../salesforce/cutReplies.js';
import { shortId } from '../model/ids.js';
import type { RunStore } from '../store/runStore.js';
import { messages } from './messages.js';

/** The run's own org, or its source, by its Id: an alias may have moved, and a refreshed sandbox keeps its usernames. */
export async function connectToOrgOf({ id, record }: RunStore, given?: Org, org = record.org): Promise<ConnectedOrg> {
  const isOwn = (orgId = ''): boolean => shortId(orgId) === shortId(org.id);
  if (given && !isOwn(given.getOrgId()))
    throw messages.createError('error.otherOrg', [id, org.id, given.getUsername(), given.getOrgId()]);
  if (given) return connect(given, org.apiVersion);

  const logins = await AuthInfo.listAllAuthorizations(({ orgId }) => isOwn(orgId));
  const login = logins.find(({ username }) => username === org.username) ?? logins.at(0);
  if (!login) throw messages.createError('error.notLoggedIn', [id, org.id, org.username]);
  return connect(await despiteCutReplies(async () => Org.create({ aliasOrUsername: login.username })), org.apiVersion);
}
