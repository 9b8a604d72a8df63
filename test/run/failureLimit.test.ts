import { expect } from 'chai';
import { load, loadPlan, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, times, writesTo } from '../support/loads.js';

describe('a limit on failed rows', () => {
  const home = useHome({ perTest: true });
  /** Its first `bad` rows fail before they are sent. */
  const accounts = (bad, good) => ({
    object: 'Account',
    content: csv(
      'Name,NumberOfEmployees',
      times(bad + good, (row) => `A${row},${row < bad ? 'many' : 1}`),
    ),
  });

  it('counts rows that fail before sending, and stops again until it is raised', async () => {
    const org = await home.startOrg();
    const stopped = await loadPlan(home, org, [accounts(3, 20)], { maxFailures: 2 });
    expect([stopped.stop.reason, (await resume(home, org, stopped)).stop.reason]).to.deep.equal(
      times(2, () => 'TooManyFailures'),
    );
    expect(writesTo(org).length).to.equal(0);
    expect((await resume(home, org, stopped, { maxFailures: 3 })).rows).to.include({ succeeded: 20, failed: 3 });
  });

  it("counts all steps together for the run's limit, and a step alone for its own", async () => {
    const org = await home.startOrg();
    const steps = ['one', 'two'].map((name) => ({ ...accounts(2, 5), name, maxFailures: 3 }));
    expect((await loadPlan(home, org, steps, { force: true })).state).to.equal('partial');
    expect((await loadPlan(home, org, steps, { force: true, maxFailures: 3 })).rows).to.include({
      failed: 4,
      unprocessed: 5,
    });
  });

  it('stops soon after the org has failed too many', async () => {
    const org = await home.startOrg();
    addAccounts(org, 1000);
    const halfTaken = csv(
      'Name,Ext__c',
      times(2000, (row) => `New,${row % 2 === 0 ? 'A' : 'B'}${row >> 1}`),
    );
    const { state, batches } = await load(home, org, halfTaken, { object: 'Account', maxFailures: 10 });
    expect([state, batches]).to.deep.equal(['stopped', 1]);
  });
});
