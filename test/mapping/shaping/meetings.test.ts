import { expect } from 'chai';
import { loaderFor, loadPlan } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, errorOf, readResults } from '../../support/loads.js';

describe('shaping, beside the guard against repeats, matching and lookups to several steps', () => {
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

  for (const operation of ['upsert', 'update', 'delete']) {
    it(`spares the rows that the filter leaves out, in a matching ${operation}`, async () => {
      const [, ...spared] = org.insert('Account', [{ Name: 'kept' }, { Name: 'left out' }, { Name: 'unclear' }]);
      const file = home.write('firms.csv', 'Name,Phone,Net\nkept,1,5\nleft out,1,0\nunclear,1,abc\nnew,1,0');
      const steps = [{ object: 'Account', operation, matchOn: ['Name'], filter: 'VALUE(Net) > 2', file }];
      const { samples } = (await loaderFor(home, org).plan({ steps })).steps[0].shaping;
      expect(samples.map(({ isFiltered }) => isFiltered)).to.include(true);
      expect(samples.find(({ line }) => line === 4).values[0]).to.have.property('error');
      expect((await loadPlan(home, org, steps)).rows).to.include({ succeeded: 1, skipped: 2, failed: 1 });
      expect(org.records('Account').filter(({ Id, Phone }) => spared.includes(Id) && !Phone)).to.have.length(2);
    });
  }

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
