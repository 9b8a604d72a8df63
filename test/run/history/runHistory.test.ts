import { expect } from 'chai';
import { RunHistory } from '../../../src/run/history/runHistory.js';
import { connectTo, inRun, load, loadPlan, resume, retry } from '../../support/engine.js';
import { withFullDisk } from '../../support/fullDisk.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, readResults, times } from '../../support/loads.js';

describe('what a run did', () => {
  const home = useHome();
  const upsert = { object: 'Account', externalId: 'Ext__c' };
  const noBad = [{ object: 'Account', field: 'Phone', pattern: '^bad', message: 'Bad.' }];
  let org, ids;
  const start = async (settings) => {
    org = await home.startOrg(settings);
    ids = addAccounts(org, 2, (at) => ({ Site: `old${at}` }));
  };
  beforeEach(() => start());

  /** By Id, with each field as [old, sent]. */
  async function historyOf(report) {
    const found = {};
    await inRun(home, report, async (store) => {
      for (const { id, effect, wasLive, isUncertain, fields } of (
        await RunHistory.of(store, await connectTo(org))
      ).records()) {
        expect(found).not.to.have.property(id);
        const written = fields
          .filter(({ isWritten }) => isWritten)
          .map(({ field, old, sent }) => [field.name, [old, sent]]);
        found[id] = { effect, wasLive, isUncertain, ...Object.fromEntries(written) };
      }
    });
    return found;
  }

  it('has the value from before the first write, and the last one sent, through rows, steps and a retry', async () => {
    org.configure({ validationRules: noBad });
    const report = await loadPlan(home, org, [
      { ...upsert, name: 'one', content: 'Ext__c,Name,Site,Phone\nA0,,a,\nA0,,b,\nA1,,x,bad\nN,New,n,' },
      { object: 'Account', operation: 'update', content: `Id,Site,Parent.Ext__c\n${ids[0]},#N/A,A1\n${ids[1]},y,` },
    ]);
    org.colleague.update('Account', [{ Id: ids[1], Phone: 'theirs' }]);
    org.configure({ validationRules: [] });
    await retry(home, org, report);
    const history = await historyOf(report);
    expect(history[ids[0]]).to.deep.include({ effect: 'updated', Site: ['old0', '#N/A'], ParentId: ['', ids[1]] });
    expect(history[ids[0]]).not.to.have.property('Phone');
    expect(history[ids[1]]).to.deep.include({ Site: ['old1', 'y'], Phone: ['theirs', 'bad'] });
    expect(history[org.records('Account')[2].Id]).to.deep.include({ effect: 'created', Site: [undefined, 'n'] });
  });

  it('reads afresh on resuming for rows that were never sent, and only for those', async () => {
    const stopping = new AbortController();
    void org.when('addBatch').then(() => stopping.abort());
    const step = { ...upsert, api: 'bulk1', batchSize: 1, serial: true };
    const stopped = await load(home, org, 'Ext__c,Site\nA0,new\nA1,new', step, { signal: stopping.signal });
    expect(await historyOf(stopped)).to.have.keys(ids[0]);
    expect((await historyOf(stopped))[ids[0]]).to.deep.include({ isUncertain: true, Site: ['old0', 'new'] });
    org.colleague.update('Account', [{ Id: ids[1], Site: 'theirs' }]);
    await resume(home, org, stopped);
    const history = await historyOf(stopped);
    expect(ids.map((id) => history[id].Site[0])).to.deep.equal(['old0', 'theirs']);
  });

  it('keeps the first reading of rows that go again because they may have been saved', async () => {
    const faults = [
      { kind: 'failBatch', nth: 1, report: 'shortFile' },
      { kind: 'maintenancePage', on: 'results' },
    ];
    await start({ faults });
    const lines = ['A0,,new', 'A1,,new', ...times(498, (at) => `N${at},New,new`)];
    const step = { ...upsert, api: 'bulk1', serial: true, skipUnchanged: true };
    const stopped = await load(home, org, csv('Ext__c,Name,Site', lines), step, { patienceSeconds: 0.2 });
    expect(org.record(ids[0]).Site).to.equal('new');
    org.configure({ faults: [] });
    const resumed = await resume(home, org, stopped);
    expect([resumed.state, resumed.batches]).to.deep.equal(['succeeded', 2]);
    expect(resumed.effects).to.deep.include({ created: 498, updated: 2 });
    const history = await historyOf(stopped);
    expect(history[ids[0]]).to.deep.include({ effect: 'updated', Site: ['old0', 'new'] });
    expect(Object.values(history).filter(({ effect }) => effect === 'created')).to.have.length(498);
  });

  it('has what was sent without the old values, when those are not kept', async () => {
    const report = await load(home, org, 'Ext__c,Site\nA0,new', { ...upsert, undo: false });
    expect((await historyOf(report))[ids[0]]).to.deep.include({ effect: 'updated', Site: [undefined, 'new'] });
  });

  it('names beforehand the fields that cannot be read, and keeps nothing for them', async () => {
    const fields = [
      { name: 'Secret__c', type: 'encryptedstring', length: 20 },
      { name: 'Hidden__c', type: 'string', length: 20, readable: false },
    ];
    await start({ objects: { Account: { fields } } });
    const warnings = [];
    const onEvent = ({ type, message }) => type === 'warning' && warnings.push([message, org.record(ids[0]).Site]);
    const report = await load(home, org, 'Ext__c,Site,Secret__c,Hidden__c\nA0,new,s,h', upsert, { onEvent });
    expect(warnings).to.have.length(1);
    expect(warnings[0].join()).to.match(/Secret__c, Hidden__c can't be undone.*,old0$/);
    expect((await historyOf(report))[ids[0]]).to.deep.include({
      Site: ['old0', 'new'],
      Secret__c: [undefined, 's'],
      Hidden__c: [undefined, 'h'],
    });
  });

  it('sends nothing while the disk has no room for the old values', async () => {
    const isOldValues = (_, data) => data instanceof Uint8Array && data.includes('=old0');
    const stopped = await withFullDisk('writeFileSync', isOldValues, () =>
      load(home, org, 'Ext__c,Site\nA0,new', upsert),
    );
    expect([stopped.state, org.record(ids[0]).Site]).to.deep.equal(['stopped', 'old0']);
    await resume(home, org, stopped);
    expect((await historyOf(stopped))[ids[0]].Site).to.deep.equal(['old0', 'new']);
  });

  it('leaves details to the cascade, and reports them as deleted only with their master', async () => {
    const memos = org.insert(
      'Memo__c',
      ids.map((id) => ({ Name: 'M', Account__c: id })),
    );
    const [blocker] = org.insert('Case', [{ AccountId: ids[1] }]);
    const report = await loadPlan(home, org, [
      { operation: 'delete', content: ['Id', ...memos].join('\n') },
      { object: 'Account', operation: 'delete', content: ['Id', ...ids].join('\n') },
    ]);
    expect(memos.map((id) => org.fate(id))).to.deep.equal(['cascaded', 'live']);
    expect(readResults(home, 'Memo__c').failed[0].sf__Error).to.match(/^PARENT_NOT_DELETED/);
    org.delete('Case', [blocker]);
    expect((await retry(home, org, report)).effects.deleted).to.equal(4);
    const history = await historyOf(report);
    expect([...ids, ...memos].map((id) => history[id].wasLive)).to.deep.equal([true, true, false, false]);
    expect(memos.map((id) => org.fate(id))).to.deep.equal(['cascaded', 'cascaded']);
  });
});
