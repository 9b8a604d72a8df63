import { expect } from 'chai';
import { load, resume, retry } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { errorOf } from '../support/loads.js';

describe('settings that are given to a run later', () => {
  const home = useHome({ perTest: true });
  const object = 'Account';

  it("adds a retry's null tokens to the step's", async () => {
    const org = await home.startOrg();
    const report = await load(home, org, 'Name,Site,NumberOfEmployees\na,-,n/a', { object, nullTokens: ['-'] });
    await retry(home, org, report, { fixedFolder: home.path('out'), reading: { nullTokens: ['n/a'] } });
    expect(org.records(object)[0]).to.include({ Site: null, NumberOfEmployees: null });
  });

  it('does not keep a column to lock on that it refuses', async () => {
    const org = await home.startOrg();
    const report = await load(home, org, 'Name\na\nb', { object }, { first: 1 });
    const error = await errorOf(resume(home, org, report, { settings: { lockOn: ['Nmae'] } }));
    expect(error.message).to.include('Cannot lock on Nmae');
    expect((await resume(home, org, report)).rows.succeeded).to.equal(2);
  });
});
