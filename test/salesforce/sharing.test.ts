import { expect } from 'chai';
import { OrgClient } from '../../src/salesforce/client.js';
import { sharingRuleCounts } from '../../src/salesforce/sharing.js';
import { connectTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe("an org's sharing rules", () => {
  const home = useHome();

  it('are read with a renewed session', async () => {
    const org = await home.startOrg();
    const { client } = connectTo(org);
    org.cause('expireSession');
    expect(await sharingRuleCounts(client, ['Account'])).to.deep.equal([0]);
  });

  it('are unknown to an analysis whose token SOAP refuses', async () => {
    const org = await home.startOrg({ quirks: { jwtSessions: true } });
    const steps = [{ object: 'Account', file: home.write('a.csv', 'Name\nA\n') }];
    expect((await loaderFor(home, org).analyze({ steps })).sharing.steps[0].sharingRules).to.equal(null);
  });

  it('are unknown too where that token cannot be renewed', async () => {
    const org = await home.startOrg({ quirks: { jwtSessions: true } });
    const client = new OrgClient({ ...connectTo(org).client.session, renew: () => Promise.reject(new Error()) });
    expect(await sharingRuleCounts(client, ['Account'])).to.equal(undefined);
  });
});
