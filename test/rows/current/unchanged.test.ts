import { expect } from 'chai';
import * as fc from 'fast-check';
import { load, loadPlan, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, times } from '../../support/loads.js';

describe('skipping unchanged rows', () => {
  const home = useHome();
  const skipping = { externalId: 'Ext__c', skipUnchanged: true };
  const batchesIn = (report) => report.batches;

  it('sends only the rows that change something, however the others are spelled', async () => {
    const org = await home.startOrg();
    const [account] = addAccounts(org, 2);
    const memo = { Name: 'Memo', Account__c: account, Amount__c: 2e7, Code__c: '007', Email__c: 'a@example.com' };
    const ids = org.insert(
      'Memo__c',
      times(5, (at) => ({ ...memo, Ext__c: `M${at}` })),
    );
    const lines = [
      'M0,Memo,A0,"20,000,000.00",007,A@example.com',
      'M1,,A0,2.0E7,,',
      'M2,memo,A0,,,',
      'M3,Memo,A0,,7,',
      'M4,Memo,A1,,,',
      'M5,New,A0,,,',
    ];
    const saves = ids.map((id) => org.saves(id));
    const report = await load(
      home,
      org,
      csv('Ext__c,Name,Account__r.Ext__c,Amount__c,Code__c,Email__c', lines),
      skipping,
    );
    expect(report.effects).to.deep.equal({ created: 1, updated: 3, deleted: 0, unchanged: 2 });
    expect(ids.map((id, at) => org.saves(id) - saves[at])).to.deep.equal([0, 0, 1, 1, 1]);
    expect(report.files.succeeded.slice(0, 5).map((row) => row.sf__Id)).to.deep.equal(ids);
  });

  it('spreads the changed rows over as many batches as if the file had no others', async () => {
    const firstBatchOf = async (unchanged) => {
      const org = await home.startOrg({ allowances: { batches: 700 } });
      org.insert(
        'Account',
        times(unchanged, (at) => ({ Name: 'Same', Ext__c: `S${at}` })),
      );
      const lines = [...times(unchanged, (at) => `S${at},Same`), ...times(12_000, (at) => `N${at},New`)];
      await load(home, org, csv('Ext__c,Name', lines), { ...skipping, object: 'Account' });
      return org.jobs().find(({ operation }) => operation === 'upsert').batches[0].processed;
    };
    expect([await firstBatchOf(0), await firstBatchOf(12_000)]).to.deep.equal([200, 200]);
  });

  it('sends nothing for a hierarchy that is as the file has it, second pass included', async () => {
    const org = await home.startOrg();
    const circle = csv('Ext__c,Name,Parent__r.Ext__c,Account__c', []);
    const [account] = addAccounts(org, 1);
    const file = (last) => circle + [`a,A,b,${account}`, `b,B,${last},${account}`, `c,C,a,${account}`].join('\n');
    await load(home, org, file('a'), skipping);
    const again = await load(home, org, file('a'), skipping);
    expect([batchesIn(again), again.effects.unchanged, again.state]).to.deep.equal([0, 3, 'succeeded']);
    expect((await load(home, org, file('c'), skipping)).effects).to.include({ updated: 1, unchanged: 2 });
  });

  it('finds archived activities', async () => {
    const org = await home.startOrg();
    const [id] = org.insert('Task', [{ Subject: 'Old', IsArchived: true }]);
    const step = { object: 'Task', operation: 'update', skipUnchanged: true };
    expect((await load(home, org, `Id,Subject\n${id},Old`, step)).effects.unchanged).to.equal(1);
  });

  it('leaves the org as a load of every row does, through several rows, steps and a retry', async () => {
    const cell = (...values) => fc.constantFrom('', '#N/A', ...values);
    const row = fc.tuple(
      fc.constantFrom('A0', 'a0', 'A1', 'A2', 'N1'),
      cell('x', 'X', ' x', 'bad'),
      cell('7', '007'),
      cell('5', '5.0', '6'),
    );
    const plans = fc.array(fc.array(row, { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 2 });
    let unchanged = 0;
    const orgAfter = async (files, skipUnchanged) => {
      const org = await home.startOrg({
        validationRules: [{ object: 'Account', field: 'Site', pattern: '^bad', message: 'Bad.' }],
      });
      addAccounts(org, 3, () => ({ Name: 'A', Site: 'x', Phone: '7', AnnualRevenue: 5 }));
      const steps = files.map((rows, at) => ({
        ...skipping,
        skipUnchanged,
        name: `step${at}`,
        object: 'Account',
        constants: { Name: 'A' },
        content: csv('Ext__c,Site,Phone,AnnualRevenue', rows.map(String)),
      }));
      const report = await loadPlan(home, org, steps);
      unchanged += report.effects.unchanged;
      const shown = () =>
        org.records('Account').map((each) => [each.Ext__c, each.Site, each.Phone, each.AnnualRevenue]);
      const first = shown();
      org.configure({ validationRules: [] });
      if (report.rows.failed > 0) await retry(home, org, report);
      return [first, shown()];
    };
    for (const files of await fc.sample(plans, { seed: 14, numRuns: 12 }))
      expect(await orgAfter(files, true), JSON.stringify(files)).to.deep.equal(await orgAfter(files, false));
    expect(unchanged).to.be.above(0);
  });
});
