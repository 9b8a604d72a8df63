import { expect } from 'chai';
import { load, loadPlan, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, expectOrgToAgree, memoFile, times } from '../support/loads.js';

describe('a trial of the first rows', () => {
  const home = useHome({ perTest: true });
  const names = (org, object) => org.records(object).map(({ Name }) => Name);
  const accounts = (rows, header = 'Name,Ext__c') => ({ object: 'Account', content: csv(header, rows) });
  const expectResumeToFinish = async (org, trial) => {
    expect([trial.state, trial.stop.reason, trial.rows.failed]).to.deep.equal(['stopped', 'TrialOver', 0]);
    const whole = await resume(home, org, trial);
    expect(whole.state).to.equal('succeeded');
    return whole;
  };

  for (const api of ['bulk1', 'bulk2']) {
    it(`loads them, and resume loads the rest (${api})`, async () => {
      const org = await home.startOrg();
      const trial = await load(home, org, memoFile(50, addAccounts(org, 5)), { api }, { first: 3 });
      expect(names(org, 'Memo__c')).to.have.members(['M0', 'M1', 'M2']);
      expectOrgToAgree(org, (await expectResumeToFinish(org, trial)).files);
    });
  }

  it('is widened by a resume', async () => {
    const org = await home.startOrg();
    const trial = await load(home, org, memoFile(50, addAccounts(org, 5)), {}, { first: 2 });
    const wider = await resume(home, org, trial, { first: 3 });
    expect(names(org, 'Memo__c')).to.have.members(['M0', 'M1', 'M2', 'M3', 'M4']);
    expectOrgToAgree(org, (await expectResumeToFinish(org, wider)).files);
  });

  it('is the whole run where there are no more', async () => {
    const org = await home.startOrg();
    expect((await load(home, org, memoFile(3, addAccounts(org, 2)), {}, { first: 3 })).state).to.equal('succeeded');
  });

  it('passes over children whose parents wait', async () => {
    const org = await home.startOrg();
    const memos = csv(
      'Name,Account__r.Ext__c',
      times(20, (row) => `M${row},A${4 - (row % 5)}`),
    );
    const steps = [{ content: memos }, accounts(times(5, (row) => `A${row},A${row}`))];
    const trial = await loadPlan(home, org, steps, { first: 2 });
    expect([...names(org, 'Account'), ...names(org, 'Memo__c')]).to.have.members(['A0', 'A1', 'M3', 'M4']);
    await expectResumeToFinish(org, trial);
  });

  it('starts a hierarchy at its top', async () => {
    const org = await home.startOrg();
    const chain = times(6, (row) => `A${row},A${row},${row < 5 ? `A${row + 1}` : ''}`);
    const trial = await loadPlan(home, org, [accounts(chain, 'Name,Ext__c,Parent.Ext__c')], { first: 2 });
    expect(names(org, 'Account')).to.deep.equal(['A5', 'A4']);
    await expectResumeToFinish(org, trial);
  });

  it('leaves a lookup of the second pass for later when its row waits', async () => {
    const org = await home.startOrg();
    const steps = [
      accounts(
        times(4, (row) => `A${row},A${row},C${3 - row}`),
        'Name,Ext__c,Primary_Contact__r.Ext__c',
      ),
      {
        object: 'Contact',
        content: csv(
          'LastName,Ext__c,Account.Ext__c',
          times(4, (row) => `C${row},C${row},A${row}`),
        ),
      },
    ];
    await expectResumeToFinish(org, await loadPlan(home, org, steps, { first: 2 }));
    expect(org.records('Account').filter(({ Primary_Contact__c: contact }) => contact)).to.have.length(4);
  });

  it("keeps the order of a record's rows, in a file and across steps", async () => {
    const org = await home.startOrg();
    const upsert = (name, rows) => ({ ...accounts(rows), name, externalId: 'Ext__c' });
    const steps = [upsert('one', ['first,A', 'b,B', 'second,A', 'early,C']), upsert('two', ['late,C'])];
    const trial = await loadPlan(home, org, steps, { first: 2 });
    expect(names(org, 'Account')).to.have.members(['first', 'b']);
    await expectResumeToFinish(org, trial);
    expect(names(org, 'Account')).to.have.members(['second', 'b', 'late']);
  });
});
