import { expect } from 'chai';
import { loadPlan } from '../support/engine.js';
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
