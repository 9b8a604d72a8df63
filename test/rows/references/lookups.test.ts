import { expect } from 'chai';
import { load, loaderFor, loadPlan, resume } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, readResults } from '../../support/loads.js';

describe('lookups', () => {
  const home = useHome();

  it('finds a parent by any field, and lists the candidates where there are several', async () => {
    const org = await home.startOrg();
    const ids = org.insert(
      'Account',
      ["O'Neil \\ Sons", 'Twin', 'twin'].map((Name) => ({ Name })),
    );
    const { files } = await load(
      home,
      org,
      csv('Name,Account__r.Name', ["A,o'neil \\ sons", 'B,Twin', "C,x') OR Name != ('"]),
    );
    expect(org.records('Memo__c').map(({ Name, Account__c }) => [Name, Account__c])).to.deep.equal([['A', ids[0]]]);
    expect(files.failed[0].sf__Error)
      .to.match(/^AMBIGUOUS_LOOKUP:line 3/)
      .and.include(ids[1])
      .and.include(ids[2]);
    expect(files.failed[1].sf__Error).to.include('no Account has this Name');
  });

  it("keeps apart an old system's keys of 18 characters in a column named Id", async () => {
    const org = await home.startOrg();
    const key = (number) => `ID000000000000000${number}`;
    const columns = { Firm: { field: 'Account__c', from: 'Account' } };
    await loadPlan(home, org, [
      { object: 'Account', key: 'Id', content: csv('Id,Name', [`${key(1)},One`, `${key(2)},Two`]) },
      { columns, content: csv('Name,Firm', [`a,${key(2)}`, `b,${key(3)}`]) },
    ]);
    const saved = org.records('Memo__c').map(({ Name, Account__c }) => [Name, org.record(Account__c).Name]);
    expect(saved).to.deep.equal([['a', 'Two']]);
  });

  for (const foldLineBreaks of [true, false])
    it(`finds a parent by a name with a line break, in an org that ${foldLineBreaks ? 'folds' : 'keeps'} it`, async () => {
      const org = await home.startOrg({ quirks: { foldLineBreaks } });
      const [old] = org.insert('Account', [{ Name: 'Old\nfirm' }]);
      const steps = [
        { object: 'Account', file: home.write('firms.csv', 'Name\n"New\r\nfirm"') },
        { object: 'Memo__c', file: home.write('memos.csv', 'Name,Account__r.Name\nA,"Old\nfirm"\nB,"New\r\nfirm"') },
      ];
      expect((await loaderFor(home, org).diff({ steps })).effects.created).to.equal(3);
      await loadPlan(home, org, steps);
      expect(org.records('Memo__c').map((memo) => memo.Account__c)).to.have.members([
        old,
        org.records('Account')[1].Id,
      ]);
    });

  describe('to parents that the plan has saved', () => {
    const steps = [
      { name: 'firms', object: 'Account', content: csv('Ext__c,Name', ['N1,New']) },
      { content: csv('Name,Account__r.Ext__c', ['A,n1', 'B,A0']) },
    ];
    const parentsIn = (org) => org.records('Memo__c').map(({ Name, Account__c }) => [Name, Account__c]);

    it('asks the org only for the others', async () => {
      const org = await home.startOrg();
      const [old] = addAccounts(org, 1);
      await loadPlan(home, org, steps);
      expect(parentsIn(org)).to.have.deep.members([
        ['A', org.records('Account').at(-1).Id],
        ['B', old],
      ]);
      const asked = org.requests.flatMap(({ url }) => decodeURIComponent(url).match(/Ext__c IN \(.*\)/) ?? []);
      expect(asked).to.deep.equal(["Ext__c IN ('A0')"]);
    });

    it('asks for all after a stop, in which a parent may have been replaced', async () => {
      const org = await home.startOrg();
      addAccounts(org, 1);
      const stopped = await loadPlan(home, org, steps, { untilStep: 'firms' });
      org.delete('Account', [org.records('Account').at(-1).Id]);
      const [other] = org.insert('Account', [{ Name: 'Other', Ext__c: 'N1' }]);
      await resume(home, org, stopped);
      expect(parentsIn(org)).to.deep.include(['A', other]);
    });
  });

  it('clears a lookup that other rows give by external Id', async () => {
    const org = await home.startOrg();
    const [top] = addAccounts(org, 1);
    const ids = org.insert('Account', [{ Name: 'A' }, { Name: 'B', ParentId: top }, { Name: 'C', ParentId: top }]);
    await load(home, org, csv('Id,Parent.Ext__c', [`${ids[0]},A0`, `${ids[1]},#N/A`, `${ids[2]},`]), {
      object: 'Account',
      operation: 'update',
    });
    expect(ids.map((id) => org.record(id).ParentId)).to.deep.equal([top, null, top]);
  });

  it("takes a record type of the row's own object, and an owner by email", async () => {
    const org = await home.startOrg();
    const types = org.insert(
      'RecordType',
      ['Case', 'Account'].map((SobjectType) => ({ Name: 'Reseller', DeveloperName: 'Reseller', SobjectType })),
    );
    const owner = org.records('User').findLast(({ IsActive }) => IsActive);
    const rows = [`A,Reseller,${owner.Email.toUpperCase()}`, 'B,Unheard,'];
    const { files } = await load(home, org, csv('Name,RecordType.DeveloperName,Owner.Email', rows), {
      object: 'Account',
    });
    expect(org.records('Account')).to.have.length(1);
    expect(org.records('Account')[0]).to.include({ RecordTypeId: types[1], OwnerId: owner.Id });
    expect(files.failed[0].sf__Error).to.include('no RecordType has this DeveloperName');
  });

  it('resolves a polymorphic lookup row by row, and refuses a row that names two parents', async () => {
    const org = await home.startOrg();
    const [contact] = org.insert('Contact', [{ LastName: 'C', Email: 'c@example.com' }]);
    const [lead] = org.insert('Lead', [{ LastName: 'L', Company: 'L', Ext__c: 'L1' }]);
    const { files } = await load(
      home,
      org,
      csv('Subject,Contact:Who.Email,Lead:Who.Ext__c', ['A,c@example.com,', 'B,,L1', 'C,c@example.com,L1']),
      { object: 'Task' },
    );
    expect(org.records('Task').map(({ Subject, WhoId }) => [Subject, WhoId])).to.have.deep.members([
      ['A', contact],
      ['B', lead],
    ]);
    expect(files.failed[0].sf__Error).to.include('another column gives WhoId');
  });

  it('applies an assignment rule given by name', async () => {
    const org = await home.startOrg();
    const rule = org.records('AssignmentRule').find(({ SobjectType }) => SobjectType === 'Case');
    await load(home, org, 'Subject\nHelp\n', { object: 'Case', assignmentRule: rule.Name });
    expect(org.records('Case')[0].OwnerId).to.match(/^00G/);
  });

  describe('to rows of the plan', () => {
    const byKey = { columns: { Firm: { field: 'Account__c', from: 'Account' } } };
    const errorsOf = () => readResults(home, 'Memo__c').failed.map((row) => row.sf__Error);

    it('takes rows that share the fields of matchOn for one parent', async () => {
      const org = await home.startOrg();
      const { state } = await loadPlan(home, org, [
        { object: 'Account', key: 'Site', matchOn: ['Site'], content: 'Site,Name\nS,One\nS,Two\n' },
        { ...byKey, content: 'Name,Firm\nM,S\n' },
      ]);
      expect([state, org.count('Account')]).to.deep.equal(['succeeded', 1]);
    });

    it('takes rows that have saved one record for one parent, though they find it in two ways', async () => {
      const org = await home.startOrg();
      const [id] = addAccounts(org, 1);
      await loadPlan(home, org, [
        { name: 'one', object: 'Account', externalId: 'Ext__c', content: 'Ext__c,Name\nA0,Acme\nA1,\n' },
        { name: 'two', object: 'Account', operation: 'update', content: `Id,Name\n${id},Acme\nbad,B\n` },
        { content: 'Name,Account__r.Name\nM,Acme\n' },
      ]);
      expect(org.records('Memo__c').map(({ Account__c }) => Account__c)).to.deep.equal([id]);
    });

    it('finds by a number the parents that only the org has, whatever other children name', async () => {
      const fields = [{ name: 'No__c', type: 'double', scale: 0, externalId: true, unique: true }];
      const org = await home.startOrg({ objects: { Account: { fields } } });
      const ids = addAccounts(org, 2, (index) => ({ No__c: index + 1 }));
      await loadPlan(home, org, [
        { object: 'Account', key: 'No__c', externalId: 'No__c', content: 'No__c,Name\n9,New\n' },
        { ...byKey, content: 'Name,Firm\nA,1\nB,002\nC,tbd\n' },
      ]);
      expect(org.records('Memo__c').map(({ Account__c }) => Account__c)).to.have.members(ids);
    });

    it('lets a row wait for the parent that it names in another case', async () => {
      const org = await home.startOrg();
      const { state } = await load(home, org, 'Name,Parent.Name\nBranch,ACME\nAcme,\n', { object: 'Account' });
      expect(state).to.equal('succeeded');
    });

    it('does not call a parent unsaved that automation has renamed', async () => {
      const org = await home.startOrg({ triggers: [{ object: 'Account', sets: { Name: '{Name} Ltd' } }] });
      await loadPlan(home, org, [
        { object: 'Account', content: 'Name,NumberOfEmployees\nAcme,1\nBad,many\n' },
        { content: 'Name,Account__r.Name\nM,Acme\n' },
      ]);
      expect(errorsOf().join()).to.include('no Account has this Name');
    });
  });
});
