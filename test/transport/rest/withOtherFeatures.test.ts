import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { cancel, connectionTo, load, loaderFor, loadPlan, resume, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, errorOf, memoFile, times } from '../../support/loads.js';
import { snapshot, undo } from '../../undo/support.js';

const impatient = { patienceSeconds: 1 };
const account = { object: 'Account' };
const alert = { object: 'Account', fields: ['Name'], action: 'alert', message: 'Seen before.' };

describe('REST beside other features', () => {
  const home = useHome({ perTest: true });
  const losing = (kind, fault = { nth: 1 }, settings = {}) =>
    home.startOrg({ faults: [{ kind, on: 'save', ...fault }], ...settings });

  it('migrates each record once when every reply is lost, alerted ones and circles too', async () => {
    const [prod, dev] = [await home.startOrg(), await losing('dropAfter', {}, { duplicateRules: [alert] })];
    const [AccountId] = prod.insert('Account', [{ Name: 'Account 0' }, { Name: 'Other' }]);
    const [Primary_Contact__c] = prod.insert('Contact', [{ AccountId, LastName: 'Ash' }]);
    prod.update('Account', [{ Id: AccountId, Primary_Contact__c }]);
    addAccounts(dev, 1);
    dev.passTime(5);
    const before = snapshot(dev);
    const migration = { root: account, children: [{ object: 'Contact' }], tuning: { allowDuplicates: true } };
    const run = () =>
      loaderFor(home, dev, impatient).run({ migration, source: connectionTo(prod) }, { noPrompt: true });

    const { state, runId } = await run();
    const [contact] = dev.records('Contact');
    expect([state, dev.count('Account'), dev.count('Contact')]).to.deep.equal(['succeeded', 3, 1]);
    expect(dev.record(contact.AccountId)).to.include({ Name: 'Account 0', Primary_Contact__c: contact.Id });
    expect((await run()).effects.unchanged).to.equal(3);
    await undo(home, dev, { runId, ...impatient });
    expect(snapshot(dev)).to.deep.equal(before);
  });

  it('verifies and undoes merged rows and a second pass whose replies were all lost', async () => {
    const org = await losing('dropAfter', {});
    const content = 'Ext__c,Name,Site,Parent.Ext__c\nK1,One,,K2\nK2,Two,,K3\nK3,Three,,\nK1,,Late,';
    const { state, effects } = await load(home, org, content, { ...account, externalId: 'Ext__c' }, impatient);
    expect([state, effects.created, org.count('Account')]).to.deep.equal(['succeeded', 3, 3]);
    expect(await loaderFor(home, org).verify()).to.include({ agrees: true });
    await undo(home, org, impatient);
    expect(org.count('Account')).to.equal(0);
  });

  it('neither retries nor undoes an insert that may still land, and finds it after a cancel', async () => {
    const org = await losing('landLate', { nth: 1, seconds: 2 });
    const stopped = await load(home, org, 'Name\nA\nB', account, impatient);
    await cancel(home, org, stopped, impatient);
    await retry(home, org, stopped, impatient).catch(() => {});
    expect((await errorOf(undo(home, org))).name).to.equal('MayStillSaveError');
    while (org.count('Account') === 0) await sleep(50);
    await undo(home, org);
    expect([org.count('Account'), org.requests.filter(({ kind }) => kind === 'save').length]).to.deep.equal([0, 2]);
  });

  it('finds the alerted rows of a Bulk load that was interrupted while they were in the org', async () => {
    const org = await losing('stallAfter', { nth: 1 }, { duplicateRules: [alert] });
    addAccounts(org, 1);
    org.passTime(5);
    const interrupt = new AbortController();
    void org.when('save').then(() => interrupt.abort());
    const content = csv('Name', ['Account 0', ...times(250, (row) => `New ${row}`)]);
    const stopped = await load(home, org, content, { ...account, allowDuplicates: true }, { signal: interrupt.signal });
    const { state, effects } = await resume(home, org, stopped);
    expect([stopped.state, state, effects.created, org.count('Account')]).to.deep.equal([
      'stopped',
      'succeeded',
      251,
      252,
    ]);
  });

  it('shares no lock with a step that goes by Bulk', async () => {
    const org = await home.startOrg({ speed: 100 });
    const accounts = addAccounts(org, 6);
    const contacts = csv(
      'LastName,AccountId',
      times(1000, (row) => `C${row},${accounts[row % 6]}`),
    );
    const { state } = await loadPlan(home, org, [
      { content: memoFile(1500, accounts) },
      { object: 'Contact', content: contacts, api: 'rest' },
    ]);
    expect([state, org.statistics().lockFailures]).to.deep.equal(['succeeded', 0]);
  });
});
