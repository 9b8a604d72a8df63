import { expect } from 'chai';
import * as fc from 'fast-check';
import { KeyTable } from '../../src/schedule/keyTable.js';

describe('KeyTable', () => {
  it('agrees with a Map through growth and deletions', async () => {
    const keys = await fc.sample(fc.integer().filter(Boolean), { seed: 1, numRuns: 3000 });
    const change = fc.tuple(fc.nat(keys.length - 1), fc.nat(3));
    const [table, map] = [new KeyTable(), new Map()];
    const changes = await fc.sample(change, { seed: 2, numRuns: 30_000, unbiased: true });
    changes.forEach(([place, value], count) => {
      for (const each of [table, map]) {
        if (value === 0) each.delete(keys[place]);
        else each.set(keys[place], value);
      }
      if (count % 500 === 0) expect(keys.map((key) => table.get(key))).to.eql(keys.map((key) => map.get(key) ?? 0));
    });
    expect(map.size).to.be.above(1024);
  });
});
