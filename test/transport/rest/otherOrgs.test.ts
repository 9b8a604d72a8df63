import { expect } from 'chai';
import * as engine from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, expectOrgToAgree } from '../../support/loads.js';
import { relayTo } from '../../support/relay.js';
import { snapshot, undo } from '../../undo/support.js';

const refusal = (status, errorCode, message = 'No.') => ({ status, body: JSON.stringify([{ errorCode, message }]) });
const allFailed = (asked, error) => ({
  status: 200,
  body: JSON.stringify(asked.match(/"attributes"|(?<=[=,])\w{18}/g).map(() => ({ success: false, errors: [error] }))),
});
const isCall = (asked) => asked.includes('composite/sobjects');
const NAMES = 'Name\nA\nB';

describe('REST in an org with its own ways', () => {
  const home = useHome({ perTest: true });
  const impatient = { patienceSeconds: 1 };
  const losing = (kind, settings) => home.startOrg({ faults: [{ kind, on: 'save', nth: 1 }], ...settings });
  const load = (org, content, step, options) =>
    engine.load(home, org, content, { object: 'Account', ...step }, { ...impatient, ...options });

  it('knows the new records of a lost upsert whose values a trigger rewrites', async () => {
    const org = await losing('dropAfter', { triggers: [{ object: 'Account', sets: { Site: 'X' } }] });
    addAccounts(org, 1);
    org.passTime(5);
    const { effects } = await load(org, 'Ext__c,Name,Site\nA0,Changed,a\nA1,New,b', { externalId: 'Ext__c' });
    expect([effects.created, effects.updated]).to.deep.equal([1, 1]);
    await undo(home, org);
    expect(org.records('Account').map(({ Name }) => Name)).to.deep.equal(['Account 0']);
  });

  for (const step of [{ externalId: 'Ext__c' }, { matchOn: ['Ext__c'] }]) {
    it(`does not undo a record that was made just before a lost upsert by ${Object.keys(step)}`, async () => {
      const org = await losing('dropAfter');
      addAccounts(org, 1);
      const before = snapshot(org);
      await load(org, 'Ext__c,Name\nA0,Changed\nA1,New', step);
      await undo(home, org);
      expect(snapshot(org)).to.deep.equal(before);
    });
  }

  for (const seconds of [-900, 30]) {
    it(`makes no duplicate when replies are dated ${seconds} seconds off the records`, async () => {
      const org = await losing('serverErrorAfter');
      const other = await relayTo(home, org, async (_, ask) => {
        const reply = await ask();
        const date = new Date(Date.parse(reply.headers.date) + seconds * 1000).toUTCString();
        return { ...reply, headers: { ...reply.headers, date } };
      });
      const first = await load(other, NAMES);
      org.passTime(700);
      const { rows } = await engine.resume(home, other, first, impatient);
      expect([rows.unknown, org.count('Account')]).to.deep.equal([2, 2]);
    });
  }

  for (const [kind, outcome, records] of [
    ['serverErrorAfter', 'succeeded', 2],
    ['serverError', 'unknown', 0],
  ]) {
    it(`has rows ${outcome} after ${kind} where deleted records cannot be queried`, async () => {
      const org = await losing(kind);
      const other = await relayTo(home, org, (asked) =>
        /queryAll/.test(asked) ? refusal(404, 'NOT_FOUND') : undefined,
      );
      const first = await load(other, NAMES);
      org.passTime(700);
      const { rows } = first.rows.unknown ? await engine.resume(home, other, first, impatient) : first;
      expect([rows[outcome], org.count('Account')]).to.deep.equal([2, records]);
    });
  }

  it('repeats a lost upsert on a unique key where records have no stamps', async () => {
    const org = await losing('serverErrorAfter');
    const other = await relayTo(home, org, (asked) =>
      /query.*CreatedDate/.test(asked) ? refusal(400, 'INVALID_FIELD') : undefined,
    );
    const { state } = await load(other, 'Ext__c,Name\nA1,New', { externalId: 'Ext__c' });
    expect([state, org.count('Account')]).to.deep.equal(['succeeded', 1]);
    await undo(home, org);
    expect(org.count('Account')).to.equal(0);
  });

  it('does not call a lost delete failed because its record is no longer known', async () => {
    const org = await losing('serverErrorAfter');
    org.configure({ quirks: { purgedRowsShown: false } });
    let calls = 0;
    const other = await relayTo(home, org, (asked) => {
      if (!isCall(asked) || calls++ === 0) return undefined;
      org.emptyRecycleBin();
      return allFailed(asked, { statusCode: 'INVALID_CROSS_REFERENCE_KEY' });
    });
    const { rows } = await load(other, csv('Id', addAccounts(org, 2)), { operation: 'delete' });
    expect([rows.failed, rows.unknown, org.count('Account')]).to.deep.equal([0, 2, 0]);
  });

  for (const [what, answer] of [
    ['updates its record', (_, ask) => ask()],
    ['runs into it', (asked) => allFailed(asked, { statusCode: 'DUPLICATE_VALUE' })],
  ]) {
    it(`knows the record of a slow upsert whose repeat ${what}`, async () => {
      const org = await home.startOrg();
      let landFirst;
      const other = await relayTo(home, org, async (asked, ask) => {
        if (!isCall(asked)) return undefined;
        if (landFirst) return landFirst().then(() => answer(asked, ask));
        landFirst = ask;
        return { status: 504, body: '' };
      });
      const { state, effects } = await load(other, 'Ext__c,Name\nA1,New', { externalId: 'Ext__c' });
      expect([state, effects.created, org.count('Account')]).to.deep.equal(['succeeded', 1, 1]);
    });
  }

  it('goes on by Bulk when a change breaks off every time', async () => {
    const org = await home.startOrg();
    const other = await relayTo(home, org, (asked) => (isCall(asked) ? refusal(500, 'UNKNOWN_EXCEPTION') : undefined));
    const step = { externalId: 'Ext__c' };
    expect((await load(other, 'Ext__c,Name\nA1,New', step)).state).to.equal('succeeded');

    const stopped = await load(other, 'Ext__c,Name\nA2,New', { ...step, api: 'rest' });
    expect(stopped.state).to.equal('stopped');
    const { state } = await engine.resume(home, other, stopped, { ...impatient, settings: { api: 'bulk1' } });
    expect([state, org.count('Account')]).to.deep.equal(['succeeded', 2]);
    await undo(home, org);
    expect(org.count('Account')).to.equal(1);
  });

  const limit = 'System.LimitException: Apex CPU time limit exceeded';
  const crowded = { statusCode: 'REQUEST_LIMIT_EXCEEDED', message: 'ConcurrentPerOrgLongTxn Limit exceeded' };
  for (const [what, reply] of [
    ['a governor limit fails a whole request', () => refusal(400, 'APEX_ERROR', limit)],
    ['rows fail for too many long transactions', (asked) => allFailed(asked, crowded)],
  ]) {
    it(`goes on by Bulk when ${what}`, async () => {
      const org = await home.startOrg();
      const other = await relayTo(home, org, (asked) => (isCall(asked) ? reply(asked) : undefined));
      const { state, files } = await load(other, NAMES, { api: 'rest' });
      expect(state).to.equal('succeeded');
      expectOrgToAgree(org, files, 'Account');
    });
  }
});
