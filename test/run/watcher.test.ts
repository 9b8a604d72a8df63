import { expect } from 'chai';
import { Watcher } from '../../src/run/sending/watcher.js';
import { statusOf } from '../../src/transport/bulkApi.js';

describe('a Bulk 2.0 job that is aborted before the org has counted a row', () => {
  afterEach(() => delete performance.now);

  /** The seconds after the abort at which it is taken to have ended. */
  async function secondsUntilEnded(stateBefore, isCancelRequested) {
    let [seconds, status] = [0, statusOf(stateBefore, {})];
    performance.now = () => seconds * 1000;
    const bulk2 = { poll: async () => new Map([['job', status]]) };
    const watcher = new Watcher({
      apis: { bulk2 },
      store: { isCancelRequested },
      org: { client: { patienceMs: 120_000 } },
    });
    void watcher.untilEnded({ api: 'bulk2', jobId: 'job', batchId: 'job', manifest: { rows: [0, 1] } });
    await watcher.poll();
    status = { ...statusOf('aborted', {}), mayStillRun: true };
    for (await watcher.poll(); watcher.attempts.length > 0; await watcher.poll()) seconds++;
    return seconds;
  }

  it('gets long to end, unless a cancel caught it while it was queued', async () => {
    expect(await secondsUntilEnded('queued', true)).to.equal(10);
    expect(await secondsUntilEnded('running', true)).to.equal(91);
    expect(await secondsUntilEnded('queued', false)).to.equal(91);
  });
});
