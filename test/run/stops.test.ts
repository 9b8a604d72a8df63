import { expect } from 'chai';
import sinon from 'sinon';
import { withRun } from '../../src/run/findRun.js';
import { OrgClient } from '../../src/salesforce/client.js';
import { Journal } from '../../src/store/journal.js';
import { WireFile } from '../../src/store/wireFile.js';
import { connectTo, load, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, expectOrgToAgree, memoFile } from '../support/loads.js';

describe('a run that cannot go on', () => {
  const home = useHome();

  const WRITES = [
    [WireFile, 'append', 100],
    [Journal, 'addJob', 0],
    [Journal, 'begin', 3],
    [Journal, 'accept', 3],
    [Journal, 'end', 3],
  ];
  for (const api of ['bulk1', 'bulk2']) {
    it(`loses nothing when the disk fills at any write, on ${api}`, async () => {
      for (const [{ prototype }, name, fitting] of WRITES) {
        const org = await home.startOrg();
        const write = prototype[name];
        let writes = 0;
        prototype[name] = function (...values) {
          if (++writes > fitting) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
          return write.apply(this, values);
        };
        const stopped = await load(home, org, memoFile(300, addAccounts(org, 30)), { api, batchSize: 50 }).finally(
          () => (prototype[name] = write),
        );
        expect(stopped.stop.reason, name).to.equal('DiskFull');
        expectOrgToAgree(org, stopped.files);

        const resumed = await resume(home, org, stopped);
        expect(resumed.rows.succeeded, name).to.equal(300);
        expectOrgToAgree(org, resumed.files);
      }
    });
  }

  for (const api of ['bulk1', 'bulk2']) {
    it(`can be cancelled after the org has lost one of its fields, on ${api}`, async () => {
      const org = await home.startOrg();
      const stub = sinon.stub(Journal.prototype, 'end').throws(new Error('the process ends here'));
      const stopped = await load(home, org, memoFile(300, addAccounts(org, 30)), { api }).finally(() => stub.restore());
      expect(stopped.rows.unknown).to.be.above(0);

      const changed = connectTo(org);
      const memo = await changed.schema.describe('Memo__c');
      memo.fields = memo.fields.filter(({ name }) => name !== 'Account__c');
      await withRun(stopped.runId, (store) => (store.isCancelRequested = true));
      const cancelled = await resume(home, org, stopped, {}, changed);
      expect(cancelled.rows.unknown).to.equal(0);
      expect(cancelled.stop).to.equal(undefined);
      expectOrgToAgree(org, cancelled.files);
    });
  }

  it('gives up on a renewal of the session that never ends', async () => {
    const org = await home.startOrg();
    const session = { ...connectTo(org).client.session, renew: () => new Promise(() => {}) };
    const client = new OrgClient(session, { patienceMs: 50 });
    org.cause('expireSession');
    expect(await client.json({ path: client.rest('limits') }).catch(({ name }) => name)).to.equal('SessionEndedError');
  });

  it('is not retried once an earlier run of the same rows has inserted them', async () => {
    const org = await home.startOrg({
      validationRules: [{ object: 'Memo__c', field: 'Name', pattern: '^M', message: 'Closed for loading.' }],
    });
    const content = memoFile(10, addAccounts(org, 2));
    const first = await load(home, org, content, {}, { force: false });
    const second = await load(home, org, content, {}, { force: false });
    org.configure({ validationRules: [] });
    expect((await home.bulkload(`retry --run-id ${first.runId}`)).code).to.equal(0);
    const { json } = await home.bulkload(`retry --run-id ${second.runId} --json`);
    expect([json.name, org.count('Memo__c')]).to.deep.equal(['RepeatedInsertError', 10]);
  });
});
