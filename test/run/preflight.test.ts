import { expect } from 'chai';
import { load } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { csv, errorOf, times } from '../support/loads.js';

describe('the batches that a load needs', () => {
  const home = useHome({ perTest: true });
  const names = (count) =>
    csv(
      'Name',
      times(count, (row) => `A${row}`),
    );
  const step = { object: 'Account', batchSize: 2 };

  it('are too many for a lower --max-batches', async () => {
    const { name } = await errorOf(load(home, await home.startOrg(), names(10), { ...step, maxBatches: 1 }));
    expect(name).to.equal('MaxBatchesTooLowError');
  });

  it('do not count the rows that a filter leaves out', async () => {
    const org = await home.startOrg({ allowances: { batches: 2 } });
    const { state } = await load(home, org, names(10), { ...step, maxBatches: 1, filter: "Name = 'A1'" });
    expect(state).to.equal('succeeded');
  });

  it('do not count the rows that are skipped as loaded', async () => {
    const org = await home.startOrg({ allowances: { batches: 2 } });
    await load(home, org, names(10), { object: 'Account', api: 'rest' });
    const { rows } = await load(home, org, names(11), { ...step, maxBatches: 1, repeats: 'skip' });
    expect(rows).to.include({ succeeded: 1, skipped: 10 });
  });
});
