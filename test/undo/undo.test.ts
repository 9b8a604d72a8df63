import { DatabaseSync } from 'node:sqlite';
import { expect } from 'chai';
import sinon from 'sinon';
import { openFixture } from '../store/format1/fixtures.js';
import { cancel, clean, connectionTo, load, loaderFor, loadPlan, resume, retry } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, errorOf, memoFile, times } from '../support/loads.js';
import { errorsOf, snapshot, undo } from './support.js';

describe('undo', () => {
  const home = useHome({ perTest: true });
  let org, accounts, before;

  async function start(settings = {}, fill = () => {}) {
    org = await home.startOrg(settings);
    accounts = addAccounts(org, 3);
    fill();
    org.passTime(5);
    before = snapshot(org);
  }
  const addMemos = (count, more = () => ({})) =>
    org.insert(
      'Memo__c',
      times(count, (row) => ({ Name: `M${row}`, Ext__c: `M${row}`, Account__c: accounts[0], ...more(row) })),
    );
  const update = (object, header, rows, more = {}) =>
    load(home, org, csv(header, rows), { object, operation: 'update', ...more });
  const remove = (object, ids, more = {}) => load(home, org, csv('Id', ids), { object, operation: 'delete', ...more });
  const newAccounts = async (count) =>
    (
      await load(
        home,
        org,
        csv(
          'Name',
          times(count, (row) => `New ${row}`),
        ),
        { object: 'Account' },
      )
    ).files.succeeded.map((row) => row.sf__Id);
  async function expectUndone(options) {
    const report = await undo(home, org, options);
    expect(report.state, JSON.stringify([report.stop, report.steps.map(({ causes }) => causes)])).to.equal('succeeded');
    expect(snapshot(org)).to.deep.equal(before);
    return report;
  }

  describe('puts back', () => {
    for (const api of ['bulk1', 'bulk2']) {
      it(`every kind of old value, and deletes what an upsert made, by ${api}`, async () => {
        const old = {
          Code__c: '#N/A',
          Body__c: 'a,"b"\nc',
          Amount__c: 1234567890123.5,
          Day__c: '2020-02-29',
          Done__c: true,
          Tags__c: 'Red;Blue',
        };
        await start({}, () =>
          addMemos(2, (row) => (row ? {} : { ...old, Moment__c: '2020-01-01T01:02:03Z', Time__c: '01:02:03.004Z' })),
        );
        const values = `${accounts[1]},x,y,1,2021-01-01,2021-01-01T00:00:00Z,05:00:00Z,Green`;
        const header = 'Ext__c,Name,Account__c,Code__c,Body__c,Amount__c,Day__c,Moment__c,Time__c,Tags__c,Done__c';
        const rows = [`M0,A,${values},false`, `M1,B,${values},true`, `M2,C,${values},true`, `M0,D,${values},false`];
        await load(home, org, csv(header, rows), { externalId: 'Ext__c', api });
        expect((await expectUndone()).rows).to.include({ total: 3, succeeded: 3 });
      });
    }

    it('deleted records with their children, but not one that was deleted before', async () => {
      await start({}, () => {
        addMemos(3);
        org.colleague.delete('Account', [accounts[2]]);
      });
      await remove('Account', accounts);
      await expectUndone();
    });

    it('masters and their details that one plan deleted', async () => {
      let memos;
      await start({}, () => (memos = addMemos(4, (row) => ({ Account__c: accounts[row % 2] }))));
      await loadPlan(home, org, [
        { operation: 'update', content: csv('Id,Code__c', [`${memos[0]},x`, `${memos[1]},x`]), name: 'change' },
        { operation: 'delete', content: csv('Id', memos) },
        { object: 'Account', operation: 'delete', content: csv('Id', [accounts[0]]) },
      ]);
      await expectUndone();
    });

    it('old children before it deletes the new parent that they were moved to', async () => {
      await start({}, () => addMemos(2));
      await loadPlan(home, org, [
        { object: 'Account', content: 'Ext__c,Name\nN,New\n' },
        { externalId: 'Ext__c', content: 'Ext__c,Name,Account__r.Ext__c\nM0,M0,N\nM9,M9,N\n' },
        { object: 'Case', content: 'Subject,Account.Ext__c\nBlocks,N\n' },
        { object: 'Account', name: 'gone', operation: 'delete', content: csv('Id', [accounts[2]]) },
      ]);
      await expectUndone();
    });

    it('the lookups of records that then lost their new parent to a delete of the same run', async () => {
      await start({}, () => addMemos(1));
      await loadPlan(home, org, [
        { object: 'Account', externalId: 'Ext__c', content: 'Ext__c,Parent.Ext__c\nA2,A1\n' },
        { externalId: 'Ext__c', content: 'Ext__c,Account__r.Ext__c\nM0,A1\n' },
        { object: 'Account', name: 'gone', operation: 'delete', content: csv('Id', [accounts[1]]) },
      ]);
      await expectUndone();
    });

    it('unique values that were swapped, or taken from a changed or deleted record', async () => {
      await start();
      const step = (name, operation, header, rows) => ({
        name,
        object: 'Account',
        operation,
        content: csv(header, rows),
      });
      await loadPlan(home, org, [
        step('aside', 'update', 'Id,Ext__c', [`${accounts[0]},X`]),
        step('second', 'update', 'Id,Ext__c', [`${accounts[1]},A0`]),
        step('first', 'update', 'Id,Ext__c', [`${accounts[0]},A1`]),
        step('gone', 'delete', 'Id', [accounts[2]]),
        step('heir', 'insert', 'Name,Ext__c', ['Heir,a2']),
      ]);
      await expectUndone();
    });

    it('what automation rewrote, and takes its new children along', async () => {
      await start({}, () => {});
      org.configure({
        triggers: [
          {
            object: 'Account',
            sets: { Site: '{Name} site' },
            creates: { object: 'Memo__c', values: { Name: 'Auto', Account__c: '{Id}' } },
            events: ['insert'],
          },
        ],
      });
      await newAccounts(2);
      await expectUndone();
      org.configure({ triggers: [{ object: 'Account', sets: { Name: '{Name} Ltd' } }] });
      await update('Account', 'Id,Name', [`${accounts[0]},Other`]);
      org.configure({ triggers: [] });
      await expectUndone();
    });

    it('the other fields of a record whose old owner is inactive now', async () => {
      let owner;
      await start({}, () => org.update('Account', [{ Id: accounts[0], OwnerId: (owner = org.colleague.id) }]));
      await update('Account', 'Id,Name,OwnerId', [`${accounts[0]},Other,${org.record(accounts[1]).OwnerId}`]);
      org.update('User', [{ Id: owner, IsActive: false }]);
      const report = await undo(home, org);
      expect([org.record(accounts[0]).Name, report.rows.failed]).to.deep.equal(['Account 0', 1]);
    });

    it('nothing of rows that were unchanged', async () => {
      await start();
      await update('Account', 'Id,Name', [`${accounts[0]},Other`, `${accounts[1]},Account 1`], { skipUnchanged: true });
      expect((await expectUndone()).rows.total).to.equal(1);
    });

    for (const clockSkewSeconds of [-3600, 3600]) {
      it(`by the org's clock, when that is off by ${clockSkewSeconds} s`, async () => {
        await start({ clockSkewSeconds });
        const [edited] = await newAccounts(2);
        org.passTime(2);
        org.update('Account', [{ Id: edited, Site: 'mine' }]);
        expect(Object.keys(await errorsOf(home, await undo(home, org)))).to.deep.equal([edited]);
      });
    }
  });

  describe('keeps later work:', () => {
    it('a field with a third value, while the other fields are restored, until it is forced', async () => {
      await start();
      await update(
        'Account',
        'Id,Name,Site',
        accounts.map((id) => `${id},Other,there`),
      );
      org.colleague.update('Account', [
        { Id: accounts[0], Site: 'mine' },
        { Id: accounts[1], Site: 'mine', Name: 'Mine' },
      ]);
      const report = await undo(home, org);
      expect(report.rows).to.include({ total: 3, succeeded: 1, failed: 2 });
      expect((await errorsOf(home, report))[accounts[0]]).to.match(/^UNDO_CONFLICT:.*Site$/);
      expect(org.record(accounts[0])).to.include({ Name: 'Account 0', Site: 'mine' });
      expect((await undo(home, org)).rows.failed).to.equal(2);
      expect((await expectUndone({ force: true })).runId).to.equal(report.runId);
    });

    it('a created record that others refer to, and its parents, until they make way', async () => {
      await start();
      await loadPlan(home, org, [
        { object: 'Account', content: 'Ext__c,Name\nN,New\nO,Other\n' },
        { content: 'Name,Ext__c,Account__r.Ext__c\nM,M,N\n' },
      ]);
      const [{ Id: memo }] = org.records('Memo__c');
      const [theirs] = org.colleague.insert('Memo__c', [{ Name: 'Theirs', Account__c: accounts[0], Parent__c: memo }]);
      const report = await undo(home, org);
      expect([report.rows.failed, org.count('Account'), org.record(theirs).Parent__c]).to.deep.equal([2, 4, memo]);
      org.colleague.delete('Memo__c', [theirs]);
      expect((await retry(home, org, report)).state).to.equal('succeeded');
      expect(snapshot(org)).to.deep.equal(before);
    });

    it("others' record under a child that automation made", async () => {
      await start();
      org.configure({
        triggers: [{ object: 'Account', creates: { object: 'Memo__c', values: { Name: 'Auto', Account__c: '{Id}' } } }],
      });
      const [made] = await newAccounts(1);
      org.colleague.insert('Memo__c', [
        { Name: 'Theirs', Account__c: accounts[0], Parent__c: org.records('Memo__c')[0].Id },
      ]);
      expect(await errorsOf(home, await undo(home, org))).to.have.keys([made]);
    });

    it('that of a later run, within the same second', async () => {
      await start();
      const [parent, changed] = await newAccounts(3);
      const { runId } = await loaderFor(home).status();
      await load(home, org, memoFile(1, [parent]));
      await update('Account', 'Id,Site', [`${changed},later`]);
      expect(await errorsOf(home, await undo(home, org, { runId }))).to.have.keys([parent, changed]);
    });

    it('but takes a delete that was run twice for none', async () => {
      await start();
      const { runId } = await remove('Account', accounts);
      await remove('Account', accounts);
      await expectUndone({ runId });
    });

    it('a delete, for which it does not offer --force', async () => {
      await start();
      await update('Account', 'Id,Site', [`${accounts[0]},there`]);
      org.colleague.delete('Account', [accounts[0]]);
      const report = await undo(home, org);
      expect((await errorsOf(home, report))[accounts[0]]).to.match(/^UNDO_CONFLICT:.*Recycle Bin/);
      expect(report.notes.join()).not.to.include('--force');
      org.undelete([accounts[0]]);
      await expectUndone();
    });

    it('what was done while its question stood open', async () => {
      await start();
      await update('Account', 'Id,Site', [`${accounts[0]},there`]);
      const clock = sinon.useFakeTimers({ toFake: ['Date'], now: Date.now(), shouldAdvanceTime: true });
      const confirm = async () => {
        clock.tick(3_600_000);
        org.colleague.update('Account', [{ Id: accounts[0], Site: 'mine' }]);
        return true;
      };
      const { notes } = await undo(home, org, { noPrompt: false, confirm }).finally(() => clock.restore());
      expect([org.record(accounts[0]).Site, notes.join().includes('--force')]).to.deep.equal(['mine', true]);
    });

    it('an old child that the org refuses to move back, even by force', async () => {
      await start({}, () => addMemos(1, () => ({ Code__c: 'bad' })));
      await loadPlan(home, org, [
        { object: 'Account', content: 'Ext__c,Name\nN,New\n' },
        { externalId: 'Ext__c', content: 'Ext__c,Code__c,Account__r.Ext__c\nM0,good,N\n' },
      ]);
      org.configure({ validationRules: [{ object: 'Memo__c', field: 'Code__c', pattern: '^bad', message: 'No.' }] });
      expect([(await undo(home, org, { force: true })).rows.failed, org.count('Memo__c')]).to.deep.equal([2, 1]);
      org.configure({ validationRules: [] });
      await expectUndone();
    });
  });

  describe('as a run', () => {
    it('asks first, and leaves the run as it was when the answer is no', async () => {
      await start();
      const run = await load(home, org, memoFile(2, accounts));
      expect((await errorOf(undo(home, org, { noPrompt: false }))).exitCode).to.equal(2);
      const asked = [];
      await errorOf(undo(home, org, { noPrompt: false, confirm: async (question) => !asked.push(question) }));
      expect(asked[0].objects).to.deep.equal([{ object: 'Memo__c', toDelete: 2, toRestore: 0, toUndelete: 0 }]);
      expect((await resume(home, org, run)).state).to.equal('succeeded');
      await expectUndone({ noPrompt: false, confirm: async (question) => !!asked.push(question) });
      expect(asked).to.have.length(2);
    });

    it('redoes nothing the second time, and ends the run for good', async () => {
      await start();
      await newAccounts(1);
      before = snapshot(org);
      const run = await load(home, org, memoFile(2, accounts));
      const first = await expectUndone();
      expect((await expectUndone()).runId).to.equal(first.runId);
      for (const command of [resume, retry])
        expect((await errorOf(command(home, org, run))).name).to.equal('UndoneError');
      expect((await errorOf(undo(home, org, { runId: first.runId }))).name).to.equal('IsAnUndoError');
      await clean(home, first);
      expect((await errorOf(undo(home, org))).name).to.equal('AlreadyUndoneError');
    });

    it('happens once when it is started twice at once', async () => {
      await start();
      await load(home, org, memoFile(20, accounts));
      const ends = await Promise.allSettled([undo(home, org), undo(home, org)]);
      expect(ends.map(({ status }) => status).sort()).to.deep.equal(['fulfilled', 'rejected']);
      expect([snapshot(org), (await loaderFor(home).runs()).runs.length]).to.deep.equal([before, 2]);
    });

    it('settles the batches of a stopped run first, sends no more of it, and goes on after its own stops', async () => {
      await start({ model: { workers: 0 } });
      const stopAt = (nth) => {
        const stopper = new AbortController();
        void org.when('addBatch', nth).then(() => stopper.abort());
        return { signal: stopper.signal };
      };
      const run = await load(home, org, memoFile(30, accounts), { batchSize: 5, maxParallel: 2 }, stopAt(2));
      org.configure({ model: { workers: 4 } });
      const stopped = await undo(home, org, stopAt(1));
      expect([run.state, stopped.state, stopped.rows.total <= 10]).to.deep.equal(['stopped', 'stopped', true]);
      expect((await cancel(home, org, stopped)).runId).to.equal((await expectUndone()).runId);
    });

    it('stops for a full disk while it reads the records, and goes on later', async () => {
      await start();
      await load(home, org, memoFile(300, accounts));
      const exec = sinon.stub(DatabaseSync.prototype, 'exec').callsFake(function (sql) {
        const isFull = sql === 'BEGIN' && this.location().endsWith('undo.db');
        exec.wrappedMethod.call(this, isFull ? `PRAGMA max_page_count = 1; ${sql}` : sql);
      });
      expect((await undo(home, org).finally(() => exec.restore())).stop.reason).to.equal('DiskFull');
      await expectUndone();
    });

    it('does not take its own undeleting for an edit of the children that came back', async () => {
      await start();
      await loadPlan(home, org, [
        { content: memoFile(1, accounts) },
        { object: 'Account', operation: 'delete', content: csv('Id', [accounts[0]]) },
      ]);
      org.passTime(5);
      org.configure({ faults: [{ kind: 'refusal', on: ['save', 'createJob'], rate: 1, status: 403 }] });
      expect((await cancel(home, org, await undo(home, org))).rows).to.include({ succeeded: 1, unprocessed: 1 });
      org.configure({ faults: [] });
      await expectUndone();
    });

    it('lets the same file load again, also when the Recycle Bin is empty and both runs are cleaned', async () => {
      await start({ quirks: { purgedRowsShown: false } });
      await load(home, org, memoFile(12, accounts));
      await expectUndone();
      org.emptyRecycleBin();
      await loaderFor(home).clean({ noPrompt: true });
      expect((await load(home, org, memoFile(12, accounts), {}, { force: false })).state).to.equal('succeeded');
      expect((await errorOf(load(home, org, memoFile(12, accounts), {}, { force: false }))).name).to.equal(
        'RepeatedInsertError',
      );
    });

    it('stays possible for the runs that a clean by age keeps', async () => {
      await start();
      const { runId } = await load(home, org, memoFile(2, accounts));
      expect(await loaderFor(home).clean({ noPrompt: true, olderThanDays: 1 })).to.deep.include({
        cleaned: [],
        kept: [runId],
      });
      await expectUndone();
    });
  });

  describe('names what it cannot reverse:', () => {
    it('updates whose old values were not kept', async () => {
      await start({}, () => addMemos(1));
      await load(
        home,
        org,
        csv(
          'Ext__c,Name,Account__c',
          ['M0', 'M1'].map((key) => `${key},Other,${accounts[0]}`),
        ),
        { externalId: 'Ext__c', undo: false },
      );
      const report = await undo(home, org);
      expect([report.rows.succeeded, org.count('Memo__c')]).to.deep.equal([1, 1]);
      expect(Object.values(await errorsOf(home, report))[0]).to.match(/^UNDO_IMPOSSIBLE:.*old values/);
    });

    it('fields that cannot be read, which it leaves alone', async () => {
      const fields = [
        { name: 'Secret__c', type: 'encryptedstring' },
        { name: 'Hidden__c', type: 'string', readable: false, unique: true },
      ];
      await start({ objects: { Account: { fields } } });
      await update('Account', 'Id,Name,Secret__c,Hidden__c', [`${accounts[0]},Other,s,h`]);
      expect((await undo(home, org)).notes.join()).to.include('Account.Secret__c, Account.Hidden__c');
      expect(org.record(accounts[0])).to.include({ Name: 'Account 0', Secret__c: 's', Hidden__c: 'h' });
    });

    it('a junction record that loses both its masters, which the run has said too', async () => {
      await start({}, () => {
        const [project] = org.insert('Project__c', [{ Name: 'P' }]);
        org.insert('Assignment__c', [{ Account__c: accounts[0], Project__c: project }]);
      });
      const objects = ['Assignment__c', 'Project__c', 'Account'];
      const steps = objects.map((object) => ({ object, where: 'Id != null', operation: 'delete' }));
      for (const { notes } of [await loadPlan(home, org, steps), await undo(home, org)])
        expect(notes.join()).to.match(/Assignment__c.*both its masters/);
      expect(objects.map((object) => org.count(object))).to.deep.equal([0, 1, 3]);
    });

    it('but not a delete without old values, where the stamps show what it did', async () => {
      await start({}, () => org.colleague.delete('Account', [accounts[2]]));
      await remove('Account', accounts, { undo: false });
      await expectUndone();
    });

    it('a hard delete, and records that have left the Recycle Bin', async () => {
      await start({ permissions: { hardDelete: true } });
      await remove('Account', [accounts[0]], { operation: 'hardDelete' });
      expect((await errorOf(undo(home, org))).message).to.match(/hard delete/);
      await remove('Account', accounts.slice(1));
      org.emptyRecycleBin([accounts[1]]);
      const errors = await errorsOf(home, await undo(home, org));
      expect([Object.keys(errors), errors[accounts[1]].split(':')[0], org.count('Account')]).to.deep.equal([
        [accounts[1]],
        'UNDELETE_FAILED',
        1,
      ]);
    });

    it('a login that SOAP refuses', async () => {
      await start({ quirks: { jwtSessions: true } });
      await remove('Account', accounts);
      const report = await undo(home, org);
      expect([report.state, report.stop.reason, report.rows.unprocessed]).to.deep.equal(['stopped', 'Jwt', 3]);
      org.undelete(accounts);
      await expectUndone();
    });
  });

  it('deletes what a run of 0.1.0 inserted', async () => {
    const fixture = await openFixture(home, 'finished');
    org = fixture.org;
    const [{ object, rows }] = fixture.old.steps;
    const count = org.count(object);
    org.passTime(60);
    expect((await undo(home, org)).state).to.equal('succeeded');
    expect(org.count(object)).to.equal(count - rows.succeeded);
  });

  it('takes back a migration with activated orders, which the next one then makes again', async () => {
    const source = await home.startOrg({}, { alias: 'source' });
    const [AccountId] = source.insert('Account', [{ Name: 'Buyer' }]);
    const Pricebook2Id = source.records('Pricebook2').find(({ IsStandard }) => IsStandard).Id;
    const [Product2Id] = source.insert('Product2', [{ Name: 'Pump' }]);
    const [PricebookEntryId] = source.insert('PricebookEntry', [{ Pricebook2Id, Product2Id, UnitPrice: 5 }]);
    const [OrderId] = source.insert('Order', [
      { AccountId, Status: 'Activated', Pricebook2Id, EffectiveDate: '2026-01-01' },
    ]);
    source.insert('OrderItem', [{ OrderId, PricebookEntryId, Quantity: 1 }]);
    await start();
    const objects = ['Account', 'Order', 'OrderItem', 'Product2', 'PricebookEntry'];
    const migration = { root: { object: 'Account' }, children: [{ object: 'Order' }] };
    const migrate = async () =>
      expect(
        (await loaderFor(home, org).run({ migration, source: connectionTo(source) }, { noPrompt: true })).state,
      ).to.equal('succeeded');
    const expectBack = async (was) => {
      const { state, steps } = await undo(home, org);
      expect([state, snapshot(org, objects)], JSON.stringify(steps.map(({ causes }) => causes))).to.deep.equal([
        'succeeded',
        was,
      ]);
    };
    const empty = snapshot(org, objects);
    await migrate();
    await expectBack(empty);
    await migrate();
    expect(org.records('Order').map(({ Status }) => Status)).to.deep.equal(['Activated']);

    const first = snapshot(org, objects);
    source.insert('OrderItem', [{ OrderId, PricebookEntryId, Quantity: 2 }]);
    await migrate();
    await expectBack(first);
  });
});
