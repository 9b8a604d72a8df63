import { expect } from 'chai';
import sinon from 'sinon';
import { CallHost } from '../../src/api/host.js';
import { resumeRun } from '../../src/run/runs.js';
import { OrgClient } from '../../src/salesforce/client.js';
import { cancel, connectionTo, connectTo, load, loaderFor, resume, withFiles } from '../support/engine.js';
import { noSpace, withFullDisk } from '../support/fullDisk.js';
import { useHome } from '../support/harness.js';
import { addAccounts, expectOrgToAgree, memoFile } from '../support/loads.js';
import { redescribed } from '../support/relay.js';

describe('a run that cannot go on', () => {
  const home = useHome();

  /** A run that has passed its checks, and has sent nothing. */
  async function admit(org, step) {
    org.configure({ allowances: { batches: 0 } });
    const admitted = await load(home, org, memoFile(300, addAccounts(org, 30)), step);
    org.configure({ allowances: { batches: 1000 } });
    return admitted;
  }

  /** Resumes it with a journal whose method `name` throws `error`, once so many calls have gone well. */
  function resumeWithFaultyJournal(org, { runId }, name, fitting, error) {
    const host = new CallHost({ connection: connectionTo(org), stateDir: home.stateDir });
    const open = sinon.stub(host.state, 'openRun').callsFake((id) => {
      const store = open.wrappedMethod.call(host.state, id);
      const write = sinon.stub(store.journal, name).callsFake((...values) => {
        if (write.callCount > fitting) throw error;
        return write.wrappedMethod.apply(store.journal, values);
      });
      return store;
    });
    return withFiles(
      home,
      host.call(() => resumeRun(host, { runId })),
    );
  }

  const isRowsToSend = (_, data) => data instanceof Uint8Array && data.includes('M100,');
  const WRITES = { 'the rows to send': 0, addJob: 0, begin: 3, accept: 3, end: 3 };
  for (const api of ['bulk1', 'bulk2']) {
    it(`loses nothing when the disk fills at any write, on ${api}`, async () => {
      for (const [name, fitting] of Object.entries(WRITES)) {
        const org = await home.startOrg();
        const admitted = await admit(org, { api, batchSize: 50 });
        const stopped = await (name === 'the rows to send'
          ? withFiles(
              home,
              withFullDisk('writeFileSync', isRowsToSend, () => loaderFor(home, org).resume({ runId: admitted.runId })),
            )
          : resumeWithFaultyJournal(org, admitted, name, fitting, noSpace()));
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
      const stopped = await resumeWithFaultyJournal(
        org,
        await admit(org, { api }),
        'end',
        0,
        new Error('the process ends here'),
      );
      expect(stopped.rows.unknown).to.be.above(0);

      const changed = await redescribed(home, org, 'Memo__c', (memo) => {
        memo.fields = memo.fields.filter(({ name }) => name !== 'Account__c');
      });
      const cancelled = await cancel(home, changed, stopped);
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
