import { expect } from 'chai';
import { Clock } from '../../src/simulator/model/clock.js';
import { addAccounts, csvOf, times, useOrgs } from './client.js';

const memos = (count, parentOf) => csvOf('Account__c', times(count, parentOf));

describe("the practice org's timing", () => {
  const start = useOrgs();
  const elapsed = (org) => org.statistics().lastSaveAt - org.statistics().firstBatchAt;

  for (const [mode, published] of [
    ['Serial', 12_696],
    ['Parallel', 653],
  ]) {
    it(`comes within 5% of the published ${mode} load of a million children`, async () => {
      const { org, api } = await start({ clock: 'virtual' });
      const accounts = addAccounts(org, 5000);
      const job = await api.open('Memo__c', 'insert', { mode });
      for (let batch = 0; batch < 100; batch++) {
        await api.add(
          job,
          memos(10_000, (at) => accounts[batch * 50 + Math.floor(at / 200)]),
        );
      }
      org.advance();
      expect(elapsed(org)).to.be.closeTo(published, published * 0.05);
      expect(org.statistics()).to.include({
        rowsSaved: 1e6,
        lockFailures: 0,
        mostBatchesAtOnce: mode === 'Serial' ? 1 : 25,
      });
    });
  }

  it('reports progress as it goes, in times that shrink with the speed', async () => {
    const { org, api } = await start({
      clock: 'virtual',
      speed: 10,
      triggers: [{ object: 'Memo__c', rowSeconds: 0.001 }],
    });
    const [account] = addAccounts(org, 1);
    const job = await api.open('Memo__c');
    await api.add(
      job,
      memos(600, () => account),
    );
    org.advance(1.9);
    expect((await api.batches(job))[0].state).to.equal('Queued');
    org.advance(3);
    const progress = { numberRecordsProcessed: 200, totalProcessingTime: 272, apexProcessingTime: 20 };
    expect((await api.batches(job))[0]).to.include({ state: 'InProgress', ...progress });
  });

  it('fails a whole chunk after ten seconds of waiting, and the batch in the tenth round', async () => {
    const { org, api } = await start({ clock: 'virtual' });
    const [free, held] = addAccounts(org, 2);
    org.holdLock(held);
    const job = await api.open('Memo__c');
    await api.add(
      job,
      memos(3000, (at) => (at > 0 && at % 200 === 0 ? held : free)),
    );
    org.advance();
    expect(org.now).to.be.closeTo(2.52 + 10 * 12, 1e-6);
    expect((await api.batches(job))[0]).to.include({
      state: 'Failed',
      numberRecordsProcessed: 2200,
      numberRecordsFailed: 2000,
    });
    expect((await api.results(job))[201].Error)
      .to.match(/^UNABLE_TO_LOCK_ROW:unable to obtain exclusive access/)
      .and.include(held);
    expect(org.count('Memo__c')).to.equal(200);
  });

  it('queues the rest of a batch again after five minutes', async () => {
    const { org, api } = await start({ clock: 'virtual', model: { chunkSeconds: 160, rowSeconds: 0 } });
    const [account] = addAccounts(org, 1);
    const job = await api.open('Memo__c');
    await api.add(
      job,
      memos(600, () => account),
    );
    org.advance();
    expect(elapsed(org)).to.equal(2 + 320 + 2 + 160);
    expect((await api.v1(`job/${job}`)).jobInfo).to.include({ numberRetries: 1, numberBatchesCompleted: 1 });
  });

  it('lets running batches end when their job is aborted, and drops the queued', async () => {
    const { org, api } = await start({ clock: 'virtual', model: { workers: 1 } });
    const [account] = addAccounts(org, 1);
    const job = await api.open('Memo__c');
    for (const rows of [400, 1])
      await api.add(
        job,
        memos(rows, () => account),
      );
    org.advance(3);
    await api.jobInfo(`job/${job}`, { state: 'Aborted' });
    org.advance();
    expect((await api.batches(job)).map(({ state }) => state)).to.eql(['Completed', 'NotProcessed']);
    expect(org.count('Memo__c')).to.equal(400);
  });

  it('keeps model time exact when the process is late', () => {
    const clock = new Clock('real', 1e12);
    const seen = [];
    clock.after(1, () => clock.after(0.5, () => seen.push(clock.now)));
    while (seen.length === 0) clock.catchUp();
    expect(seen).to.eql([1.5]);
  });
});
