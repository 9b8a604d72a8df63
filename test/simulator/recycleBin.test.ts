import { expect } from 'chai';
import { addAccounts, times, useOrgs } from './client.js';

describe("the practice org's Recycle Bin", () => {
  const start = useOrgs();

  it('brings children back with their parent and not alone, unless they were deleted before it', async () => {
    const { org, api } = await start();
    const [Account__c] = addAccounts(org, 1);
    const [early, cascaded] = org.insert('Memo__c', [{ Account__c }, { Account__c }]);
    org.delete('Memo__c', [early]);
    org.delete('Account', [Account__c]);
    const failed = 'UNDELETE_FAILED';
    expect(await api.soap('undelete', [cascaded, Account__c, early, Account__c])).to.eql([failed, '', failed, failed]);
    expect([early, cascaded].map((id) => org.fate(id))).to.eql(['purged', 'live']);
  });

  it('restores the lookups that a delete cleared, unless they were set meanwhile', async () => {
    const { org, api } = await start();
    const [parent, other, ...children] = addAccounts(org, 4, (at) => (at > 1 ? { 'Parent.Ext__c': 'A0' } : {}));
    org.delete('Account', [parent]);
    org.update('Account', [{ Id: children[1], ParentId: other }]);
    await api.soap('undelete', [parent]);
    expect(children.map((id) => org.record(id).ParentId)).to.eql([parent, other]);
  });

  it('loses records to its size, to emptying and to age, though queryAll still shows them', async () => {
    const { org, api } = await start({ allowances: { recycleBinRecords: 3 } });
    const ids = addAccounts(org, 4);
    org.delete('Account', ids);
    expect(await api.soap('emptyRecycleBin', [ids[1]])).to.eql(['']);
    expect(await api.soap('undelete', ids.slice(0, 3))).to.eql(['UNDELETE_FAILED', 'UNDELETE_FAILED', '']);
    org.passTime(16 * 86_400);
    expect(await api.soap('undelete', [ids[3]])).to.eql(['UNDELETE_FAILED']);
    expect((await api.query('SELECT COUNT() FROM Account WHERE IsDeleted = true', 'queryAll')).totalSize).to.equal(3);
  });

  it('fails an undelete on a lock, or on a unique value that was taken meanwhile', async () => {
    const { org, api } = await start();
    const [Account__c, taken] = addAccounts(org, 2);
    const memos = org.insert('Memo__c', [{ Account__c }]);
    org.delete('Memo__c', memos);
    org.delete('Account', [taken]);
    org.insert('Account', [{ Name: 'New', Ext__c: 'A1' }]);
    org.holdLock(Account__c);
    expect(await api.soap('undelete', memos)).to.eql(['UNABLE_TO_LOCK_ROW']);
    expect(await api.soap('undelete', [taken])).to.eql(['DUPLICATE_VALUE']);
  });

  it('refuses a call with too many Ids, or with a token in JWT format', async () => {
    const { org, api } = await start();
    const [id] = addAccounts(org, 1);
    expect(
      await api.soap(
        'undelete',
        times(201, () => id),
      ),
    ).to.equal('sf:EXCEEDED_ID_LIMIT');
    org.configure({ quirks: { jwtSessions: true } });
    expect(await api.soap('undelete', [id])).to.equal('sf:INVALID_SESSION_ID');
  });
});
