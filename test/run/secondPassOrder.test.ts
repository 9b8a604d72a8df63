import { expect } from 'chai';
import { loaderFor, loadPlan, resume, retry } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('a second pass', () => {
  const home = useHome({ perTest: true });
  const circle = { object: 'Account', externalId: 'Ext__c', content: 'Ext__c,Name,Primary_Contact__r.Ext__c\nA,A,C\n' };
  const contacts = { object: 'Contact', externalId: 'Ext__c', content: 'Ext__c,LastName,Account.Ext__c\nC,C,A\n' };

  it('comes before a later step deletes its record', async () => {
    const org = await home.startOrg();
    const gone = { name: 'gone', object: 'Account', operation: 'delete', matchOn: ['Ext__c'], content: 'Ext__c\nA\n' };
    expect((await loadPlan(home, org, [circle, contacts, gone])).rows).to.include({ total: 3, succeeded: 3 });
    expect(org.count('Account')).to.equal(0);
  });

  describe('for a step that names its own rows, before another on its object,', () => {
    const keyed = { object: 'Account', externalId: 'Ext__c' };
    const tree = (parent) => ({ ...keyed, content: `Ext__c,Name,Parent.Ext__c\nA,A,\nB,B,A\nC,C,${parent}\n` });
    const later = { ...keyed, name: 'later', content: 'Ext__c,Name\nA,A\nD,D\n' };
    const account = (org, key) => org.records('Account').find(({ Ext__c }) => Ext__c === key);

    it('is not made where no cell needs the other', async () => {
      const org = await home.startOrg();
      const gone = { name: 'gone', object: 'Account', operation: 'delete', matchOn: ['Name'], content: 'Name\nB\n' };
      expect((await loadPlan(home, org, [tree('A'), gone, later])).rows).to.include({ total: 6, succeeded: 6 });
      expect(account(org, 'C').ParentId).to.equal(account(org, 'A').Id);
      expect(org.saves(account(org, 'C').Id)).to.equal(1);
    });

    it('is made for a parent that only the other has', async () => {
      const org = await home.startOrg();
      expect((await loadPlan(home, org, [tree('D'), later])).rows).to.include({ total: 5, succeeded: 5 });
      expect(account(org, 'C').ParentId).to.equal(account(org, 'D').Id);
    });
  });

  it('leaves alone a lookup that a later step has set, however that names the record', async () => {
    const org = await home.startOrg();
    const [a, b] = org.insert('Account', [
      { Name: 'A', Ext__c: 'A' },
      { Name: 'B', Ext__c: 'B' },
    ]);
    const update = { object: 'Account', operation: 'update' };
    const { rows } = await loadPlan(home, org, [
      { ...update, name: 'first', content: `Id,Parent.Ext__c\n${a},D\n${b},D\n` },
      { ...update, name: 'second', matchOn: ['Name'], content: 'Name,ParentId\nA,#N/A\n' },
      { object: 'Account', content: 'Ext__c,Name\nD,D\n' },
    ]);
    expect(rows).to.include({ total: 4, succeeded: 4 });
    expect([a, b].map((id) => Boolean(org.record(id).ParentId))).to.deep.equal([false, true]);
  });

  it('leaves nothing to undo in a record that it fails for, and that was skipped as unchanged', async () => {
    const org = await home.startOrg();
    org.insert('Account', [
      { Name: 'A', Ext__c: 'A' },
      { Name: 'B', Ext__c: 'B' },
    ]);
    org.configure({
      validationRules: [{ object: 'Account', field: 'Primary_Contact__c', pattern: '.', message: 'No.' }],
    });
    const firms = { ...circle, skipUnchanged: true, content: `${circle.content}B,B,MISSING\n` };
    const report = await loadPlan(home, org, [firms, contacts]);
    expect((await retry(home, org, report)).rows).to.include({ succeeded: 1, failed: 2 });
    expect((await loaderFor(home, org).undo({ noPrompt: true })).rows).to.include({ total: 1, succeeded: 1 });
  });

  it('takes only the corrected lookups of a record that is saved, and says so', async () => {
    const org = await home.startOrg();
    const report = await loadPlan(home, org, [
      { ...circle, content: circle.content.replace('A,A,C', 'A,Old,TYPO') },
      contacts,
    ]);
    home.write('out/Account-failed.csv', home.read('out/Account-failed.csv').replace('Old,TYPO', 'New,C'));
    const { files, notes } = await retry(home, org, report, { fixedFolder: home.path('out') });
    expect(files.succeeded[0].Name).to.equal(org.records('Account')[0].Name);
    expect(notes.join()).to.include('line 2, column Name');
  });

  it("does not give way to a later step's row that a trial has left, and that may yet fail", async () => {
    const org = await home.startOrg();
    const keyed = { object: 'Account', externalId: 'Ext__c' };
    const steps = [
      { ...keyed, name: 'first', content: 'Ext__c,Name,Parent.Ext__c\nA,A,D\n' },
      { ...keyed, content: 'Ext__c,Name,Parent.Ext__c\nD,D,\nA,A,MISSING\n' },
    ];
    const report = await resume(home, org, await loadPlan(home, org, steps, { first: 1 }));
    expect(report.rows).to.include({ succeeded: 2, failed: 1 });
    const [child, parent] = org.records('Account');
    expect(child.ParentId).to.equal(parent.Id);
  });

  it('leaves its lookup filled when the later row for that lookup fails', async () => {
    const org = await home.startOrg();
    const later = {
      name: 'later',
      object: 'Account',
      operation: 'update',
      matchOn: ['Name'],
      content: 'Name,Primary_Contact__r.Email\nA,no@example.com\n',
    };
    expect((await loadPlan(home, org, [circle, contacts, later])).rows).to.include({ succeeded: 2, failed: 1 });
    expect(org.records('Account')[0].Primary_Contact__c).to.equal(org.records('Contact')[0].Id);
  });
});
