import { expect } from 'chai';
import { load, loaderFor, loadPlan } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('the findings', () => {
  const home = useHome();
  async function findingsOf(org, ...steps) {
    const planFile = home.write('plan.json', JSON.stringify({ steps }));
    const analysis = await loaderFor(home, org).analyze({ planFile });
    return {
      steps: analysis.steps,
      ...Object.fromEntries(analysis.findings.map((finding) => [finding.code, finding])),
    };
  }

  it('name the rows that a key of several steps could mean', async () => {
    const org = await home.startOrg();
    home.write('old.csv', 'No,Name\n7,Old\n8,Other\n');
    home.write('new.csv', 'No,Name\n7,New\n');
    home.write('people.csv', 'LastName,Firm\nA,7\nB,8\n');
    const { MISSING_PARENTS } = await findingsOf(
      org,
      ...['old', 'new'].map((name) => ({ name, object: 'Account', file: `${name}.csv`, key: 'No' })),
      { object: 'Contact', file: 'people.csv', columns: { Firm: { field: 'AccountId', from: ['old', 'new'] } } },
    );
    expect([MISSING_PARENTS.severity, MISSING_PARENTS.evidence.rows]).to.deep.equal(['error', 1]);
    expect(MISSING_PARENTS.details[0]).to.match(/"7".*line 2 of .*old.*line 2 of .*new/);
  });

  it('tell that run would refuse rows that are loaded, or would skip them', async () => {
    const org = await home.startOrg();
    await load(home, org, 'Name\nA\nB\n', { object: 'Account' });
    home.write('again.csv', 'Name\nB\nA\nC\n');
    const step = { object: 'Account', file: 'again.csv' };
    expect((await findingsOf(org, step)).RUN_REFUSED.evidence.reason).to.equal('RepeatedInsertError');
    const skipping = await findingsOf(org, { ...step, repeats: 'skip' });
    expect([skipping.RUN_REFUSED, skipping.RUN_NOTES.details.length, skipping.steps[0].skippedRows]).to.deep.equal([
      undefined,
      1,
      2,
    ]);
  });

  it('ask no batches and no pick-up of steps that go by REST, and as many calls as the run then makes', async () => {
    const org = await home.startOrg({ allowances: { batches: 0 } });
    home.write('few.csv', 'Name,Ext__c\nA,1\nB,2\n');
    home.write('many.csv', `Name,Ext__c\n${Array.from({ length: 1000 }, (_, row) => `P,${row}\n`).join('')}`);
    const few = { object: 'Account', file: home.path('few.csv'), externalId: 'Ext__c' };
    const many = { object: 'Project__c', file: home.path('many.csv'), externalId: 'Ext__c' };
    const byRest = await findingsOf(org, few, { ...many, api: 'rest' });
    expect(byRest).to.not.have.property('BATCH_LIMIT');
    expect(byRest.steps.map(({ batches, restCalls }) => [batches, restCalls])).to.deep.equal([
      [0, 1],
      [0, 5],
    ]);
    expect(byRest.steps[0].seconds).to.be.below(0.5);
    expect(byRest.steps[0].timing.serial).to.be.below(0.5);

    const mixed = await findingsOf(org, few, many);
    expect(mixed.BATCH_LIMIT.evidence.needed).to.equal(mixed.steps[1].batches).and.be.above(0);
    expect(mixed.steps[1].seconds).to.be.above(2);

    const { steps } = await loadPlan(home, org, [few, { ...many, api: 'rest' }]);
    expect(steps.map(({ batches }) => batches)).to.deep.equal([1, 5]);
  });

  it('count the start of the program in the estimate', async () => {
    const org = await home.startOrg();
    const steps = [{ object: 'Lead', file: home.write('leads.csv', 'LastName,Company\nA,B\n') }];
    const { estimate } = await loaderFor(home, org, { startSeconds: 1000 }).plan({ steps });
    expect(estimate.prepareSeconds).to.be.at.least(1000);
    expect(estimate.seconds).to.be.closeTo(estimate.prepareSeconds + estimate.loadSeconds, 0.11);
  });

  it('name the parent that sets the lock floor, and do not call its lookup free of skew', async () => {
    const org = await home.startOrg();
    const [big, small] = org.insert('Account', [{ Name: 'Big' }, { Name: 'Small' }]);
    home.write('memos.csv', `Name,Account__c\n${`M,${big}\n`.repeat(3000)}M,${small}\n`);
    const found = await findingsOf(org, { object: 'Memo__c', file: 'memos.csv' });
    expect(found.LOCK_FLOOR.heaviest[0]).to.include({ name: 'Big', rows: 3000 });
    expect(found).to.not.have.property('NO_SKEW');
  });
});
