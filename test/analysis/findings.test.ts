import { expect } from 'chai';
import { load, loaderFor } from '../support/engine.js';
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

  it('name the parent that sets the lock floor, and do not call its lookup free of skew', async () => {
    const org = await home.startOrg();
    const [big, small] = org.insert('Account', [{ Name: 'Big' }, { Name: 'Small' }]);
    home.write('memos.csv', `Name,Account__c\n${`M,${big}\n`.repeat(3000)}M,${small}\n`);
    const found = await findingsOf(org, { object: 'Memo__c', file: 'memos.csv' });
    expect(found.LOCK_FLOOR.heaviest[0]).to.include({ name: 'Big', rows: 3000 });
    expect(found).to.not.have.property('NO_SKEW');
  });
});
