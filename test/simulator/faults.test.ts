import { expect } from 'chai';
import { csvOf, times, useOrgs } from './client.js';

const FOUR = csvOf('Name', times(4, String));

describe("the practice org's faults", () => {
  const start = useOrgs();

  // What the client hears of its second batch, and whether the org took it.
  const FAULTS = [
    ['dropBefore', 'broken', false],
    ['dropAfter', 'broken', true],
    ['serverError', 503, false],
    ['serverErrorAfter', 503, true],
    ['tooManyRequests', 429, false],
    ['concurrencyLimit', 400, false],
    ['maintenancePage', 200, false],
    ['stall', 'broken', false],
    ['stallAfter', 'broken', true],
    ['cutOff', 'broken', true],
    ['outage', 'broken', false],
    ['expireSession', 400, false],
    ['closeJobs', 400, false],
    ['abortJobs', 400, false],
    ['purgeJobs', 400, false],
  ];
  for (const [kind, heard, taken] of FAULTS) {
    it(`${kind} strikes the nth request that matches`, async () => {
      const { org, api } = await start({ faults: [{ kind, on: 'addBatch', nth: 2, seconds: 0.01 }] });
      const job = await api.open('Account');
      const send = () =>
        api.add(job, 'Name\nx').then(
          ({ status }) => status,
          () => 'broken',
        );
      expect([await send(), await send(), org.count('Account')]).to.eql([201, heard, taken ? 2 : 1]);
    });
  }

  it('lets a request land after its connection broke', async () => {
    const { org, api } = await start({ faults: [{ kind: 'landLate', on: 'addBatch', seconds: 0.01 }] });
    const job = await api.open('Account');
    const landed = org.when('addBatch');
    expect(await api.add(job, FOUR).catch(() => 'broken')).to.equal('broken');
    expect(await landed).to.include({ status: 201, fault: 'landLate' });
    expect(org.count('Account')).to.equal(4);
  });

  it('sends a short result file once', async () => {
    const { api } = await start({ faults: [{ kind: 'shortFile', nth: 1 }] });
    const job = await api.open('Account');
    await api.add(job, FOUR);
    expect([(await api.results(job)).length, (await api.results(job)).length]).to.eql([1, 4]);
  });

  it('fails a batch part-way, and reports it truly or not', async () => {
    for (const [report, processed, listed] of [
      ['agrees', 2, 2],
      ['shortFile', 2, 1],
      ['lowCount', 1, 2],
      ['noFile', 2, undefined],
    ]) {
      const { org, api } = await start({ faults: [{ kind: 'failBatch', afterRows: 2, report }] });
      const job = await api.open('Account');
      await api.add(job, FOUR);
      expect((await api.batches(job))[0]).to.include({ state: 'Failed', numberRecordsProcessed: processed });
      expect([org.count('Account'), (await api.results(job)).length]).to.eql([2, listed]);
    }
  });

  it('fails a Bulk 2.0 job part-way', async () => {
    const { api } = await start({ faults: [{ kind: 'failBatch', afterRows: 3 }] });
    const path = await api.ingest({ object: 'Account' }, FOUR);
    expect((await api.rest(path)).json).to.include({ state: 'Failed', numberRecordsProcessed: 3 });
    expect((await api.rest(`${path}/unprocessedrecords`)).text).to.equal('Name\n"3"\n');
  });

  it('strikes the same requests for the same seed', async () => {
    const pattern = async (seed) => {
      const { api } = await start({ seed, faults: [{ kind: 'serverError', rate: 0.5 }] });
      const statuses = [];
      while (statuses.length < 12) statuses.push((await api.rest('limits')).status);
      return statuses;
    };
    expect(await pattern(1))
      .to.eql(await pattern(1))
      .and.not.eql(await pattern(2));
  });

  it('refuses settings that would silently do nothing', async () => {
    const { org } = await start();
    expect(() => org.configure({ faults: [{ kind: 'stall', matching: '(' }] })).to.throw('faults[0].matching');
    expect(() => org.configure({ personAccounts: true })).to.throw('only when the org starts');
    expect(() => org.configure({ triggers: [{ object: 'Memo' }] })).to.throw('no object Memo');
  });

  it('renews a session only while the refresh token is good', async () => {
    const { org, api } = await start();
    const refresh = async () =>
      JSON.parse((await api.send('/services/oauth2/token', 'POST', {}, `refresh_token=${org.refreshToken}`)).text);
    org.cause('expireSession');
    api.token = (await refresh()).access_token;
    expect((await api.rest('limits')).status).to.equal(200);
    org.configure({ permissions: { refreshToken: false } });
    expect((await refresh()).error).to.equal('invalid_grant');
  });
});
