import { expect } from 'chai';
import * as fc from 'fast-check';
import { HashIndex } from '../../../src/run/repeats/hashIndex.js';

describe('the index of row hashes', () => {
  it('finds exactly the equal rows, in file order, also where half of a hash is shared', () => {
    const half = fc.constantFrom(0, 1, 127, 128, -1, -(2 ** 31), 2 ** 31 - 1);
    const step = fc.array(fc.tuple(half, half), { maxLength: 40 });
    const indexOf = (rows) =>
      new HashIndex({ hashes: Int32Array.from(rows.flat()), isNew: new Uint8Array(rows.length).fill(1) });
    const property = fc.property(step, step, (own, earlier) => {
      const index = indexOf(own);
      const { entries } = indexOf(earlier);
      const { places, earlierRows } = index.equalRowsIn([entries.subarray(0, 9), entries.subarray(9)]);
      const equalTo = (row) => [...own.keys()].filter((each) => String(own[each]) === String(earlier[row]));
      expect(earlierRows).to.have.members([...earlier.keys()].filter((row) => equalTo(row).length > 0));
      places.forEach((place, pair) => {
        const expected = [...equalTo(earlierRows[pair]), -1];
        expect(expected.map((_, nth) => index.nthEqualRow(place, nth))).to.deep.equal(expected);
      });
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
