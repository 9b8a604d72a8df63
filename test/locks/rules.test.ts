import { expect } from 'chai';
import { findLockRules } from '../../src/locks/rules.js';
import { connectTo, load, loadPlan } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, times } from '../support/loads.js';

describe('standard children, whose cascade only the parent describes', () => {
  const home = useHome();

  for (const [object, locked, mostDescribes] of [
    ['OrderItem', ['OrderId'], 2],
    ['QuoteLineItem', ['QuoteId'], 2],
    ['CaseComment', ['ParentId'], 1],
    ['Attachment', ['ParentId'], 1],
    ['Order', ['AccountId'], 2],
    ['Lead', [], 0],
  ]) {
    it(`finds what ${object} locks`, async () => {
      const org = await home.startOrg();
      const { schema } = connectTo(org);
      const described = await schema.describe(object);
      expect(described.fields.some(({ cascadeDelete }) => cascadeDelete)).to.equal(false);
      org.resetStatistics();
      const rules = await findLockRules(described, 'insert', schema);
      expect(rules.map(({ field }) => field.name)).to.deep.equal(locked);
      expect(org.requests).to.have.length.at.most(mostDescribes);
    });
  }

  it('loads comments on a few cases in parallel, without a wait', async () => {
    const org = await home.startOrg({ speed: 300 });
    const cases = org.insert(
      'Case',
      times(12, () => ({ Subject: 'Help' })),
    );
    const rows = times(6000, (row) => `${cases[row % 12]},Comment ${row}`);
    expect((await load(home, org, csv('ParentId,CommentBody', rows), { object: 'CaseComment' })).state).to.equal(
      'succeeded',
    );
    expect(org.statistics().lockWaitSeconds).to.equal(0);
    expect(org.statistics().mostBatchesAtOnce).to.be.above(1);
  });

  it('deletes the child first, although the parent looks up to it too', async () => {
    const fields = [{ name: 'Best__c', type: 'reference', referenceTo: ['CaseComment'] }];
    const org = await home.startOrg({ objects: { Case: { fields } } });
    const [ParentId] = org.insert('Case', [{ AccountId: addAccounts(org, 1)[0] }]);
    home.write('Case.csv', csv('Id', [ParentId]));
    home.write('CaseComment.csv', csv('Id', org.insert('CaseComment', [{ ParentId }])));
    const steps = ['Case', 'CaseComment'].map((object) => ({
      object,
      file: home.path(`${object}.csv`),
      operation: 'delete',
      api: 'bulk1',
    }));
    await loadPlan(home, org, steps);
    expect(org.jobs().map(({ object }) => object)).to.deep.equal(['CaseComment', 'Case']);
  });
});
