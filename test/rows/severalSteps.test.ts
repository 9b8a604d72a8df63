import { expect } from 'chai';
import { loadPlan, retry } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, readResults } from '../support/loads.js';

describe('steps that share records or keys', () => {
  const home = useHome();
  const noBad = [{ object: 'Account', field: 'Site', pattern: '^bad', message: 'Bad site.' }];
  let org, id;
  beforeEach(async () => {
    org = await home.startOrg({ validationRules: noBad });
    [id] = addAccounts(org, 1);
  });

  const ways = {
    Id: (name, columns, cells) => ({
      name,
      object: 'Account',
      operation: 'update',
      content: `Id,${columns}\n${id},${cells}`,
    }),
    key: (name, columns, cells) => ({
      name,
      object: 'Account',
      externalId: 'Ext__c',
      content: `Ext__c,${columns}\na0,${cells}`,
    }),
  };
  for (const [first, second] of [
    ['Id', 'Id'],
    ['Id', 'key'],
    ['key', 'Id'],
    ['key', 'key'],
  ]) {
    it(`leaves alone, in a retry by ${first}, what a later step has saved by ${second}`, async () => {
      const report = await loadPlan(home, org, [
        ways[first]('older', 'Site,BillingCity,Phone', 'bad,Old,111'),
        ways[second]('newer', 'BillingCity,Phone', 'New,'),
      ]);
      org.configure({ validationRules: [] });
      expect((await retry(home, org, report)).state).to.equal('succeeded');
      expect(org.record(id)).to.include({ Site: 'bad', BillingCity: 'New', Phone: '111' });
    });
  }

  it('gives the later of two failed rows the last word in a retry', async () => {
    const report = await loadPlan(home, org, [ways.Id('older', 'Site', 'bad 1'), ways.key('newer', 'Site', 'bad 2')]);
    org.configure({ validationRules: [] });
    await retry(home, org, report);
    expect(org.record(id).Site).to.equal('bad 2');
  });

  it('does not delete, in a retry, a record that a later step has saved', async () => {
    const [blocker] = org.insert('Case', [{ AccountId: id }]);
    const doomed = { name: 'older', object: 'Account', operation: 'delete', content: `Id\n${id}` };
    const report = await loadPlan(home, org, [doomed, ways.key('newer', 'Site', 'kept')]);
    expect(report.rows).to.include({ failed: 1, succeeded: 1 });
    org.delete('Case', [blocker]);
    expect((await retry(home, org, report)).files.failed[0].sf__Error).to.match(/^SAVED_BY_LATER_STEP:step newer/);
    expect(org.count('Account')).to.equal(1);
  });

  const parents = (name, ...rows) => ({
    ...{ name, object: 'Account', key: 'Key', columns: { Key: null } },
    content: ['Key,Name,Site', ...rows].join('\n'),
  });
  const children = (from) => ({
    columns: { Of: { field: 'Account__c', from } },
    content: 'Of,Name\n7,Doubtful\n8,Clear',
  });
  const expectOnlyClear = (places) => {
    expect(org.records('Memo__c').map(({ Name }) => Name)).to.deep.equal(['Clear']);
    expect(readResults(home, 'Memo__c').failed[0].sf__Error)
      .to.match(/^AMBIGUOUS_LOOKUP:/)
      .and.include(places);
  };

  it('fails a child whose key two steps have, though one of those rows has failed', async () => {
    await loadPlan(home, org, [
      parents('east', '7,E,bad', '8,F,'),
      parents('west', '7,W,'),
      children(['east', 'west']),
    ]);
    expectOnlyClear('line 2 of step east, line 2 of step west');
  });

  it('does the same for two rows of one step', async () => {
    await loadPlan(home, org, [parents('east', '7,E,bad', '8,F,', '7,W,'), children('east')]);
    expectOnlyClear('line 2 of step east, line 4 of step east');
  });

  it('does the same for a lookup by name', async () => {
    const byName = { content: 'Account__r.Name,Name\nTwin,Doubtful\nSingle,Clear' };
    await loadPlan(home, org, [parents('east', '1,Twin,bad', '2,Single,', '3,Twin,'), byName]);
    expectOnlyClear('line 2 of step east, line 4 of step east');
  });

  it('takes rows that upsert one record for one parent', async () => {
    const upserts = { ...parents('east'), externalId: 'Ext__c', content: 'Key,Ext__c,Name\n7,K,E\n8,L,F\n7,K,W' };
    expect((await loadPlan(home, org, [upserts, children('east')])).state).to.equal('succeeded');
  });
});
