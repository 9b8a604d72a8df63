import { expect } from 'chai';
import * as engine from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, expectOrgToAgree, times } from '../../support/loads.js';
import { relayTo } from '../../support/relay.js';
import { snapshot, undo } from '../../undo/support.js';

const TEN_MINUTES_AND_MORE = 700;

describe('a request by REST whose reply is lost', () => {
  const home = useHome({ perTest: true });
  const impatient = { patienceSeconds: 1 };
  let org;
  const load = (content, step, options) =>
    engine.load(home, org, content, { object: 'Account', ...step }, { ...impatient, ...options });
  const resume = (report) => engine.resume(home, org, report, impatient);
  const names = (count) =>
    csv(
      'Name',
      times(count, (row) => `A${row >> 1}`),
    );

  async function start(kind, settings = {}, fault = {}) {
    org = await home.startOrg({ faults: [{ kind, on: 'save', nth: 1, ...fault }], ...settings });
  }
  async function resumeLater(report) {
    org.passTime(TEN_MINUTES_AND_MORE);
    return resume(report);
  }
  function expectAllOnce({ state, files }, count) {
    expect([state, org.count('Account')]).to.deep.equal(['succeeded', count]);
    expectOrgToAgree(org, files, 'Account');
  }

  for (const kind of ['dropAfter', 'serverErrorAfter', 'halfReply', 'landLate']) {
    it(`has its records found after ${kind}, equal rows too, whatever the org's clock`, async () => {
      await start(kind, { clockSkewSeconds: -3000 }, { seconds: 0.1 });
      const report = await load(names(10), {}, { patienceSeconds: 20 });
      expectAllOnce(report, 10);
      expect(report.effects.created).to.equal(10);
    });
  }

  it('has a record found that holds the text #N/A', async () => {
    await start('dropAfter');
    expectAllOnce(await load('Name,Site\nA, #N/A\nB,#N/A\n', { verbatim: true }), 2);
  });

  it('has links to files found, which the org shows only by their file', async () => {
    await start('dropAfter');
    const [version] = org.insert('ContentVersion', [{ Title: 'T', PathOnClient: 't.txt', VersionData: 'eA==' }]);
    const lines = addAccounts(org, 2).map((id) => `${org.record(version).ContentDocumentId},${id}`);
    const { files } = await load(csv('ContentDocumentId,LinkedEntityId', lines), { object: 'ContentDocumentLink' });
    const links = org.records('ContentDocumentLink').slice(1);
    expect(files.succeeded.map((row) => row.sf__Id)).to.deep.equal(links.map(({ Id }) => Id));
  });

  it('has them found among those of its other requests', async () => {
    await start('dropAfter', {}, { nth: 3, rate: 0.7, times: 3 });
    expectAllOnce(await load(csv('Name', Array(1500).fill('Same')), { api: 'rest' }), 1500);
  });

  it('goes again only once it can no longer land', async () => {
    await start('dropBefore');
    const stopped = await load(names(4));
    expect([stopped.stop.reason, stopped.rows.unknown]).to.deep.equal(['CallMayLand', 4]);
    org.passTime(590);
    expect([(await resume(stopped)).state, org.count('Account')]).to.deep.equal(['stopped', 0]);
    expectAllOnce(await resumeLater(stopped), 4);
  });

  it('goes again for a user whose profile sees all records, where the org tells no more', async () => {
    await start('dropBefore', { sharingModels: { Account: 'Private' } });
    const records = [{ Profile: { PermissionsViewAllData: true } }];
    org = await relayTo(home, org, (asked) => {
      if (asked.includes('UserPermissionAccess')) return { status: 400, body: '[{"errorCode":"INVALID_TYPE"}]' };
      return asked.includes('Profile.') ? { status: 200, body: JSON.stringify({ done: true, records }) } : undefined;
    });
    expectAllOnce(await resumeLater(await load(names(4))), 4);
  });

  it('has its failed rows sent again then, and not its saved ones', async () => {
    await start('dropAfter', {
      validationRules: [{ object: 'Account', field: 'Name', pattern: 'A1', message: 'No.' }],
    });
    const stopped = await load(names(6));
    expect(stopped.rows).to.include({ succeeded: 4, unknown: 2 });
    expect([(await resumeLater(stopped)).rows.failed, org.count('Account')]).to.deep.equal([2, 4]);
  });

  it('is not taken to have made the equal records of another run', async () => {
    await start('dropBefore');
    const stopped = await load(names(4));
    await load(names(6));
    org.passTime(TEN_MINUTES_AND_MORE);
    const { state } = await engine.resume(home, org, stopped, { force: true });
    expect([state, org.count('Account')]).to.deep.equal(['succeeded', 10]);
  });

  const hiding = { permissions: { viewAllData: false }, sharingModels: { Account: 'Private' } };
  for (const [why, kind, settings, records, meanwhile] of [
    ['a trigger rewrites its values', 'dropAfter', { triggers: [{ object: 'Account', sets: { Name: 'X' } }] }, 4],
    ['sharing may hide its records', 'dropBefore', hiding, 0],
    ['the user has made another record', 'dropBefore', {}, 1, () => addAccounts(org, 1)],
  ]) {
    it(`stays unknown when ${why}`, async () => {
      await start(kind, settings);
      const first = await load(names(4));
      meanwhile?.();
      const { state, rows } = await resumeLater(first);
      expect([state, rows.unknown, org.count('Account')]).to.deep.equal(['partial', 4, records]);
    });
  }

  for (const kind of ['dropBefore', 'dropAfter']) {
    it(`saves each record of an upsert once after ${kind}, and knows the new ones`, async () => {
      await start(kind);
      const [id] = addAccounts(org, 1);
      const before = snapshot(org);
      org.passTime(5);
      const { effects } = await load('Ext__c,Name\nA0,Changed\nA1,New', { externalId: 'Ext__c' });
      expect([effects.created, effects.updated, org.saves(id)]).to.deep.equal([1, 1, 1]);
      await undo(home, org);
      expect(snapshot(org)).to.deep.equal(before);
    });

    it(`tells the saved rows of an update from the failed ones after ${kind}`, async () => {
      await start(kind, { validationRules: [{ object: 'Account', field: 'Name', pattern: 'bad', message: 'No.' }] });
      const ids = addAccounts(org, 2);
      org.passTime(5);
      const { rows } = await load(csv('Id,Name', [`${ids[0]},good`, `${ids[1]},bad`]), { operation: 'update' });
      expect([rows.succeeded, rows.failed, org.saves(ids[0])]).to.deep.equal([1, 1, 1]);
    });

    it(`deletes each record after ${kind}`, async () => {
      await start(kind);
      const { effects } = await load(csv('Id', addAccounts(org, 3)), { operation: 'delete' });
      expect([effects.deleted, org.count('Account')]).to.deep.equal([3, 0]);
    });
  }

  it('does not take a record that was made just before for its own', async () => {
    await start('dropBefore');
    const [id] = addAccounts(org, 1);
    const { effects } = await load('Ext__c,Name\nA0,Changed', { externalId: 'Ext__c' });
    expect([effects.updated, org.record(id).Name]).to.deep.equal([1, 'Changed']);
  });

  for (const nth of [1, 2]) {
    it(`knows an upsert's record to be new when it lands before query ${nth} of a look`, async () => {
      const real = await home.startOrg();
      let [land, queries] = [undefined, 0];
      org = await relayTo(home, real, async (asked, ask) => {
        if (land && /FROM(%20|\+)Account/.test(asked) && ++queries === nth) await land();
        if (land || !asked.includes('composite')) return undefined;
        land = ask;
        return { status: 503, body: '' };
      });
      const { effects } = await load('Ext__c,Name\nA0,New', { externalId: 'Ext__c' });
      expect([effects.created, real.count('Account'), real.statistics().rowsSaved]).to.deep.equal([1, 1, 1]);
    });
  }

  describe('and that may still land', () => {
    let real, id, late;
    /** The first `count` requests that save get no reply, and land only when the test lets them. */
    async function delaying(count, answer = () => undefined) {
      [real, late] = [await home.startOrg(), []];
      [id] = addAccounts(real, 1);
      org = await relayTo(home, real, (asked, ask) => {
        if (late.length === count || !asked.includes('composite')) return answer(asked, late);
        late.push(ask);
        return { status: 503, body: '' };
      });
    }
    const step = (name) => ({ name, object: 'Account', operation: 'update', content: `Id,Name\n${id},${name}` });
    const twoSteps = (first) => engine.loadPlan(home, org, [{ ...step('first'), ...first }, step('second')], impatient);

    async function expectToWaitFor(stopped) {
      expect(stopped.stop?.reason).to.equal('CallMayLand');
      await late.at(-1)();
      expect([(await resumeLater(stopped)).state, real.record(id).Name]).to.deep.equal(['succeeded', 'second']);
    }

    it('holds back a later step on the same records', async () => {
      await delaying(1);
      const stopped = await twoSteps();
      expect(stopped.stop?.reason).to.equal('CallMayLand');
      await late[0]();
      expect([(await resume(stopped)).state, real.record(id).Name, real.saves(id)]).to.deep.equal([
        'succeeded',
        'second',
        2,
      ]);
    });

    it('holds it back for as long again when the reply to its repeat is lost', async () => {
      await delaying(2);
      await expectToWaitFor(await resume(await resumeLater(await twoSteps())));
    });

    it('holds it back where the org will not show the records of an upsert', async () => {
      const refusal = { status: 400, body: '[{"errorCode":"INVALID_FIELD"}]' };
      await delaying(1, (asked) => (asked.includes('CreatedById') ? refusal : undefined));
      const upsert = { operation: 'upsert', externalId: 'Ext__c', content: 'Ext__c,Name\nA0,first' };
      expect((await twoSteps(upsert)).stop?.reason).to.equal('CallMayLand');
    });

    it('holds back the later row of a record that a trial has left', async () => {
      await delaying(1);
      await expectToWaitFor(await load(`Id,Name\n${id},first\n${id},second`, { operation: 'update' }, { first: 1 }));
    });

    it('does not finish before the retry of a later row of its record could be overwritten', async () => {
      await delaying(1);
      const content = `Id,Name,NumberOfEmployees\n${id},first,1\n${id},second,many`;
      expect((await load(content, { operation: 'update' })).stop?.reason).to.equal('CallMayLand');
    });

    it('goes again at once where the run writes nothing later, and says how long to keep off its records', async () => {
      await delaying(1);
      const { state, notes } = await load(`Id,Name\n${id},first\n${id},second`, { operation: 'update' });
      expect([state, real.record(id).Name]).to.deep.equal(['succeeded', 'second']);
      expect(notes.join()).to.include('may still carry out the first');
    });
  });

  it('knows that it has deleted a record although its repeat fails, so that undo brings it back', async () => {
    const real = await home.startOrg();
    const ids = addAccounts(real, 1);
    const busy = JSON.stringify([{ success: false, errors: [{ statusCode: 'SERVER_UNAVAILABLE', message: 'Busy.' }] }]);
    let calls = 0;
    org = await relayTo(home, real, async (asked, ask) => {
      if (!asked.startsWith('DELETE') || ++calls > 2) return undefined;
      return calls === 1 ? { ...(await ask()), status: 503 } : { status: 200, body: busy };
    });
    const { effects } = await load(csv('Id', ids), { operation: 'delete' });
    await undo(home, org);
    expect([effects.deleted, calls, real.count('Account')]).to.deep.equal([1, 2, 1]);
  });

  it('waits with an upsert whose key two records could get', async () => {
    const fields = [{ name: 'Loose__c', type: 'string', length: 20, externalId: true }];
    await start('dropBefore', { objects: { Account: { fields } } });
    const stopped = await load('Loose__c,Name\nK,A0', { externalId: 'Loose__c' });
    expect(stopped.stop.reason).to.equal('CallMayLand');
    expectAllOnce(await resumeLater(stopped), 1);
  });
});
