import { expect } from 'chai';
import sinon from 'sinon';
import { Watcher } from '../../../src/transport/bulk/watcher.js';
import { statusOf } from '../../../src/transport/bulkApi.js';

describe('a Bulk 2.0 job that is aborted before the org has counted a row', () => {
  let clock;
  beforeEach(() => void (clock = sinon.useFakeTimers({ toFake: ['performance', 'Date'] })));
  afterEach(() => clock.restore());

  /** The seconds for which it is waited for after the abort, and whether it may then still be running. */
  async function waitFor(stateBefore, abortedWhile, hold) {
    let [seconds, status] = [0, statusOf(stateBefore, {})];
    const host = { journal: { markOf: () => abortedWhile }, client: { patienceMs: 120_000 } };
    const watcher = new Watcher(host, { bulk2: { poll: async () => new Map([['job', status]]) } });
    const ending = watcher.untilEnded({ api: 'bulk2', jobId: 'job', batchId: 'job', manifest: { rows: [0, 1] }, hold });
    await watcher.poll();
    status = { ...statusOf('aborted', {}), mayStillRun: true };
    for (await watcher.poll(); watcher.isWatching; await watcher.poll(), seconds++) clock.tick(1000);
    return [seconds, (await ending).mayStillRun];
  }

  it('gets long to end and stays in doubt, unless this run aborted it before it had started', async () => {
    expect(await waitFor('queued', 'open')).to.deep.equal([0, false]);
    expect(await waitFor('queued', 'queued')).to.deep.equal([10, false]);
    expect(await waitFor('running', 'queued')).to.deep.equal([91, true]);
    expect(await waitFor('queued', undefined)).to.deep.equal([91, true]);
  });

  it('is not waited for twice, and has ended once no batch could have run so long', async () => {
    expect(await waitFor('queued', undefined, { since: Date.now() - 600_000 })).to.deep.equal([0, true]);
    expect(await waitFor('queued', undefined, { since: Date.now() - 960_000 })).to.deep.equal([0, false]);
  });
});
