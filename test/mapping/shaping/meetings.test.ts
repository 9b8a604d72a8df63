import { expect } from 'chai';
import { loadPlan } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, errorOf, readResults } from '../../support/loads.js';

describe('shaping, beside the guard against repeats and lookups to several steps', () => {
  const home = useHome();
  let org;
  beforeEach(async () => addAccounts((org = await home.startOrg()), 1));
  const constants = { 'Account__r.Ext__c': 'A0' };

  it('knows a row by the cells that a formula joins with the date', async () => {
    const step = { constants, formulas: { Name: "Firm & ' ' & TEXT(NOW())" }, repeats: 'skip' };
    await loadPlan(home, org, [{ ...step, content: 'Firm\na\nb' }]);
    const { files } = await loadPlan(home, org, [{ ...step, content: 'Firm\nc\na' }]);
    expect(files.succeeded.map(({ Firm }) => Firm)).to.deep.equal(['c']);
  });

  it('knows a row whose values differ only in what the org evens out', async () => {
    const loading = (row) => loadPlan(home, org, [{ constants, content: `Name,Tags__c,Email__c\n${row}` }]);
    await loading('a,Red;Blue,Ana@example.com');
    expect((await errorOf(loading('a,Blue;Red,ana@example.com'))).name).to.equal('RepeatedInsertError');
  });

  const withParents = (one, other) =>
    loadPlan(home, org, [
      { name: 'one', object: 'Account', key: 'No', filter: "Name = 'a'", file: one },
      { name: 'other', object: 'Account', key: 'No', filter: "Name = 'b'", file: other },
      { content: 'Name,P\nx,7', columns: { P: { field: 'Account__c', from: ['one', 'other'] } } },
    ]);

  it("does not give a left-out parent's child to another file's row", async () => {
    await withParents(home.write('one.csv', 'No,Name\n7,dead'), home.write('other.csv', 'No,Name\n7,b'));
    expect(readResults(home, 'Memo__c').failed[0].sf__Error).to.match(/^AMBIGUOUS_LOOKUP/);
  });

  it('finds the parent when filters share one file out between steps', async () => {
    const file = home.write('both.csv', 'No,Name\n7,b\n8,a');
    expect((await withParents(file, file)).rows).to.include({ succeeded: 3, failed: 0 });
  });
});
