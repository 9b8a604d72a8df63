import { expect } from 'chai';
import { addAccounts, csvOf, times, useOrgs } from './client.js';

const LOCKED = 'UNABLE_TO_LOCK_ROW';

describe("the practice org's locks", () => {
  const start = useOrgs();

  async function family(settings) {
    const { org, api } = await start(settings);
    const [top, account, other] = addAccounts(org, 3, (at) => (at === 1 ? { 'Parent.Ext__c': 'A0' } : {}));
    const one = (object, record) => org.insert(object, [record])[0];
    const contact = one('Contact', { LastName: 'Contact 1', AccountId: account });
    const deal = one('Opportunity', { Name: 'Deal', StageName: 'New', CloseDate: '2026-01-01', AccountId: account });
    const ids = { top, account, other, contact, deal, case: one('Case', {}), project: one('Project__c', {}) };
    ids.memo = one('Memo__c', { Account__c: account });
    ids.task = one('Task', { WhoId: contact, Status: 'Completed' });
    return { org, api, ids, fill: (csv) => csv.replace(/\$(\w+)/g, (_, name) => ids[name]) };
  }

  // What is saved, while which record is held elsewhere, and whether the two collide.
  const RULES = [
    ['insert', 'Memo__c', 'Account__c\n$account', 'account', true],
    ['insert', 'Memo__c', 'Account__c\n$account', 'top', false],
    ['insert', 'Memo__c', 'Account__c,Case__c\n$account,$case', 'case', false],
    ['update', 'Memo__c', 'Id,Name\n$memo,x', 'account', true],
    ['update', 'Memo__c', 'Id,Name\n$memo,x', 'memo', true],
    ['update', 'Memo__c', 'Id,Account__c\n$memo,$other', 'account', true],
    ['update', 'Memo__c', 'Id,Account__c\n$memo,$other', 'other', true],
    ['delete', 'Memo__c', 'Id\n$memo', 'account', true],
    ['insert', 'Assignment__c', 'Account__c,Project__c\n$account,$project', 'project', true],
    ['insert', 'Account', 'Name,ParentId\nx,$account', 'account', false],
    ['insert', 'Contact', 'LastName,Account.Ext__c\nx,a1', 'account', true],
    ['insert', 'Case', 'ContactId\n$contact', 'contact', true],
    ['insert', 'OpportunityLineItem', 'OpportunityId,Quantity\n$deal,1', 'account', true],
    ['insert', 'Task', 'WhatId,ActivityDate\n$deal,2026-01-01', 'account', true],
    ['insert', 'Task', 'WhatId\n$deal', 'deal', false],
    ['insert', 'Task', 'WhoId,ActivityDate,Status\n$contact,2026-01-01,Completed', 'contact', false],
    ['update', 'Task', 'Id,Subject\n$task,x', 'account', true],
  ];
  for (const [operation, object, csv, held, collides] of RULES) {
    it(`${operation} of ${object} (${csv.split('\n')[0]}) ${collides ? 'locks' : 'does not lock'} the ${held}`, async () => {
      const { org, api, ids, fill } = await family();
      org.holdLock(ids[held]);
      expect(await api.codes(object, operation, fill(csv))).to.eql([collides ? LOCKED : '']);
    });
  }

  it('locks the parent of a roll-up, and every lookup when told to', async () => {
    const rollUp = { objects: { Case: { fields: [{ name: 'Memos__c', type: 'double', rollUp: 'Memo__c.Case__c' }] } } };
    for (const settings of [rollUp, { quirks: { everyLookupLocks: true } }]) {
      const { org, api, ids, fill } = await family(settings);
      org.holdLock(ids.case);
      expect(await api.codes('Memo__c', 'insert', fill('Account__c,Case__c\n$account,$case'))).to.eql([LOCKED]);
    }
  });

  it("wraps a trigger's lock error, until the other holder lets go", async () => {
    const { org, api, ids, fill } = await family({ triggers: [{ object: 'Memo__c', locks: 'grandparent' }] });
    org.holdLock(ids.top, 15);
    const [error] = await api.errors('Memo__c', 'insert', fill('Account__c\n$account'));
    expect(error).to.match(/^CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY:MemoTrigger: execution of AfterInsert/);
    expect(error).to.include(LOCKED).and.include(ids.top);
    expect(await api.errors('Memo__c', 'insert', fill('Account__c\n$account'))).to.eql(['']);
  });

  it('lets one batch at a time change owners under private sharing', async () => {
    for (const [model, failures] of [
      ['ReadWrite', 0],
      ['Private', 1],
    ]) {
      const { org, api } = await start({
        clock: 'virtual',
        model: { chunkSeconds: 20 },
        sharingModels: { Account: model },
      });
      const job = await api.open('Account', 'update');
      for (const id of addAccounts(org, 2)) await api.add(job, `Id,Owner.Email\n${id},user1@example.com`);
      org.advance();
      expect(org.statistics().lockFailures).to.equal(failures);
      if (failures)
        expect((await api.results(job, 1))[0].Error).to.include('group membership operation already in progress');
    }
  });

  it('makes batches that share parents wait, and fail once too many do', async () => {
    const { org, api } = await start({ clock: 'virtual' });
    const accounts = addAccounts(org, 200);
    const job = await api.open('Memo__c');
    for (let batch = 0; batch < 6; batch++)
      await api.add(
        job,
        csvOf(
          'Account__c',
          times(200, (at) => accounts[at]),
        ),
      );
    org.advance();
    expect(org.statistics()).to.include({ rowsSaved: 800, lockFailures: 400 });
  });
});
