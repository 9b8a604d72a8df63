import { expect } from 'chai';
import { lineKeysOf, matchByKey } from '../../../src/transport/bulk2/lineKeys.js';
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

describe("matching Bulk 2.0's echoes to lines by a key", () => {
  const match = (sent, echoed) =>
    matchByKey(
      lineKeysOf(
        'Key',
        sent.map((key) => ['x', key]),
        1,
      ),
      echoed,
    );

  it('pairs them off in any order', () => {
    expect(match(['a', 'A', 'b'], ['b', 'a', 'A'])).to.deep.equal([1, 2, 0]);
  });

  it('leaves a batch to be matched by values when a key is rewritten, missing or repeated', () => {
    expect(match(['a', '1'], ['1.0', 'a'])).to.equal(undefined);
    expect(match(['a', 'b'], ['a'])).to.equal(undefined);
    expect(match(['a', 'b'], ['a', 'a'])).to.equal(undefined);
    expect(match(['a', 'a'], ['a', 'a'])).to.equal(undefined);
  });
});
