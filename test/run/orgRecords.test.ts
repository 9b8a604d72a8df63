import { expect } from 'chai';
import { loaderFor, loadPlan, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, errorOf, writesTo } from '../support/loads.js';

describe('a step whose rows are the records that meet a condition', () => {
  const home = useHome({ perTest: true });
  const SMALL = { object: 'Account', where: 'NumberOfEmployees < 30' };
  const start = async (count = 50) => {
    const org = await home.startOrg();
    addAccounts(org, count, (index) => ({ NumberOfEmployees: index, Phone: '1' }));
    return org;
  };
  const withPhone = (org, phone) => org.records('Account').filter(({ Phone }) => (Phone ?? null) === phone).length;

  it('asks with the count, the values and a few names, and changes only those records', async () => {
    const org = await start();
    const asked = [];
    const confirm = async (question) => asked.push(question) > 0;
    const step = { ...SMALL, constants: { phone: '', Description: 'a=b' } };
    const { state, rows } = await loadPlan(home, org, [step], { noPrompt: false, confirm });

    expect([state, rows.succeeded, withPhone(org, null), withPhone(org, '1')]).to.deep.equal(['succeeded', 30, 30, 20]);
    expect(asked.map(({ type }) => type)).to.deep.equal(['update']);
    expect(asked[0].steps[0]).to.deep.include({ rows: 30, sets: { Phone: null, Description: 'a=b' } });
    expect(asked[0].steps[0].examples.filter(({ name }) => /^Account \d+$/.test(name))).to.have.length(5);
  });

  it('sends nothing when the answer is no, when nobody can answer, or when no record can take the value', async () => {
    const org = await start();
    const refusal = async (constants, options) =>
      (await errorOf(loadPlan(home, org, [{ ...SMALL, constants }], options))).name;
    expect(await refusal({ Phone: '2' }, { noPrompt: false, confirm: async () => false })).to.equal('DeclinedError');
    expect(await refusal({ Phone: '2' }, { noPrompt: false })).to.equal('NeedsConsentError');
    expect(await refusal({ NumberOfEmployees: 'many' })).to.equal('BadConstantError');
    expect(writesTo(org).length).to.equal(0);
  });

  it('deletes, and succeeds without a question once nothing matches', async () => {
    const org = await start();
    const step = { ...SMALL, operation: 'delete' };
    expect((await loadPlan(home, org, [step])).rows.succeeded).to.equal(30);
    const again = await loadPlan(home, org, [step], { noPrompt: false, confirm: () => expect.fail('It asked') });
    expect([again.state, again.rows.total, again.batches, org.count('Account')]).to.deep.equal(['succeeded', 0, 0, 20]);
  });

  it('can be undone', async () => {
    const org = await start();
    for (const job of [{ constants: { Phone: '' } }, { operation: 'delete' }]) {
      const { runId } = await loadPlan(home, org, [{ ...SMALL, ...job }]);
      expect(withPhone(org, '1')).to.equal(20);
      await loaderFor(home, org).undo({ runId, noPrompt: true });
      expect(withPhone(org, '1')).to.equal(50);
    }
  });

  it('resumes with the records that it showed, whatever meets the condition by then', async () => {
    const org = await start();
    const trial = await loadPlan(home, org, [{ ...SMALL, constants: { Phone: '2' } }], { first: 5 });
    org.insert('Account', [{ Name: 'Later', NumberOfEmployees: 1 }]);
    expect((await resume(home, org, trial)).rows).to.include({ total: 30, succeeded: 30 });
    expect(withPhone(org, '2')).to.equal(30);
  });

  it('counts the records in a plan, and passes on why the org refuses a condition', async () => {
    const org = await start();
    const planOf = (where) => loaderFor(home, org).plan({ steps: [{ ...SMALL, where, operation: 'delete' }] });
    expect((await planOf("Name = 'Account 1' OR Name = 'a) LIMIT 1 \\' ('")).steps[0].rows).to.equal(1);
    expect((await errorOf(planOf('Nope__c = 1'))).message).to.match(/refuses the condition "Nope__c = 1" on Account/);
  });
});
