import assert from 'node:assert/strict';
import { expect } from 'chai';
import { LostReply, OrgOutage, SessionEnded, unlessRefused } from '../../src/model/errors.js';
import { OrgClient } from '../../src/salesforce/client.js';
import { query, queryCount } from '../../src/salesforce/query.js';
import { activeTriggers } from '../../src/salesforce/setup.js';
import { readXml } from '../../src/salesforce/xml.js';
import { connectTo, load } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, expectOrgToAgree, memoFile } from '../support/loads.js';

describe('the client', () => {
  const home = useHome();
  const ACCOUNTS = 'SELECT Id FROM Account';
  const start = async (settings, session = {}) => {
    const org = await home.startOrg(settings);
    return [org, new OrgClient({ ...connectTo(org).client.session, ...session }, { patienceMs: 300 })];
  };
  const expectToLoad = async (settings, step) => {
    const org = await home.startOrg(settings);
    const report = await load(home, org, memoFile(20, addAccounts(org, 2)), step);
    expect(report.state).to.equal('succeeded');
    expectOrgToAgree(org, report.files);
    return org;
  };

  it('renews an expired JWT-format session, for a probe too', async () => {
    const [org, client] = await start({ quirks: { jwtSessions: true }, triggers: [{ object: 'Account' }] });
    org.cause('expireSession');
    expect(await activeTriggers(client, 'Account')).to.have.length(1);
  });

  it('does not let a probe swallow a session that cannot be renewed', async () => {
    const [org, client] = await start({ quirks: { jwtSessions: true } }, { renew: () => Promise.reject(new Error()) });
    org.cause('expireSession');
    await assert.rejects(activeTriggers(client, 'Account'), SessionEnded);
  });

  it('does without a probe that is refused with every session', async () => {
    const [, client] = await start({ faults: [{ kind: 'refusal', status: 401, on: 'query' }] });
    expect(await activeTriggers(client, 'Account')).to.equal(undefined);
    await assert.rejects(query(client, ACCOUNTS), SessionEnded);
  });

  it('takes an internal error that repeats for the refusal of an optional question, and keeps its ErrorId', async () => {
    const [, client] = await start({ faults: [{ kind: 'internalError', on: 'query' }] });
    const optional = () => query(client, ACCOUNTS, 'query', { optional: true });
    expect(await unlessRefused(optional())).to.equal(undefined);
    await assert.rejects(optional(), /ErrorId.*1234567890-12345/);
    await assert.rejects(query(client, ACCOUNTS), /ErrorId.*1234567890-12345/);
  });

  it('takes it so for any count, without waiting for the org to recover', async () => {
    const org = await home.startOrg({ faults: [{ kind: 'internalError', on: 'query' }] });
    const client = new OrgClient(connectTo(org).client.session, { patienceMs: 1200 });
    expect(await unlessRefused(queryCount(client, 'SELECT COUNT() FROM Account'))).to.equal(undefined);
  });

  it('reads an empty reply that is labelled gzip', async () => {
    const org = await expectToLoad({ quirks: { gzipLabelOnEmptyReplies: true } }, { api: 'bulk2' });
    expect(org.jobs()).to.have.length(1);
  });

  for (const gzipReplies of [false, true]) {
    it(`asks again after a whole reply with half of its ${gzipReplies ? 'gzip' : 'XML'}`, async () => {
      const faults = ['createJob', 'addBatch', 'poll', 'results'].map((on) => ({ kind: 'halfReply', on, nth: 1 }));
      await expectToLoad({ faults, quirks: { gzipReplies } });
    });
  }

  it('takes XML that is cut anywhere for a lost reply, and never for an empty list', () => {
    const list = '<?xml version="1.0"?><list xmlns="x"><item><id>1</id><none/></item></list>';
    for (let end = 0; end < list.length; end++) expect(() => readXml(list.slice(0, end), 'list')).to.throw(LostReply);
    for (const empty of ['<list xmlns="x"/>', '<list></list>\n']) expect(readXml(empty, 'list')).to.deep.equal({});
  });

  for (const status of [301, 302, 307]) {
    it(`sends nothing to the other host that a ${status} names, and says where it led`, async () => {
      const other = await home.startOrg();
      const [, client] = await start({ faults: [{ kind: 'redirect', status, location: other.url }] });
      const error = await query(client, ACCOUNTS).catch((thrown) => thrown);
      expect(error).to.be.instanceOf(OrgOutage);
      expect(error.message).to.include(other.url);
      expect(error.actions[0]).to.include(status === 302 ? 'proxy' : 'sf org login web');
      expect(other.requests).to.deep.equal([]);
    });
  }

  it("follows a redirect within the org's own host, but not for ever", async () => {
    await expectToLoad({ faults: [{ kind: 'redirect', status: 307, on: 'addBatch', nth: 1 }] });
    const [, client] = await start({ faults: [{ kind: 'redirect' }] });
    await assert.rejects(query(client, ACCOUNTS), OrgOutage);
  });
});
