import { expect } from 'chai';
import { load, resume } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, errorOf } from '../../support/loads.js';

describe('cells beside their records', () => {
  const home = useHome();
  const upsert = { object: 'Account', externalId: 'Ext__c' };

  for (const undo of [true, false])
    it(`takes no cell for suspect that its record has already, ${undo ? 'with' : 'without'} old values`, async () => {
      const org = await home.startOrg();
      addAccounts(org, 4, (at) => ({ Site: at < 2 ? 'NULL' : 'x' }));
      const { files } = await load(home, org, 'Ext__c,Site\nA0,NULL\nA1,NULL\nA2,NULL', { ...upsert, undo });
      expect(files.failed.map((row) => row.Ext__c)).to.deep.equal(['A2']);
      const error = await errorOf(load(home, org, 'Ext__c,Site\nA0,NULL\nA2,NULL\nA3,NULL', { ...upsert, undo }));
      expect(error.name).to.equal('UnclearFormatError');
    });

  it("holds an amount's currency against its record's, and gives a new record that currency", async () => {
    const currencies = { name: 'CurrencyIsoCode', type: 'picklist', picklist: ['USD', 'EUR', 'GBP'] };
    const org = await home.startOrg({ objects: { Account: { fields: [currencies] } } });
    addAccounts(org, 2, () => ({ CurrencyIsoCode: 'GBP', AnnualRevenue: 1 }));
    const { files } = await load(home, org, 'Ext__c,Name,AnnualRevenue\nA0,,GBP 2\nA1,,EUR 3\nN,New,EUR 4', upsert);
    expect(files.failed[0].sf__Error).to.include('which is GBP');
    const amounts = org.records('Account').map((each) => `${each.CurrencyIsoCode} ${each.AnnualRevenue}`);
    expect(amounts).to.deep.equal(['GBP 2', 'GBP 1', 'EUR 4']);
  });

  it("holds an amount's currency against the one that an earlier row gives its record", async () => {
    const currencies = { name: 'CurrencyIsoCode', type: 'picklist', picklist: ['USD', 'EUR', 'GBP'] };
    const org = await home.startOrg({ objects: { Account: { fields: [currencies] } } });
    addAccounts(org, 1, () => ({ CurrencyIsoCode: 'USD' }));
    const content = 'Ext__c,Name,AnnualRevenue,CurrencyIsoCode\nA0,,1,EUR\nA0,,$2,\nN,New,GBP 3,\nN,,EUR 4,';
    expect((await load(home, org, content, upsert)).rows.failed).to.equal(2);
    const amounts = org.records('Account').map((each) => `${each.CurrencyIsoCode} ${each.AnnualRevenue}`);
    expect(amounts).to.deep.equal(['EUR 1', 'GBP 3']);
  });

  it('asks before #N/A erases values, where somebody can answer', async () => {
    const org = await home.startOrg();
    const [id] = addAccounts(org, 2, (at) => (at === 0 ? { Site: 'kept' } : {}));
    const asked = [];
    const options = { noPrompt: false, confirm: async (question) => asked.push(question) < 0 };
    const content = 'Ext__c,Site,Phone\nA0,#N/A,#N/A\nA1,#N/A,1';
    await errorOf(load(home, org, content, upsert, options));
    expect(asked).to.deep.equal([{ type: 'erase', columns: [{ step: 'Account', column: 'Site', values: 1 }] }]);
    expect(org.record(id).Site).to.equal('kept');
    await load(home, org, content, upsert, { noPrompt: false });
    expect(org.record(id).Site).to.equal(null);
  });

  it('lets a user load who may not query, and says what that costs', async () => {
    const org = await home.startOrg({ faults: [{ kind: 'refusal', matching: 'FROM Account' }] });
    const [id] = addAccounts(org, 1);
    const { notes } = await load(home, org, 'Ext__c,Site\nA0,new', upsert);
    expect(notes).to.have.length(1);
    expect([org.record(id).Site, notes[0]].join()).to.match(/^new,Step Account can't be undone/);
  });

  it('stops rather than go on without old values that the user may read', async () => {
    const org = await home.startOrg({ faults: [{ kind: 'refusal', matching: 'Ext__c IN' }] });
    const [id] = addAccounts(org, 1, () => ({ Site: 'old' }));
    const stopped = await load(home, org, 'Ext__c,Site\nA0,new', upsert);
    expect([stopped.stop.reason, org.record(id).Site]).to.deep.equal(['NoOldValues', 'old']);
    org.configure({ faults: [] });
    expect((await resume(home, org, stopped)).state).to.equal('succeeded');
  });
});
