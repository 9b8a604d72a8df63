import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { StateFolder } from '../../src/store/stateFolder.js';
import { openFixture } from '../store/format1/fixtures.js';
import { connectionTo, load, loaderFor, loadPlan, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, expectOrgToAgree, readResults, times } from '../support/loads.js';

describe('verify', () => {
  const home = useHome({ perTest: true });
  const verify = (org, options = {}) => loaderFor(home, org).verify({ folder: home.path('check'), ...options });
  const listed = (step) => parse(home.read(`check/${step}-diff.csv`), { bom: true }).slice(1);

  it('finds changed and missing records, and totals amounts exactly', async () => {
    const org = await home.startOrg();
    const [account] = addAccounts(org, 1);
    const amounts = ['0.1', '0.2', '9999999999999.99', '5'];
    const content = csv(
      'Name,Account__c,Amount__c',
      amounts.map((amount, row) => `M${row},${account},${amount}`),
    );
    const ids = (await load(home, org, content)).files.succeeded.map((row) => row.sf__Id);
    expect(await verify(org)).to.deep.include({ agrees: true, records: { same: 4, different: 0, missing: 0 } });

    org.colleague.update('Memo__c', [{ Id: ids[0], Amount__c: 0.15, Code__c: 'not sent' }]);
    org.colleague.delete('Memo__c', [ids[3]]);
    const result = await verify(org);
    expect(result).to.deep.include({ agrees: false, records: { same: 2, different: 1, missing: 1 } });
    expect(result.steps[0].totals).to.deep.equal([
      { field: 'Amount__c', sent: '10000000000005.29', stored: '10000000000000.34' },
    ]);
    expect(listed('Memo__c')).to.deep.equal([
      ['2', ids[0], 'changed', 'Amount__c', '0.15', '0.1'],
      ['5', ids[3], 'missing', '', '', ''],
    ]);
  });

  for (const foldLineBreaks of [true, false])
    it(`takes trimmed text and respelled choices for no difference, in an org that ${foldLineBreaks ? 'folds' : 'keeps'} CRLF`, async () => {
      const fields = [{ name: 'Free__c', type: 'multipicklist', picklist: ['a'] }];
      const org = await home.startOrg({ objects: { Account: { fields } }, quirks: { foldLineBreaks } });
      const content = csv('Name,Description,Free__c', ['A,"a\r\nb\r\n",x;y', 'B\u00a0,b\u00a0,Y;X']);
      expect((await load(home, org, content, { object: 'Account' })).rows.succeeded).to.equal(2);
      expect((await verify(org)).records).to.include({ same: 2 });
    });

  it("takes the org's own rewriting for no difference, and names what it cannot compare", async () => {
    const fields = [
      { name: 'Rich__c', type: 'textarea', length: 1000, richText: true },
      { name: 'Secret__c', type: 'encryptedstring', length: 20 },
      { name: 'Hidden__c', type: 'string', length: 20, readable: false },
    ];
    const org = await home.startOrg({ objects: { Memo__c: { fields } } });
    const [account] = addAccounts(org, 1);
    const header = 'Name,Account__c,Email__c,Moment__c,Tags__c,Body__c,Code__c,Done__c,Rich__c,Secret__c,Hidden__c';
    const row = `M,${account.slice(0, 15)},A@B.com,2024-01-02T03:04:05.900Z,Blue;Red,"a\r\nb","c\nd",#N/A,a & b,s,h`;
    expect((await load(home, org, csv(header, [row]))).rows.succeeded).to.equal(1);
    const result = await verify(org);
    expect([result.records.same, listed('Memo__c')]).to.deep.equal([1, []]);
    expect(result.steps[0].uncompared).to.deep.equal([
      { field: 'Rich__c', reason: 'richText' },
      { field: 'Secret__c', reason: 'masked' },
      { field: 'Hidden__c', reason: 'unreadable' },
    ]);
  });

  it('compares the cells that only their record could clear for sending: amounts with a currency, and suspect text', async () => {
    const currencies = { name: 'CurrencyIsoCode', type: 'picklist', picklist: ['USD', 'EUR'] };
    const org = await home.startOrg({ objects: { Account: { fields: [currencies] } } });
    const [id] = addAccounts(org, 1, () => ({ CurrencyIsoCode: 'EUR', Site: 'NULL' }));
    await load(home, org, `Id,AnnualRevenue,Site\n${id},EUR 5,NULL`, { object: 'Account', operation: 'update' });
    const { agrees, steps } = await verify(org);
    expect([agrees, steps[0].uncompared]).to.deep.equal([true, []]);
    org.colleague.update('Account', [{ Id: id, AnnualRevenue: 6, Site: 'Bonn' }]);
    await verify(org);
    expect(listed('Account').map((line) => line.slice(3))).to.deep.equal([
      ['AnnualRevenue', '6', '5'],
      ['Site', 'Bonn', 'NULL'],
    ]);
  });

  it('judges a record by the last value sent, and a deleted one by being gone', async () => {
    const org = await home.startOrg();
    const ids = addAccounts(org, 3);
    const keyed = { object: 'Account', externalId: 'Ext__c' };
    await loadPlan(home, org, [
      { ...keyed, name: 'one', content: 'Ext__c,Name,Phone\nA0,First,1\nA0,,2\nA1,Doomed,1\n' },
      { ...keyed, name: 'two', content: 'Ext__c,Name\nA0,Second\n' },
      { object: 'Account', name: 'three', operation: 'delete', content: csv('Id', ids.slice(1)) },
    ]);
    expect((await verify(org)).records).to.deep.equal({ same: 3, different: 0, missing: 0 });
    org.undelete([ids[2]]);
    expect((await verify(org)).records).to.deep.equal({ same: 2, different: 1, missing: 0 });
    expect(listed('three')).to.deep.equal([['3', ids[2], 'present', '', '', '']]);
  });

  it('checks a migration, and its undo', async () => {
    const [source, org] = [await home.startOrg(), await home.startOrg()];
    const [AccountId] = addAccounts(source, 1);
    source.insert('Contact', [{ LastName: 'Lee', Email: 'lee@example.com', AccountId }]);
    const migration = { root: { object: 'Account' }, children: [{ object: 'Contact' }] };
    const loader = loaderFor(home, org);
    const { runId } = await loader.run({ migration, source: connectionTo(source) }, { noPrompt: true });
    expect((await verify(org)).records).to.deep.equal({ same: 2, different: 0, missing: 0 });

    const undo = await loader.undo({ noPrompt: true });
    expect(await verify(org)).to.deep.include({ runId: undo.runId, records: { same: 2, different: 0, missing: 0 } });
    expect(await verify(org, { runId })).to.deep.include({ undoneBy: undo.runId, agrees: false });
  });

  it('checks an undo that restores and undeletes', async () => {
    const org = await home.startOrg();
    const ids = addAccounts(org, 2);
    await loadPlan(home, org, [
      { object: 'Account', name: 'edit', operation: 'update', content: csv('Id,Name,Phone', [`${ids[0]},New,1`]) },
      { object: 'Account', name: 'drop', operation: 'delete', content: csv('Id', [ids[1]]) },
    ]);
    await loaderFor(home, org).undo({ noPrompt: true });
    expect((await verify(org)).records).to.deep.equal({ same: 2, different: 0, missing: 0 });
    org.colleague.update('Account', [{ Id: ids[0], Phone: '2' }]);
    org.colleague.delete('Account', [ids[1]]);
    expect((await verify(org)).records).to.deep.equal({ same: 0, different: 1, missing: 1 });
  });

  for (const name of ['finished', 'migration', 'killed-bulk1']) {
    it(`checks the ${name} run of 0.1.0`, async () => {
      const { org, old } = await openFixture(home, name);
      const { state, records, rowsInFlight, agrees } = await verify(org);
      expect([state, rowsInFlight, agrees]).to.deep.equal([old.state, old.rows.unknown, old.rows.unknown === 0]);
      expect(records).to.deep.equal({ same: old.rows.succeeded, different: 0, missing: 0 });
    });
  }

  describe('of rows whose results the org refuses', () => {
    const NAMES = csv(
      'Name,Phone',
      times(12, (row) => `A${row % 4},${row % 2 ? '' : '1'}`),
    );
    const startOrg = () => home.startOrg({ faults: [{ kind: 'refusal', on: 'results' }] });
    async function loadBlindly(org, content, step = {}) {
      const stopped = await load(home, org, content, { object: 'Account', api: 'bulk1', ...step });
      const ended = await resume(home, org, stopped);
      expect(ended.rows.unknown).to.equal(ended.rows.total);
      return ended;
    }

    it('settles inserts without a key, so that results and the guard against repeats know them', async () => {
      const org = await startOrg();
      await loadBlindly(org, NAMES);
      expect(await verify(org)).to.deep.include({ agrees: true, settled: 12, state: 'succeeded' });
      const status = await loaderFor(home).writeResults({ folder: home.path('out') });
      expect([status.effects.created, status.notes]).to.deep.equal([12, []]);
      expectOrgToAgree(org, readResults(home, 'Account'), 'Account');

      const again = await load(home, org, NAMES, { object: 'Account', repeats: 'skip' }, { force: false });
      expect(again.rows.skipped).to.equal(12);
    });

    it("takes no record that is older, another user's, another run's, edited, or one of too many", async () => {
      const org = await startOrg();
      org.insert('Account', [{ Name: 'Old' }]);
      org.passTime(60);
      const { runId } = await loadBlindly(org, csv('Name', ['Old', 'Theirs', 'Rerun', 'Edited', 'Twin', 'Sure']));
      const idsOf = (...names) => names.map((name) => org.records('Account').findLast(({ Name }) => Name === name).Id);
      org.colleague.delete('Account', idsOf('Old', 'Theirs', 'Rerun'));
      org.colleague.update('Account', [{ Id: idsOf('Edited')[0], Name: 'Changed' }]);
      org.colleague.insert('Account', [{ Name: 'Theirs' }]);
      org.insert('Account', [{ Name: 'Twin' }]);
      org.configure({ faults: [] });
      await load(home, org, 'Name\nRerun\n', { object: 'Account' });

      const result = await verify(org, { runId });
      expect([result.settled, result.rows.unknown, result.agrees]).to.deep.equal([1, 5, false]);
    });

    it('settles rows whose key finds the sent values, and tells created records from updated ones', async () => {
      const org = await startOrg();
      const ids = addAccounts(org, 2);
      org.passTime(60);
      await loadBlindly(org, 'Ext__c,Name,Phone\nA0,New,\nA1,New,\nB,New,\nB,,1\n', { externalId: 'Ext__c' });
      org.colleague.update('Account', [{ Id: ids[1], Name: 'Edited' }]);
      expect((await verify(org)).settled).to.equal(3);
      expect((await loaderFor(home).status()).effects).to.include({ created: 1, updated: 2 });
    });

    it('settles together the rows of --match-on that name one parent in two ways', async () => {
      const org = await startOrg();
      const [account] = addAccounts(org, 1);
      org.insert('Contact', [{ LastName: 'Old', AccountId: account }]);
      org.passTime(60);
      const lines = ['Old', 'New'].flatMap((name) => [`${account},,${name},1,`, `,Account 0,${name},,Boss`]);
      const step = { object: 'Contact', matchOn: ['AccountId', 'LastName'] };
      await loadBlindly(org, csv('AccountId,Account.Name,LastName,Phone,Title', lines), step);
      expect(await verify(org)).to.deep.include({ agrees: true, settled: 4 });
      expect((await loaderFor(home).status()).effects).to.include({ created: 1, updated: 3 });
    });

    it('settles an insert that holds the text #N/A', async () => {
      const org = await startOrg();
      await loadBlindly(org, 'Name,Site\nA, #N/A\nA,#N/A\n', { verbatim: true });
      expect(await verify(org)).to.deep.include({ agrees: true, settled: 2 });
    });

    it('settles person accounts, whose name the org makes, among businesses', async () => {
      const org = await home.startOrg({ personAccounts: true, faults: [{ kind: 'refusal', on: 'results' }] });
      await loadBlindly(org, 'Name,FirstName,LastName\n,Ann,Ash\nAnn Ash,,\n');
      expect(await verify(org)).to.deep.include({ agrees: true, settled: 2 });
    });

    it('gives no record to rows that differ only in their files', async () => {
      const org = await startOrg();
      org.configure({ allowances: { attachmentBytes: 5 } });
      const [account] = addAccounts(org, 1);
      home.write('large.txt', 'too large');
      home.write('small.txt', 'small');
      const lines = ['Scan,large.txt', 'Scan,small.txt', 'Other,small.txt'].map((line) => `${account},${line}`);
      await loadBlindly(org, csv('ParentId,Name,Body', lines), { object: 'Attachment' });
      await verify(org);
      await loaderFor(home).writeResults({ folder: home.path('out') });
      expect(readResults(home, 'Attachment').succeeded.map(({ Name }) => Name)).to.deep.equal(['Other']);
    });

    it('settles links to files, which the org shows only by their file', async () => {
      const org = await startOrg();
      const [version] = org.insert('ContentVersion', [{ Title: 'T', PathOnClient: 't.txt', VersionData: 'eA==' }]);
      const lines = addAccounts(org, 2).map((id) => `${org.record(version).ContentDocumentId},${id}`);
      await loadBlindly(org, csv('ContentDocumentId,LinkedEntityId', lines), { object: 'ContentDocumentLink' });
      expect(await verify(org)).to.deep.include({ agrees: true, settled: 2 });
    });

    it('settles them when the org has purged its jobs, so that undo takes them back', async () => {
      const org = await startOrg();
      await loadBlindly(org, NAMES);
      org.configure({ faults: [] });
      org.cause('purgeJobs');
      expect((await verify(org)).settled).to.equal(12);
      await loaderFor(home, org).undo({ noPrompt: true });
      expect(org.count('Account')).to.equal(0);
    });

    it('leaves them to the process that holds the run', async () => {
      const org = await startOrg();
      const { runId } = await loadBlindly(org, NAMES);
      const state = new StateFolder(home.stateDir);
      const store = state.openRun(runId);
      store.tryLock();
      const result = await verify(org).finally(() => (store.close(), state.close()));
      expect([result.settled, result.rows.unknown]).to.deep.equal([0, 12]);
    });

    it('settles deletes that the org shows', async () => {
      const org = await startOrg();
      const ids = addAccounts(org, 2);
      await loadBlindly(org, csv('Id', ids), { operation: 'delete' });
      org.undelete([ids[0]]);
      expect((await verify(org)).rows).to.include({ succeeded: 1, unknown: 1 });
    });
  });
});
