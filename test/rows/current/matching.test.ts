import { expect } from 'chai';
import { load, loaderFor, loadPlan, resume, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, errorOf, readResults } from '../../support/loads.js';

describe('finding records by any fields', () => {
  const home = useHome();
  const byPerson = { object: 'Contact', matchOn: ['Email', 'LastName'] };
  const codesOf = ({ failed }) => failed.map((row) => row.sf__Error.split(':')[0]);
  let org, accounts, ids;
  beforeEach(async () => {
    org = await home.startOrg();
    accounts = addAccounts(org, 2);
    ids = org.insert('Contact', [
      { LastName: 'Ash', Email: 'a@example.com', AccountId: accounts[0] },
      { LastName: 'Ash', AccountId: accounts[1] },
      { LastName: 'Twin', Email: 't@example.com' },
      { LastName: 'Twin', Email: 't@example.com' },
    ]);
  });

  it('says of an update whose rows have Ids too that it must go by one or the other', async () => {
    const content = `Id,Email,LastName\n${ids[1]},a@example.com,Ash`;
    const { message, actions } = await errorOf(load(home, org, content, { ...byPerson, operation: 'update' }));
    expect(message).to.include('finds its records by Email, LastName');
    expect(actions[0]).to.include('--skip-column "Id"');
  });

  for (const api of ['bulk1', 'bulk2'])
    it(`updates one match, makes one record for a new key, and guesses nothing, on ${api}`, async () => {
      const lines = [
        'A@example.com,ASH,1',
        ',Ash,2',
        't@example.com,Twin,3',
        ',,4',
        'n@example.com,New,5',
        'N@example.com,new,6',
      ];
      const report = await load(home, org, csv('Email,LastName,Phone', lines), { ...byPerson, api });
      expect(codesOf(report.files)).to.deep.equal(['AMBIGUOUS_MATCH', 'MISSING_ARGUMENT']);
      expect(report.effects).to.include({ created: 1, updated: 3 });
      expect(org.records('Contact').map(({ Phone }) => Phone ?? '')).to.deep.equal(['1', '2', '', '', '6']);
    });

  it("updates by a lookup's path, and inserts nothing", async () => {
    const step = { object: 'Contact', operation: 'update', matchOn: ['Account.Name', 'LastName'] };
    const report = await load(home, org, 'Account.Name,LastName,Phone\naccount 1,Ash,9\nAccount 1,Nobody,8', step);
    expect(codesOf(report.files)).to.deep.equal(['NO_MATCH']);
    expect([org.record(ids[1]).Phone, org.count('Contact')]).to.deep.equal(['9', 4]);
  });

  describe("with a lookup in the key, tells rows' records apart by the parents that they name", () => {
    const step = { object: 'Contact', matchOn: ['AccountId', 'LastName'] };
    const phones = () => org.records('Contact').flatMap(({ Phone }) => Phone ?? []);

    it('in two columns', async () => {
      const content = `AccountId,Account.Name,LastName,Phone\n${accounts[0]},,New,1\n,Account 0,New,2`;
      const steps = [{ ...step, file: home.write('people.csv', content) }];
      expect((await loaderFor(home, org).diff({ steps })).effects).to.include({ created: 1, updated: 1 });
      await load(home, org, content, step);
      expect(phones()).to.deep.equal(['2']);
    });

    it('by external Ids that are not unique, in any case', async () => {
      org = await home.startOrg({
        objects: { Account: { fields: [{ name: 'Old__c', externalId: true, type: 'string' }] } },
      });
      addAccounts(org, 3, (index) => ({ Old__c: ['ab', 'AB', 'cd'][index] }));
      await load(home, org, 'Account.Old__c,LastName,Phone\nab,New,1\nAB,New,2\ncd,New,3\nCD,New,4', step);
      expect(phones()).to.deep.equal(['1', '2', '4']);
    });

    it("by another step's keys, which may look like Ids", async () => {
      const keys = [1, 2, 3].map((number) => `CUSTOMER000000000${number}`);
      const firms = csv('Key,Name', [`${keys[0]},A`, `${keys[1]},B`, `${keys[2]},B`]);
      const people = csv(
        'Firm,LastName,Phone',
        keys.map((key, phone) => `${key},New,${phone}`),
      );
      const steps = [
        { object: 'Account', key: 'Key', matchOn: ['Name'], columns: { Key: null }, file: home.write('a.csv', firms) },
        { ...step, columns: { Firm: { field: 'AccountId', from: 'Account' } }, file: home.write('b.csv', people) },
      ];
      expect((await loaderFor(home, org).diff({ steps })).effects).to.include({ created: 4, updated: 2 });
      await loadPlan(home, org, steps);
      expect(phones()).to.deep.equal(['0', '2']);
    });
  });

  it('matches on a field that nobody may write', async () => {
    const [id] = org.insert('Case', [{ Subject: 'Old' }]);
    const step = { object: 'Case', operation: 'update', matchOn: ['Case Number'] };
    await load(home, org, `CaseNumber,Subject\n${org.record(id).CaseNumber},New`, step);
    expect(org.record(id).Subject).to.equal('New');
  });

  it('makes no record that its key would never find, as the org numbers it', async () => {
    const [id] = org.insert('Case', [{ Subject: 'Old' }]);
    const content = `CaseNumber,Subject\n${org.record(id).CaseNumber},Changed\n99990001,Other`;
    const step = { object: 'Case', matchOn: ['CaseNumber'], file: home.write('cases.csv', content) };
    expect((await loaderFor(home, org).diff({ steps: [step] })).effects).to.include({ created: 0, updated: 1 });
    const { files } = await loadPlan(home, org, [step]);
    expect(files.failed[0].sf__Error).to.match(/^NO_MATCH:line 3.*its own CaseNumber/);
    expect(org.records('Case').map(({ Subject }) => Subject)).to.deep.equal(['Changed']);
  });

  it('makes no record for a key whose blank part the org would fill', async () => {
    const content = `LastName,OwnerId\nNew,\nOther,${org.userId}`;
    for (const created of [1, 0]) {
      const step = { object: 'Contact', matchOn: ['LastName', 'OwnerId'] };
      const { files, effects } = await load(home, org, content, step);
      expect(files.failed[0].sf__Error).to.match(/^NO_MATCH:line 2.*its own OwnerId/);
      expect(effects).to.include({ created, updated: 1 - created });
    }
  });

  for (const [field, cell] of [
    ['Tags__c', 'Blue;Red'],
    ['Name', '"1 High St\r\nLeeds"'],
    ['Name', '"1 High St\nLeeds"'],
    ['Time__c', '09:30'],
  ])
    it(`finds again a record whose ${field} the org has rewritten from ${JSON.stringify(cell)}`, async () => {
      const step = { object: 'Memo__c', matchOn: [field] };
      for (const code of ['a', 'b'])
        await load(home, org, `${field},Account__c,Code__c\n${cell},${accounts[0]},${code}`, step);
      expect(org.records('Memo__c').map(({ Code__c }) => Code__c)).to.deep.equal(['b']);
    });

  for (const roundDatetimes of [false, true])
    it(`matches a moment by its second, in an org that ${roundDatetimes ? 'rounds' : 'cuts'} fractions`, async () => {
      org.configure({ quirks: { roundDatetimes } });
      const lines = ['00.123', '01.250', '01.789'].map((second) => `2026-03-25T10:00:${second}Z,${accounts[0]}`);
      for (const created of [2, 0, 0]) {
        const { effects } = await load(home, org, csv('Moment__c,Account__c', lines), { matchOn: ['Moment__c'] });
        expect(effects).to.include({ created, updated: 3 - created });
      }
    });

  for (const api of ['rest', 'bulk1'])
    it(`gives a new record no default in place of a blank part of its key, on ${api}`, async () => {
      const fields = [
        { name: 'Kind__c', type: 'string', default: 'Plain' },
        { name: 'Open__c', type: 'boolean', default: true },
      ];
      org = await home.startOrg({ objects: { Slip__c: { fields } } });
      const step = { object: 'Slip__c', matchOn: ['Name', 'Kind__c', 'Open__c'], api };
      for (const created of [1, 0])
        expect((await load(home, org, 'Name,Kind__c,Open__c\nA,,', step)).effects).to.include({ created });
    });

  for (const finding of [{ externalId: 'Ext__c' }, { matchOn: ['Ext__c'] }])
    it(`retries a row whole once the record of a later row is deleted, by ${Object.keys(finding)}`, async () => {
      org.configure({ validationRules: [{ object: 'Contact', field: 'Phone', pattern: '^bad', message: 'Bad.' }] });
      const content = 'Ext__c,LastName,Phone\nN,New,bad\nN,Newer,';
      const report = await load(home, org, content, { object: 'Contact', ...finding });
      org.delete('Contact', [report.files.succeeded[0].sf__Id]);
      org.configure({ validationRules: [] });
      await retry(home, org, report);
      expect(org.records('Contact').at(-1)).to.include({ Ext__c: 'N', LastName: 'New', Phone: 'bad' });
    });

  it("leaves out a blank part of a key that has no default, such as a person's field for a business", async () => {
    org = await home.startOrg({ personAccounts: true });
    const step = { object: 'Account', matchOn: ['Site', 'PersonEmail'] };
    expect((await load(home, org, 'Name,Site,PersonEmail\nFirm,Leeds,', step)).state).to.equal('succeeded');
  });

  for (const other of ['Site', 'LastName'])
    it(`neither merges nor doubles person accounts, whose Name is not sent, by Name and ${other}`, async () => {
      org = await home.startOrg({ personAccounts: true });
      org.insert('Account', [{ LastName: 'Ash', Site: 'Bonn' }]);
      const content = 'IsPersonAccount,Name,LastName,Site\ntrue,Ash,Ash,Bonn\ntrue,Bo,Bo,Bonn\nfalse,Firm,,Bonn';
      const step = { object: 'Account', matchOn: ['Name', other], file: home.write('mixed.csv', content) };
      const { message } = await errorOf(loaderFor(home, org).diff({ steps: [step] }, { absent: true }));
      expect(message).to.include('no Name to match on');
      const { files } = await loadPlan(home, org, [step]);
      expect(org.records('Account').map(({ Name }) => Name)).to.deep.equal(['Ash', 'Firm']);
      expect(codesOf(files)).to.deep.equal(['MISSING_ARGUMENT', 'MISSING_ARGUMENT']);
    });

  it('takes a blank checkbox in a key for an unchecked one', async () => {
    const content = csv('Name,Done__c,Account__c', [`M,,${accounts[0]}`, `M,false,${accounts[0]}`]);
    await load(home, org, content, { matchOn: ['Name', 'Done__c'] });
    expect(org.count('Memo__c')).to.equal(1);
  });

  it('counts as deleted a row whose record an earlier row has deleted in a trial', async () => {
    const content = 'Email,LastName\na@example.com,Ash\nA@example.com,Ash';
    const trial = await load(home, org, content, { ...byPerson, operation: 'delete' }, { first: 1 });
    const { files } = await resume(home, org, trial);
    expect(files.succeeded.map((row) => row.sf__Id)).to.deep.equal([ids[0], ids[0]]);
    const undone = await loaderFor(home, org).undo({ runId: trial.runId, noPrompt: true });
    expect([undone.state, org.fate(ids[0])]).to.deep.equal(['succeeded', 'live']);
  });

  for (const api of ['bulk1', 'bulk2'])
    it(`knows the records of a delete whose batch goes again unaccounted, on ${api}`, async () => {
      const more = org.insert('Contact', [{ LastName: 'B' }, { LastName: 'C' }, { LastName: 'D' }]);
      org.configure({ faults: [{ kind: 'failBatch', report: 'noFile', afterRows: 2, times: 1 }] });
      const { files } = await load(home, org, 'Email,LastName\n,B\n,C\n,D', { ...byPerson, operation: 'delete', api });
      expect(files.succeeded.map((row) => row.sf__Id)).to.deep.equal(more);
    });

  it('deletes by its columns alone', async () => {
    const content = 'Email,LastName,Remark\na@example.com,Ash,x\nt@example.com,Twin,y\nz@example.com,Z,z';
    const report = await load(home, org, content, { ...byPerson, operation: 'delete' });
    expect(codesOf(report.files)).to.deep.equal(['AMBIGUOUS_MATCH', 'NO_MATCH']);
    expect(ids.map((id) => org.fate(id))).to.deep.equal(['binned', 'live', 'live', 'live']);
  });

  it('refuses a field that the file lacks', async () => {
    const { message } = await errorOf(load(home, org, 'LastName\nAsh', byPerson));
    expect(message).to.include('fills "Email"');
  });

  it('makes no second record on resuming, or on loading the file again', async () => {
    const content = csv('Email,LastName', ['n@example.com,New', 'o@example.com,Other']);
    const stopping = new AbortController();
    void org.when('addBatch').then(() => stopping.abort());
    const stopped = await load(
      home,
      org,
      content,
      { ...byPerson, api: 'bulk1', batchSize: 1 },
      { signal: stopping.signal },
    );
    expect(stopped.state).to.equal('stopped');
    await resume(home, org, stopped);
    await load(home, org, content, byPerson, { force: false });
    expect(org.count('Contact')).to.equal(6);
  });

  for (const finding of [{ externalId: 'Ext__c' }, { matchOn: ['Ext__c'] }])
    it(`gives children the parents that today's file lacks or fails to update, by ${Object.keys(finding)}`, async () => {
      org.configure({ validationRules: [{ object: 'Account', field: 'Site', pattern: '^bad', message: 'Bad.' }] });
      await loadPlan(home, org, [
        { object: 'Account', key: 'Ext__c', ...finding, content: 'Ext__c,Name,Site\nA0,A,bad\nN,New,bad' },
        { columns: { Firm: { field: 'Account__c', from: 'Account' } }, content: 'Name,Firm\nm0,A0\nm1,A1\nm2,N\nm3,X' },
      ]);
      expect(org.records('Memo__c').map((memo) => memo.Account__c)).to.have.members(accounts);
      expect(codesOf(readResults(home, 'Memo__c'))).to.deep.equal(['PARENT_NOT_SAVED', 'INVALID_FIELD']);
    });
});
