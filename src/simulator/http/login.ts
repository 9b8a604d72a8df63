import type { Org } from '../org.js';
import { json, LATEST_VERSION, REST, route, type Reply, type Request } from './route.js';

/** Routes that need no session. */
export const openRoutes = [
  route('login', 'GET', '/services/data', () => {
    const versions = Array.from({ length: LATEST_VERSION - 30 }, (_, at) => `${at + 31}.0`);
    return json(
      versions.map((version) => ({ label: `Version ${version}`, url: `/services/data/v${version}`, version })),
    );
  }),
  route('login', 'POST', '/services/oauth2/token', refresh),
];

export const loginRoutes = [
  route('metadata', 'GET', `${REST}/connect/organization`, ({ id, userId, settings }) =>
    json({
      name: 'Practice Org',
      orgId: id,
      features: { multiCurrency: false, defaultCurrencyIsoCode: settings.currency },
      userSettings: {
        userId,
        canViewAllData: settings.permissions.viewAllData,
        canModifyAllData: settings.permissions.viewAllData,
      },
    }),
  ),
  route('login', 'GET', REST, ({ url, id, userId }, { version }) =>
    json({
      ...Object.fromEntries(
        ['jobs', 'limits', 'query', 'sobjects'].map((name) => [name, `/services/data/v${version}/${name}`]),
      ),
      identity: `${url}/id/${id}/${userId}`,
    }),
  ),
  route('login', 'GET', '(?:/services/oauth2/userinfo|/id/*/*)', ({ id, userId, username }) =>
    json({ user_id: userId, organization_id: id, preferred_username: username, username }),
  ),
];

function refresh(org: Org, { body }: Request): Reply {
  const form = new URLSearchParams(body.toString());
  if (form.get('refresh_token') !== org.refreshToken || !org.settings.permissions.refreshToken) {
    return json({ error: 'invalid_grant', error_description: 'expired access/refresh token' }, 400);
  }
  return json({
    access_token: org.openSession(),
    instance_url: org.url,
    id: `${org.url}/id/${org.id}/${org.userId}`,
    token_type: 'Bearer',
    issued_at: String(Date.now()),
  });
}
