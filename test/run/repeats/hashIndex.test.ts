import { expect } from 'chai';
import * as fc from 'fast-check';
import { HashIndex } from '../../../src/run/repeats/hashIndex.js';
import { seededRandom } from '../../../src/simulator/random.js';
import { InsertedRows } from '../../../src/store/insertedRows.js';
import { StateFolder } from '../../../src/store/stateFolder.js';
import { useHome } from '../../support/harness.js';

const indexOf = (rows) =>
  new HashIndex({ hashes: Int32Array.from(rows.flat()), isNew: new Uint8Array(rows.length).fill(1) });

describe('the index of row hashes', () => {
  const home = useHome();
  const compare = (index, earlier) => {
    const inserted = new InsertedRows(new StateFolder(home.stateDir), '00D000000000001', 'Memo__c');
    inserted.saveHashes({ runId: 'earlier', step: 0 }, earlier.entries);
    return inserted.readHashes({ runId: 'earlier', step: 0 }, (hashes) => index.equalRowsIn(hashes));
  };

  it('finds few or many equal rows among more than are read at once', () => {
    const random = seededRandom(1);
    const rowsOf = (count) => Array.from({ length: count }, () => [random() * 2 ** 32, random() * 2 ** 32]);
    const earlier = rowsOf(70_000);
    for (const every of [1, 997]) {
      const shared = [...earlier.keys()].filter((row) => row % every === 0);
      const index = indexOf([...shared.map((row) => earlier[row]), ...rowsOf(5000)]);
      const { places, earlierRows } = compare(index, indexOf(earlier));
      expect(places).to.have.length(shared.length);
      expect(places.map((place) => shared[index.nthEqualRow(place, 0)]).join()).to.equal(earlierRows.join());
    }
  });

  it('finds exactly the equal rows, in file order, also where half of a hash is shared', () => {
    const half = fc.constantFrom(0, 1, 127, 128, -1, -(2 ** 31), 2 ** 31 - 1);
    const step = fc.array(fc.tuple(half, half), { maxLength: 40 });
    const property = fc.property(step, step, (own, earlier) => {
      const index = indexOf(own);
      const { places, earlierRows } = compare(index, indexOf(earlier));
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
