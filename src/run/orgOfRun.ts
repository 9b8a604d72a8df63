import { AuthInfo, Org } from '@salesforce/core';
import { connect, type ConnectedOrg } from '../salesforce/connect.js';
import { shortId } from '../salesforce/ids.js';
import type { RunStore } from '../store/runStore.js';
import { messages } from './messages.js';

/** The run's own org, by its Id: an alias may have moved, and a refreshed sandbox keeps its usernames. */
export async function connectToOrgOf({ id, record }: RunStore, given?: Org): Promise<ConnectedOrg> {
  const isOwn = (orgId = ''): boolean => shortId(orgId) === shortId(record.org.id);
  if (given && !isOwn(given.getOrgId()))
    throw messages.createError('error.otherOrg', [id, record.org.id, given.getUsername(), given.getOrgId()]);
  if (given) return connect(given, record.org.apiVersion);

  const logins = await AuthInfo.listAllAuthorizations(({ orgId }) => isOwn(orgId));
  const login = logins.find(({ username }) => username === record.org.username) ?? logins.at(0);
  if (!login) throw messages.createError('error.notLoggedIn', [id, record.org.id, record.org.username]);
  return connect(await Org.create({ aliasOrUsername: login.username }), record.org.apiVersion);
}
