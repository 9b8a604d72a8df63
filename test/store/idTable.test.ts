import { expect } from 'chai';
import * as fc from 'fast-check';
import { IdTable } from '../../src/store/idTable.js';

describe('a table of Ids', () => {
  it('gives each row the last Id that it was given, however little the Ids have in common', () => {
    const alike = fc.stringMatching(/^001000000[aA0]00[a-c]{3}AA[AB]$/);
    const id = fc.oneof(alike, fc.stringMatching(/^[a-zA-Z0-9]{18}$/), fc.constant(''));
    const commit = fc.array(fc.tuple(fc.nat(11), id), { maxLength: 8 });
    const property = fc.property(fc.array(commit, { maxLength: 6 }), (commits) => {
      const [table, expected] = [new IdTable(12), Array(12).fill('')];
      for (const given of commits) {
        table.take(
          given.map(([row]) => row),
          given.map(([, text]) => text.padEnd(18)).join(''),
        );
        for (const [row, text] of given) expected[row] = text || expected[row];
        expect(expected.map((_, row) => table.of(row))).to.deep.equal(expected);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
