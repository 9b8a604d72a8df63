import { expect } from 'chai';
import sinon from 'sinon';
import { writeResultFiles } from '../../src/results/resultFiles.js';
import { drive } from '../../src/run/drive.js';
import { withRun } from '../../src/run/findRun.js';
import { OrgClient } from '../../src/salesforce/client.js';
import { WireFile } from '../../src/store/wireFile.js';
import { connectTo, load, resume } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, expectOrgToAgree, memoFile, readResults } from '../support/loads.js';

describe('a run that cannot go on', () => {
  const home = useHome();

  /** Admits a load, and drives it with a store that `spoil` has made fail. */
  async function loadWithFaultyStore(org, step, spoil) {
    org.configure({ allowances: { batches: 0 } });
    const admitted = await load(home, org, memoFile(300, addAccounts(org, 30)), step);
    org.configure({ allowances: { batches: 1000 } });
    const report = await withRun(admitted.runId, async (store, index) => {
      store.tryLock();
      spoil(store);
      const driven = await drive(store, connectTo(org), index, { events: {} }).finally(() => sinon.restore());
      await writeResultFiles(store, home.path('out'));
      return driven;
    });
    return { ...report, files: readResults(home, 'Memo__c') };
  }

  const WRITES = { append: 100, addJob: 0, begin: 3, accept: 3, end: 3 };
  for (const api of ['bulk1', 'bulk2']) {
    it(`loses nothing when the disk fills at any write, on ${api}`, async () => {
      for (const [name, fitting] of Object.entries(WRITES)) {
        const org = await home.startOrg();
        const stopped = await loadWithFaultyStore(org, { api, batchSize: 50 }, ({ journal }) => {
          // A round makes its own wire file, so there is no instance to reach.
          const write = sinon.stub(name === 'append' ? WireFile.prototype : journal, name);
          write.callsFake(function (...values) {
            if (write.callCount > fitting)
              throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
            return write.wrappedMethod.apply(this, values);
          });
        });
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
      const stopped = await loadWithFaultyStore(org, { api }, ({ journal }) =>
        sinon.stub(journal, 'end').throws(new Error('the process ends here')),
      );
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
