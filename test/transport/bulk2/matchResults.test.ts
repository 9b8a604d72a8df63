import { expect } from 'chai';
import { matchEchoes } from '../../../src/transport/bulk2/matchResults.js';

describe("matching Bulk 2.0's echoes to lines that no one column tells apart", () => {
  const table = (...rows) => rows.map((row) => row.split(','));

  it('goes by the other columns when the org has rounded one', () => {
    const lines = table('a,x,1.115', 'a,y,2.225', 'b,x,3.335');
    expect(matchEchoes(lines, table('b,x,3.34', 'a,x,1.12', 'a,y,2.23'), -1)).to.deep.equal([1, 2, 0]);
  });

  it('does not guess between lines that differ only in the rounded one', () => {
    const lines = table('a,1.115', 'a,1.116', 'b,3.335');
    expect(matchEchoes(lines, table('a,1.12', 'b,3.34', 'a,1.12'), -1)).to.deep.equal([undefined, undefined, 1]);
  });
});
