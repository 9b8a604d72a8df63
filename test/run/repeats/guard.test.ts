import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { clean, loadPlan, resume, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, times, writesTo } from '../../support/loads.js';

describe('the guard against repeats', () => {
  const home = useHome();
  const HEADER = 'Name,Account__r.Ext__c,Code__c';
  const memos = (count, from = 0) => times(count, (row) => `M${from + row},A${(from + row) % 3},ok`);
  let org, accounts;
  beforeEach(async () => {
    org = await home.startOrg({
      validationRules: [{ object: 'Memo__c', field: 'Code__c', pattern: '^bad', message: 'Bad code.' }],
    });
    accounts = addAccounts(org, 3);
  });

  const insert = (rows, step = {}, options = {}) =>
    loadPlan(home, org, [{ content: csv(HEADER, rows), ...step }], options);
  const refusal = async (loading) => {
    const before = writesTo(org).length;
    const error = await loading.then(
      (report) => expect.fail(`It loaded: ${JSON.stringify(report.rows)}`),
      (thrown) => thrown,
    );
    expect(writesTo(org).length).to.equal(before);
    return error;
  };
  const expectRepeat = async (loading, counts) => {
    const error = await refusal(loading);
    expect(error.name, error.stack).to.equal('RepeatedInsertError');
    expect(error.message).to.include(counts);
    return error;
  };

  it('stops a file with a row edited, dropped or appended, and names the run and the counts', async () => {
    const { runId } = await insert(memos(30));
    const error = await expectRepeat(insert(['Edited,A0,ok', ...memos(29, 1)]), '29 of its 30 rows');
    expect(error.message).to.include(`29 from run ${runId}`);
    expect(error.actions[0]).to.match(/--skip-loaded.*edited/);
    await expectRepeat(insert(memos(29)), '29 of its 29 rows');
    await expectRepeat(insert(memos(31)), '30 of its 31 rows');
  });

  it('knows a row by what it sends, not by how the file spells it', async () => {
    const load = (content) => loadPlan(home, org, [{ content }]);
    await load(`Name,Account__c,Amount__c,Day__c,Status__c,Body__c\na,${accounts[0]},1200.5,2027-03-25,wip,"x\ny"`);
    const respelled = `Body__c;Day__c;Code__c;Amount__c;Status__c;Account__c;Name\r\n"x\r\ny";25.03.2027;;1.200,50;In Progress;${accounts[0].slice(0, 15)}; a`;
    await expectRepeat(load(respelled), '1 of its 1 rows');
  });

  for (const [column, field, isRepeat] of [
    ['Name', undefined, true],
    ['Old__c', { externalId: true, unique: true }, true],
    ['Old__c', { externalId: true, unique: true, caseSensitive: true }, false],
    ['Old__c', { externalId: true }, false],
  ])
    it(`takes a parent in another case for ${isRepeat ? 'the same' : 'another'}, by ${JSON.stringify(field ?? column)}`, async () => {
      org = await home.startOrg({ objects: { Account: { fields: [{ name: 'Old__c', type: 'string', ...field }] } } });
      addAccounts(org, isRepeat ? 1 : 2, (index) => ({ [column]: ['ab', 'AB'][index] }));
      const load = (parent) => loadPlan(home, org, [{ content: `Name,Account__r.${column}\nM,${parent}` }]);
      await load('ab');
      if (isRepeat) await expectRepeat(load('AB'), '1 of its 1 rows');
      else await load('AB');
      expect(new Set(org.records('Memo__c').map(({ Account__c }) => Account__c)).size).to.equal(isRepeat ? 1 : 2);
    });

  it('loads the same values in other fields, in another object or in another org', async () => {
    await loadPlan(home, org, [{ object: 'Account', content: 'Name,Site\na,b' }]);
    await loadPlan(home, org, [{ object: 'Account', content: 'Name,Site\nb,a' }]);
    await loadPlan(home, org, [{ object: 'Account', content: 'Name,BillingCity\na,b' }]);
    expect(org.count('Account')).to.equal(6);
    const other = await home.startOrg();
    expect((await loadPlan(home, other, [{ object: 'Account', content: 'Name,Site\na,b' }])).state).to.equal(
      'succeeded',
    );
  });

  it('loads nine rows that recur and names their lines, but stops at ten, or at half of either step', async () => {
    const { runId } = await insert(memos(100));
    await expectRepeat(insert([...memos(10), ...memos(90, 1000)]), '10 of its 100 rows');
    await expectRepeat(insert([...memos(2), ...memos(2, 1000)]), '2 of its 4 rows');
    const { notes, rows } = await insert([...memos(91, 2000), ...memos(9)]);
    expect(rows.succeeded).to.equal(100);
    expect(notes.join()).to.include(runId).and.include('lines 93, 94, 95, 96, 97, 98, 99, 100, 101');

    await insert(memos(4, 3000));
    await expectRepeat(insert([...memos(2, 3000), ...memos(98, 4000)]), '2 of its 100 rows');
  });

  it('adds up the rows of several runs', async () => {
    for (const from of [0, 20, 40]) await insert(memos(20, from));
    await expectRepeat(insert([...memos(4), ...memos(4, 20), ...memos(4, 40), ...memos(50, 100)]), '12 of its 62 rows');
  });

  it('skips loaded rows one for one, gives their Ids, and loads all when forced or allowed', async () => {
    const first = await insert([...memos(1), ...memos(1)]);
    const second = await insert([...memos(1), ...memos(1), ...memos(2)], { repeats: 'skip' });
    expect(second).to.include({ state: 'succeeded' });
    expect(second.rows).to.include({ total: 4, succeeded: 2, skipped: 2 });
    const ids = (rows) => rows.map(({ sf__Id }) => sf__Id);
    expect(ids(second.files.skipped)).to.deep.equal(ids(first.files.succeeded));
    expect((await insert(memos(2), {}, { force: true })).rows.succeeded).to.equal(2);
    expect((await insert(memos(2), { repeats: 'allow' })).rows.succeeded).to.equal(2);
    expect(org.count('Memo__c')).to.equal(8);
  });

  it('does not take a row with a bad cell for one that has a blank there', async () => {
    const step = { content: 'Name,Account__r.Ext__c,Day__c\nM,A0,never\nM,A0,', repeats: 'skip' };
    await loadPlan(home, org, [step]);
    const { rows, files } = await loadPlan(home, org, [step]);
    expect(rows).to.include({ succeeded: 0, failed: 1, skipped: 1 });
    expect([files.skipped[0].sf__Line, org.count('Memo__c')]).to.deep.equal(['3', 1]);
  });

  it('does not count failed rows, until a retry has loaded them', async () => {
    const first = await insert([...memos(20), 'X,A0,bad', 'Y,A0,bad']);
    expect((await insert(['X,A0,bad', 'Y,A0,bad'])).rows.failed).to.equal(2);
    await retry(home, org, first).then(() => undefined);
    const fixed = home.read('out/Memo__c-failed.csv').replaceAll(',bad,', ',good,');
    home.write('fixed/Memo__c-failed.csv', fixed);
    expect((await retry(home, org, first, { fixedFolder: home.path('fixed') })).state).to.equal('succeeded');
    await expectRepeat(loadPlan(home, org, [{ content: fixed }]), '2 of its 2 rows');
  });

  it('stops a retry whose corrected rows an earlier run has inserted', async () => {
    await insert(['X,A0,good']);
    const second = await insert([...memos(20), 'X,A0,bad']);
    home.write('again/Memo__c-failed.csv', home.read('out/Memo__c-failed.csv').replace(',bad,', ',good,'));
    const fixedFolder = home.path('again');
    await expectRepeat(retry(home, org, second, { fixedFolder }), '1 of its 21 rows');
    const { rows } = await retry(home, org, second, { fixedFolder, settings: { repeats: 'skip' } });
    expect([rows.skipped, org.count('Memo__c')]).to.deep.equal([1, 21]);
  });

  it('stops beside an unfinished run, whose rows can be neither loaded nor skipped', async () => {
    org.configure({ allowances: { batches: 1 }, permissions: { limits: false } });
    const stopped = await insert(memos(40), { batchSize: 20, serial: true });
    expect(stopped.rows).to.include({ succeeded: 20, unprocessed: 20 });
    org.configure({ allowances: { batches: 100 } });
    for (const step of [{}, { repeats: 'skip' }]) {
      const error = await refusal(insert(memos(21, 20), step));
      expect([error.name, error.actions[0]]).to.deep.equal([
        'UnfinishedRunError',
        `Continue it: sf bulkload resume --run-id ${stopped.runId}`,
      ]);
    }
    await resume(home, org, stopped);
    expect((await insert(memos(21, 20), { repeats: 'skip' })).rows).to.include({ succeeded: 1, skipped: 20 });
  });

  it('counts rows that may have been saved', async () => {
    org.configure({ faults: [{ kind: 'purgeJobs', on: 'results', times: 1 }] });
    expect((await insert(memos(12), { api: 'bulk1' })).rows.unknown).to.equal(12);
    await expectRepeat(insert(memos(13)), '12 of its 13 rows');
    expect((await insert(memos(13), { repeats: 'skip' })).rows).to.include({ succeeded: 1, skipped: 12 });
  });

  it('lets only one of two loads that start together insert the rows that they share', async () => {
    const start = (name, rows) => loadPlan(home, org, [{ name, content: csv(HEADER, rows) }]);
    const ends = await Promise.allSettled([start('one', memos(30)), start('other', memos(31))]);
    expect(ends.map(({ status }) => status)).to.have.members(['fulfilled', 'rejected']);
    expect(org.count('Memo__c')).to.be.oneOf([30, 31]);
  });

  for (const count of [12, 4100]) {
    it(`does not count deleted records among ${count}, but counts merged ones`, async () => {
      const load = () =>
        loadPlan(home, org, [
          {
            object: 'Account',
            repeats: 'skip',
            content: csv(
              'Name',
              times(count, (row) => `N${row}`),
            ),
          },
        ]);
      const [merged, ...deleted] = (await load()).files.succeeded.slice(0, 4).map(({ sf__Id }) => sf__Id);
      org.update('Account', [{ Id: merged, MasterRecordId: accounts[0] }]);
      org.delete('Account', [merged, ...deleted]);
      expect((await load()).files.succeeded.map(({ Name }) => Name)).to.deep.equal(['N1', 'N2', 'N3']);
      expect((await load()).rows).to.include({ skipped: count });
    });
  }

  it('remembers after clean and without the index, in 30 bytes a row and with no value', async () => {
    const first = await insert([...memos(20), 'X,A0,bad']);
    await clean(home, first);
    for (const suffix of ['', '-wal', '-shm']) rmSync(join(home.stateDir, `index.db${suffix}`), { force: true });
    await expectRepeat(insert(memos(21)), '20 of its 21 rows');
    const { files } = await insert(memos(21), { repeats: 'skip' });
    expect(files.skipped.map(({ sf__Id }) => org.record(sf__Id).Name)).to.deep.equal(times(20, (row) => `M${row}`));

    const kept = readdirSync(join(home.stateDir, 'inserted'), { recursive: true })
      .filter((name) => name.includes(first.runId))
      .map((name) => join(home.stateDir, 'inserted', name));
    expect(kept.reduce((sum, path) => sum + statSync(path).size, 0)).to.equal(21 * 30);
    for (const path of kept) expect(readFileSync(path, 'latin1')).not.to.include('M19');
  });

  it('guards the rows of an upsert on Id that have none, and no keyed upsert', async () => {
    const upsert = (content, externalId) => loadPlan(home, org, [{ object: 'Account', externalId, content }]);
    await upsert(`Id,Name\n${accounts[0]},Renamed\n,New`, 'Id');
    await expectRepeat(upsert(`Name,Id\nNew,\nRenamed,${accounts[0]}`, 'Id'), '1 of its 2 rows');
    for (const time of [1, 2])
      expect((await upsert('Ext__c,Name\nK,N', 'Ext__c')).state, `${time}`).to.equal('succeeded');
  });

  it('tells apart the new rows of an upsert on Id by amounts that name their currency', async () => {
    const currencies = { name: 'CurrencyIsoCode', type: 'picklist', picklist: ['USD', 'EUR'] };
    org = await home.startOrg({ objects: { Account: { fields: [currencies] } } });
    const load = (content, step) => loadPlan(home, org, [{ object: 'Account', content, ...step }]);
    const upsert = (amount) => load(`Id,Name,AnnualRevenue\n,New,${amount}`, { externalId: 'Id' });
    await upsert('EUR 5');
    expect((await upsert('EUR 6')).effects.created).to.equal(1);
    await expectRepeat(upsert('€5'), '1 of its 1 rows');
    await expectRepeat(load('Name,AnnualRevenue,CurrencyIsoCode\nNew,6,EUR'), '1 of its 1 rows');
  });

  it("knows an attachment by its file's content, not by its path", async () => {
    const attach = (path, content) => {
      home.write(path, content);
      return loadPlan(home, org, [
        { object: 'Attachment', content: `Name,ParentId,Body\nScan,${accounts[0]},${path}` },
      ]);
    };
    await attach('scan.txt', 'January');
    expect((await attach('scan.txt', 'February')).rows.succeeded).to.equal(1);
    await expectRepeat(attach('moved/copy.txt', 'January'), '1 of its 1 rows');
  });

  describe('in a plan', () => {
    const plan = (parents, children, repeats) =>
      loadPlan(home, org, [
        { object: 'Account', key: 'Key', repeats, columns: { Key: null }, content: csv('Key,Name', parents) },
        { repeats, columns: { Of: { field: 'Account__c', from: 'Account' } }, content: csv('Of,Name', children) },
      ]);
    const pairs = () => org.records('Memo__c').map(({ Name, Account__c }) => `${org.record(Account__c).Name}/${Name}`);

    it("knows a child by its parent's row, whatever the keys, and gives new children their skipped parents", async () => {
      await plan(['1,Acme', '2,Bolt'], ['1,Call', '2,Visit']);
      const { steps } = await plan(['7,Bolt', '8,Acme', '9,Crux'], ['8,Call', '7,Call', '7,Visit', '9,Call'], 'skip');
      expect(steps.map(({ rows }) => [rows.succeeded, rows.skipped])).to.deep.equal([
        [1, 2],
        [2, 2],
      ]);
      expect(pairs()).to.have.members(['Acme/Call', 'Bolt/Visit', 'Bolt/Call', 'Crux/Call']);
      expect(org.count('Account')).to.equal(6);
    });

    it('loads equal children with equal keys under other parents', async () => {
      await plan(['1,Acme'], ['1,Call']);
      await plan(['1,Bolt'], ['1,Call']);
      expect(pairs()).to.deep.equal(['Acme/Call', 'Bolt/Call']);
    });

    it('tells apart rows that differ only far up their hierarchy', async () => {
      const tree = (top) => ({
        ...{ object: 'Account', key: 'Key', repeats: 'skip' },
        columns: { Key: null, Up: { field: 'ParentId', from: 'Account' } },
        content: `Key,Up,Name\n1,,${top}\n2,1,Europe\n3,2,Sales`,
      });
      await loadPlan(home, org, [tree('Acme')]);
      expect((await loadPlan(home, org, [tree('Bolt')])).rows).to.include({ succeeded: 3 });
      expect((await loadPlan(home, org, [tree('Acme')])).rows).to.include({ skipped: 3 });
    });
  });
});
