import { expect } from 'chai';
import { createHome } from '../../support/harness.js';
import { addAccounts, expectOrgToAgree, memoFile, resultsOf } from '../../support/loads.js';

describe('an org that refuses or redirects', () => {
  const LOAD = 'run -o org -f memos.csv -s Memo__c --json';
  let home;
  beforeEach(() => void (home = createHome()));
  afterEach(() => home.close());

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
    await start({ faults: [{ kind: 'redirect', location: other.url }] });
    const { json, result } = await home.bulkload(LOAD);
    expect((result?.stop ?? json).actions[0]).to.include('sf org login web');
    expect(other.requests).to.deep.equal([]);
  });
});
