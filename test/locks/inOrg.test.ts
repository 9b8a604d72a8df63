import { expect } from 'chai';
import { load } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, expectOrgToAgree, memoFile, startTogether, times } from '../support/loads.js';

describe('locks', () => {
  const home = useHome();
  const startOrg = (settings) => home.startOrg({ speed: 300, ...settings });
  const scatter = (row, ids, salt = 1) => ids[(Math.imul(row + salt, 0x9e3779b1 + salt * 7918) >>> 9) % ids.length];
  const expectNoWait = (org, report) => {
    expect(report.state, JSON.stringify(report.steps[0].causes)).to.equal('succeeded');
    expect(org.statistics().lockWaitSeconds).to.equal(0);
    expect(org.statistics().mostBatchesAtOnce).to.be.above(1);
  };
  const records = (org, object, count, fields) => org.insert(object, times(count, fields));
  const opportunities = (org, accounts, count) =>
    records(org, 'Opportunity', count, (index) => ({
      Name: 'O',
      StageName: 'Prospecting',
      CloseDate: '2027-01-01',
      AccountId: scatter(index, accounts),
    }));

  describe('that the data shows', () => {
    it('keeps apart the two masters of a junction', async () => {
      const org = await startOrg();
      const [accounts, projects] = [addAccounts(org, 200), records(org, 'Project__c', 80, () => ({ Name: 'P' }))];
      const rows = times(12_000, (row) => `J${row},${scatter(row, accounts)},${scatter(row, projects, 5)}`);
      expectNoWait(org, await load(home, org, csv('Name,Account__c,Project__c', rows), { object: 'Assignment__c' }));
    });

    it('takes a short Id, a long Id and an external Id in any case for one parent', async () => {
      const org = await startOrg();
      const accounts = addAccounts(org, 6);
      const name = (row, parent) =>
        [`${accounts[parent]},`, `${accounts[parent].slice(0, 15)},`, `,A${parent}`, `,a${parent}`][row % 4];
      const rows = times(6000, (row) => `M${row},${name(row, Math.floor(row / 4) % 6)}`);
      expectNoWait(org, await load(home, org, csv('Name,Account__c,Account__r.Ext__c', rows)));
    });

    for (const operation of ['update', 'delete', 'upsert']) {
      it(`looks up the parents that a file to ${operation} does not name`, async () => {
        const org = await startOrg();
        const accounts = addAccounts(org, 30);
        const ids = records(org, 'Memo__c', 3000, (row) => ({
          Name: 'M',
          Ext__c: `E${row}`,
          Account__c: scatter(row, accounts),
        }));
        const content =
          operation === 'upsert'
            ? csv(
                'Ext__c,Code__c',
                times(3000, (row) => `e${row},x`),
              )
            : csv(
                'Id,Code__c',
                ids.map((id) => `${id},x`),
              );
        expectNoWait(
          org,
          await load(home, org, content, { operation, externalId: operation === 'upsert' ? 'Ext__c' : undefined }),
        );
      });
    }

    it('locks the old parent and the new on a move', async () => {
      const org = await startOrg();
      const accounts = addAccounts(org, 400);
      const ids = records(org, 'Memo__c', 8000, (row) => ({ Name: 'M', Account__c: scatter(row, accounts) }));
      expectNoWait(
        org,
        await load(
          home,
          org,
          csv(
            'Id,Account__c',
            ids.map((id, row) => `${id},${scatter(row, accounts, 9)}`),
          ),
          { operation: 'update' },
        ),
      );
    });

    it('follows a line item through its Opportunity, and a Task through its Who and What, to the Account', async () => {
      const org = await startOrg();
      const accounts = addAccounts(org, 40);
      const deals = opportunities(org, accounts, 600);
      const items = times(4000, (row) => `${scatter(row, deals, 3)},1`);
      expectNoWait(org, await load(home, org, csv('OpportunityId,Quantity', items), { object: 'OpportunityLineItem' }));

      const contacts = records(org, 'Contact', 600, (index) => ({
        LastName: 'C',
        AccountId: scatter(index, accounts, 4),
      }));
      const tasks = times(
        4000,
        (row) =>
          `2027-02-01,${[`${scatter(row, contacts)},`, `,${scatter(row, deals)}`, `,${scatter(row, accounts)}`][row % 3]}`,
      );
      expectNoWait(org, await load(home, org, csv('ActivityDate,WhoId,WhatId', tasks), { object: 'Task' }));
    });

    it('does not hold back rows for a lookup that locks nothing', async () => {
      const org = await startOrg();
      const [accounts, [only]] = [addAccounts(org, 40), records(org, 'Case', 1, () => ({}))];
      expectNoWait(
        org,
        await load(
          home,
          org,
          csv(
            'Name,Account__c,Case__c',
            times(4000, (row) => `M,${scatter(row, accounts)},${only}`),
          ),
        ),
      );
    });

    it('sends real owner changes under private sharing one batch at a time, and the rest in parallel', async () => {
      const org = await startOrg({ sharingModels: { Account: 'Private' } });
      const other = org.records('User').find(({ Id, IsActive }) => IsActive && Id !== org.userId).Id;
      const rows = addAccounts(org, 4000).map((id, row) => `${id},${row % 4 === 0 ? other : org.userId}`);
      expectNoWait(org, await load(home, org, csv('Id,OwnerId', rows), { object: 'Account', operation: 'update' }));
    });

    it('sends file order one batch at a time with serial, and keeps to the other limits', async () => {
      const org = await startOrg();
      const content = memoFile(1000, addAccounts(org, 20));
      await load(home, org, content, { serial: true, batchSize: 300 });
      expect(org.records('Memo__c').map(({ Name }) => Name)).to.deep.equal(times(1000, (row) => `M${row}`));
      expect(org.statistics()).to.include({ mostBatchesAtOnce: 1, batches: 4 });

      org.resetStatistics();
      await load(home, org, content, { maxParallel: 2, maxBatches: 4 });
      expect(org.statistics().mostBatchesAtOnce).to.equal(2);
      expect(org.statistics().batches).to.be.at.most(4);
    });
  });

  describe('that no data shows', () => {
    const withGrandparents = async (count, settings) => {
      const org = await startOrg({ triggers: [{ object: 'Memo__c', locks: 'grandparent' }], ...settings });
      const tops = records(org, 'Account', count, () => ({ Name: 'Top' }));
      return [org, addAccounts(org, 600, (index) => ({ ParentId: tops[index % count] }))];
    };

    it('groups by grandparent beforehand where that costs nothing, even when automation cannot be seen', async () => {
      const [org, accounts] = await withGrandparents(120, { permissions: { setup: false } });
      const report = await load(home, org, memoFile(12_000, accounts));
      expectNoWait(org, report);
      expect(report.notes.join()).to.include('--lock-on Account__c.ParentId');
    });

    it('regroups after lock failures, and names the --lock-on that avoids them', async () => {
      const [org, accounts] = await withGrandparents(3);
      startTogether(org, 20);
      const report = await load(home, org, memoFile(24_000, accounts));
      expect(report.state).to.equal('succeeded');
      expect(report.steps[0].lockFailures).to.equal(org.statistics().lockFailures).and.be.above(0);
      expect(report.notes.join()).to.include('Next time, "--lock-on Account__c.ParentId"');
      expectOrgToAgree(org, report.files);

      org.resetStatistics();
      expectNoWait(org, await load(home, org, memoFile(6000, accounts), { lockOn: ['Account__c.ParentId'] }));
    });

    it('narrows the load when a trigger locks one record for all rows', async () => {
      const org = await startOrg({ triggers: [{ object: 'Memo__c', locks: 'shared', lockError: 'forUpdate' }] });
      startTogether(org, 20);
      const report = await load(home, org, memoFile(20_000, addAccounts(org, 100)));
      expect(report.state).to.equal('succeeded');
      expect(report.notes.join()).to.include('--max-parallel');
      expectOrgToAgree(org, report.files);
    });

    it('waits out a lock that someone holds, and in the end fails only the rows under one that is never freed', async () => {
      const org = await startOrg();
      const accounts = addAccounts(org, 40);
      org.holdLock(accounts[3], 60);
      org.holdLock(accounts[7]);
      const { files, notes } = await load(home, org, memoFile(400, accounts));
      expect(files.failed.map(({ Account__c }) => Account__c)).to.deep.equal(times(10, () => accounts[7]));
      expect(notes.join()).to.include(accounts[7]);
      expectOrgToAgree(org, files);
    });
  });
});
