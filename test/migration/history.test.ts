import { expect } from 'chai';
import { RowState } from '../../src/model/outcome.js';
import { OutcomeWriter } from '../../src/store/outcomeWriter.js';
import { column } from '../dataset/support.js';
import { clean, connectionTo, inRun, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('the record map', () => {
  const home = useHome({ perTest: true });
  let prod, dev, loader;
  beforeEach(async () => {
    [prod, dev] = [await home.startOrg(), await home.startOrg()];
    loader = loaderFor(home, dev);
  });
  const accounts = (more = {}) => ({
    migration: { root: { object: 'Account' }, mask: 'none', ...more },
    source: connectionTo(prod),
  });
  const matchedOn = (field) => accounts({ objects: { Account: { matchOn: [field] } } });
  const run = (load) => loader.run(load, { noPrompt: true });

  /** Its first new record is saved, but is left unknown. */
  async function runInDoubt() {
    const report = await run(accounts());
    await inRun(home, report, (store) => {
      const writer = new OutcomeWriter(store.outcomes(0));
      writer.settle(0, RowState.unknown);
      writer.commit();
    });
    return report;
  }

  it('learns what verify settles after the next migration has asked about it', async () => {
    prod.insert('Account', [{ Name: 'A' }]);
    const { runId } = await runInDoubt();
    expect((await loader.run(accounts()).catch((error) => error)).message).to.include('may duplicate');
    await loader.verify({ runId });
    await loader.run(accounts());
    expect(column(dev, 'Account', 'Name')).to.deep.equal(['A']);
  });

  it("keeps a later copy over that of a run which is still in doubt, or is cleaned after the copy's", async () => {
    prod.insert('Account', [{ Name: 'A' }]);
    await run(accounts());
    prod.insert('Account', [{ Name: 'B' }]);
    const doubtful = await runInDoubt();
    dev.delete(
      'Account',
      dev.records('Account').map(({ Id }) => Id),
    );
    await clean(home, await run(accounts()));
    await run(accounts());
    await clean(home, doubtful);
    await run(accounts());
    expect(column(dev, 'Account', 'Name')).to.deep.equal(['A', 'B']);
  });

  it('forgets the records that an undone run had found, and keeps those of the runs before it', async () => {
    const [Id] = prod.insert('Account', [{ Name: 'Old' }]);
    await run(accounts());
    prod.update('Account', [{ Id, Name: 'Renamed' }]);
    prod.insert('Account', [{ Name: 'Ours', Site: 'HQ' }]);
    dev.colleague.insert('Account', [{ Name: 'Theirs', Site: 'HQ' }]);
    await run(matchedOn('Site'));
    await loader.plan(matchedOn('Name'));
    await loader.undo({ noPrompt: true });
    await run(matchedOn('Name'));
    expect(column(dev, 'Account', 'Name')).to.deep.equal(['Ours', 'Renamed', 'Theirs']);
  });

  for (const field of ['Ext__c', 'Site'])
    it(`gives up the copy of a deleted record to a new one with its ${field}`, async () => {
      const load = field === 'Site' ? matchedOn(field) : accounts();
      const ids = prod.insert('Account', [{ Name: 'Old', [field]: 'K' }]);
      await run(load);
      prod.delete('Account', ids);
      prod.insert('Account', [{ Name: 'New', [field]: 'K' }]);
      await run(load);
      expect(column(dev, 'Account', 'Name')).to.deep.equal(['New']);
    });

  it('does not give up the copy of a record that is only outside the migration', async () => {
    const names = ['A', 'B'];
    prod.insert(
      'Account',
      names.map((Name) => ({ Name, Site: 'HQ' })),
    );
    const objects = { Account: { matchOn: ['Site'] } };
    for (const name of names) await run(accounts({ root: { object: 'Account', where: `Name = '${name}'` }, objects }));
    expect(column(dev, 'Account', 'Name')).to.deep.equal(names);
  });
});
