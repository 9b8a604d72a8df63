import { expect } from 'chai';
import { load, loaderFor, loadPlan } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts } from '../support/loads.js';
import { errorsOf, undo } from './support.js';

describe('what a run has sent', () => {
  const home = useHome({ perTest: true });

  it('is the parent that had the name then, for verify and for undo', async () => {
    const org = await home.startOrg();
    const [first, second, third] = addAccounts(org, 3);
    const contacts = org.insert(
      'Contact',
      ['C0', 'C1'].map((key) => ({ LastName: key, Ext__c: key, AccountId: first })),
    );
    await loadPlan(home, org, [
      { object: 'Contact', externalId: 'Ext__c', content: 'Ext__c,Account.Name\nC0,Account 1\nC1,Account 1\n' },
      { object: 'Case', content: 'Subject,Account.Name\nNew,Account 1\n' },
    ]);
    org.passTime(5);
    org.colleague.update('Account', [
      { Id: second, Name: 'Renamed' },
      { Id: third, Name: 'Account 1' },
    ]);
    expect((await loaderFor(home, org).verify()).records).to.deep.equal({ same: 3, different: 0, missing: 0 });

    org.colleague.update('Contact', [
      { Id: contacts[0], LastName: 'Theirs' },
      { Id: contacts[1], AccountId: third },
    ]);
    expect(await errorsOf(home, await undo(home, org))).to.have.all.keys(contacts[1]);
    expect(contacts.map((id) => org.record(id).AccountId)).to.deep.equal([first, third]);
  });

  it('is not taken for later work because the org has rewritten it', async () => {
    const org = await home.startOrg();
    const [memo] = org.insert('Memo__c', [{ Name: 'M', Ext__c: 'M', Account__c: addAccounts(org, 1)[0] }]);
    await load(home, org, 'Ext__c,Moment__c,Code__c\nM,2020-01-01T00:00:00.700Z,"a\nb"\n', { externalId: 'Ext__c' });
    org.passTime(5);
    org.colleague.update('Memo__c', [{ Id: memo, Name: 'Theirs' }]);
    expect((await undo(home, org)).state).to.equal('succeeded');
    expect(org.record(memo)).to.include({ Name: 'Theirs', Moment__c: null, Code__c: null });
  });

  it('is nothing for a row of blank cells, which leaves nothing to restore', async () => {
    const org = await home.startOrg();
    const [first, second] = addAccounts(org, 2, () => ({ Phone: '1' }));
    for (const rows of [`${first},2\n${second},`, `${second},`]) {
      await load(home, org, `Id,Phone\n${rows}\n`, { object: 'Account', operation: 'update' });
      expect((await undo(home, org)).state).to.equal('succeeded');
    }
    expect(org.records('Account').map(({ Phone }) => Phone)).to.deep.equal(['1', '1']);
  });

  it('includes the owner that its assignment rule has chosen', async () => {
    const org = await home.startOrg();
    const [id] = org.insert('Case', [{ Subject: 'Old', Ext__c: 'K' }]);
    const assignmentRule = org.records('AssignmentRule').find(({ SobjectType }) => SobjectType === 'Case').Id;
    await load(home, org, 'Ext__c,Subject\nK,New\nL,Other\n', { object: 'Case', externalId: 'Ext__c', assignmentRule });
    expect(org.record(id).OwnerId).not.to.equal(org.userId);
    expect((await loaderFor(home, org).verify()).agrees).to.equal(true);
    expect((await undo(home, org)).state).to.equal('succeeded');
    expect(org.record(id)).to.include({ Subject: 'Old', OwnerId: org.userId });
  });

  it('is later work when someone enters it again after an undo has restored the field', async () => {
    const org = await home.startOrg();
    const [Id] = addAccounts(org, 1);
    await load(home, org, 'Ext__c,Name,Site\nA0,Ours,Leeds\n', { object: 'Account', externalId: 'Ext__c' });
    for (const edit of [{ Name: 'Theirs' }, { Site: 'Leeds' }]) {
      org.passTime(5);
      org.colleague.update('Account', [{ Id, ...edit }]);
      await undo(home, org);
    }
    expect(org.record(Id)).to.include({ Name: 'Theirs', Site: 'Leeds' });
    await undo(home, org, { force: true });
    expect(org.record(Id).Name).to.equal('Account 0');
  });
});
