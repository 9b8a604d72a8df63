import { expect } from 'chai';
import { load } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, memoFile, times } from '../support/loads.js';

describe('a load into an org with one megabyte of storage', () => {
  const home = useHome();
  const startOrg = (objects = {}) => home.startOrg({ allowances: { storageMb: 1 }, objects });
  const named = csv(
    'Name',
    times(1024, (row) => `N${row}`),
  );
  const fields = [{ name: 'Name', type: 'string' }];

  for (const [object, objects] of Object.entries({
    Pricebook2: {},
    CampaignMember: { CampaignMember: { storageKb: 1, fields } },
    Undocumented: { Undocumented: { storageKb: 0, fields } },
  })) {
    it(`takes 1,024 records of ${object}`, async () => {
      expect((await load(home, await startOrg(objects), named, { object })).rows.succeeded).to.equal(1024);
    });
  }

  it('stops before records that cannot fit', async () => {
    const org = await startOrg();
    const { stop } = await load(home, org, memoFile(1100, addAccounts(org, 1)));
    expect(JSON.stringify(stop)).to.include('storage');
    expect(org.count('Memo__c')).to.equal(0);
  });
});
