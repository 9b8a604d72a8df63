import { AuthInfo, type Connection, Org } from '@salesforce/core';
import { NotLoggedIn } from '../model/errors.js';
import { shortId } from '../model/ids.js';
import { messages } from '../run/messages.js';
import { despiteCutReplies } from '../salesforce/cutReplies.js';
import type { OrgLogin } from '../store/runRecord.js';

/** A run's org, or its source, by its Id: an alias may have moved, and a refreshed sandbox keeps its usernames. */
export async function connectionTo(org: OrgLogin, runId: string, given?: Connection): Promise<Connection> {
  const isOwn = (orgId = ''): boolean => shortId(orgId) === shortId(org.id);
  const givenId = given?.getAuthInfoFields().orgId;
  if (given && !isOwn(givenId))
    throw messages.createError('error.otherOrg', [runId, org.id, given.getUsername(), givenId]);
  if (given) return given;

  const notLoggedIn = (): NotLoggedIn =>
    new NotLoggedIn(messages.createError('error.notLoggedIn', [runId, org.id, org.username]));
  const logins = await AuthInfo.listAllAuthorizations(({ orgId }) => isOwn(orgId));
  const login = logins.find(({ username }) => username === org.username) ?? logins.at(0);
  if (!login) throw notLoggedIn();
  const found = await despiteCutReplies(async () => Org.create({ aliasOrUsername: login.username })).catch((cause) => {
    throw Object.assign(notLoggedIn(), { cause: cause as Error });
  });
  return found.getConnection(org.apiVersion);
}
