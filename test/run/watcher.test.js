import { expect } from 'chai';
import { Watcher } from '../../lib/run/sending/watcher.js';
import { statusOf } from '../../lib/salesforce/bulk/bulkApi.js';

describe('a Bulk 2.0 job that is aborted before the org has counted a row', () => {
  afterEach(() => delete performance.now);

  /** The seconds after the abort at which it is taken to have ended. */
  async function secondsUntilEnded(stateBefore) {
    let [seconds, status] = [0, statusOf(stateBefore, {})];
    performance.now = () => seconds * 1000;
    const bulk2 = { poll: async () => new Map([['job', status]]) };
    const watcher = new Watcher({ apis: { bulk2 }, org: { client: { patienceMs: 120_000 } } });
    void watcher.untilEnded({ api: 'bulk2', jobId: 'job', batchId: 'job', manifest: { rows: [0, 1] } });
    await watcher.poll();
    status = { ...statusOf('aborted', {}), mayStillRun: true };
    for (await watcher.poll(); watcher.attempts.length > 0; await watcher.poll()) seconds++;
    return seconds;
  }

  it('gets longer to end if it was seen to run', async () => {
    expect([await secondsUntilEnded('queued'), await secondsUntilEnded('running')]).to.deep.equal([10, 91]);
  });
});
