import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { addAccounts, expectOrgToAgree, memoFile, resultsOf } from '../../support/loads.js';

describe('an org that refuses or redirects', () => {
  const LOAD = 'run -o org -f memos.csv -s Memo__c --json';
  const home = useHome({ perTest: true });

  const start = async (settings) => {
    const org = await home.startOrg(settings);
    home.write('memos.csv', memoFile(20, addAccounts(org, 2)));
    return org;
  };

  it('is asked for refused results again when a finished run is resumed, with a renewed JWT-format session', async () => {
    const org = await start({ faults: [{ kind: 'refusal', on: 'results' }], quirks: { jwtSessions: true } });
    const { code, result } = await home.bulkload(`${LOAD} --api bulk2`);
    expect([code, result.stop.reason, result.rows.unknown]).to.deep.equal([69, 'ResultsRefused', 20]);
    expect((await home.bulkload('resume')).code).to.equal(68);

    org.configure({ faults: [{ kind: 'expireSession', on: 'results', nth: 1 }] });
    expect((await home.bulkload('resume')).code).to.equal(0);
    expectOrgToAgree(org, await resultsOf(home));
  });

  it('stops, says to log in, and sends nothing to the host that a renamed org points to', async () => {
    const other = await home.startOrg({}, { alias: 'other' });
    const org = await start();
    // sf itself asks the org for its edition, once for each login.
    await home.bulkload('status --jobs -o org');
    org.configure({ faults: [{ kind: 'redirect', location: other.url }] });
    const { json, result } = await home.bulkload(LOAD);
    expect((result?.stop ?? json).actions[0]).to.include('sf org login web');
    expect(other.requests).to.deep.equal([]);
  });
});
