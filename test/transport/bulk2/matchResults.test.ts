import { expect } from 'chai';
import { hashText } from '../../../src/model/hash.js';
import { lineKeysOf, matchByKey, tellingKeysOf } from '../../../src/transport/bulk2/lineKeys.js';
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
  const body = (...lines) => Buffer.from(['A,Key', ...lines].join('\n'));
  const match = (sent, echoed) =>
    matchByKey(
      lineKeysOf(body(...sent.map((key) => `x,${key}`)), 'Key'),
      echoed.map((key) => hashText(key)),
    );

  it('takes for the key only a column whose cells no echo can make alike', () => {
    expect(tellingKeysOf(body('a,k', 'b,l')).column).to.equal('A');
    expect(tellingKeysOf(body('a,k', 'A,l')).column).to.equal('Key');
    expect(tellingKeysOf(body('1.115,k', '1.116,l')).column).to.equal('Key');
    const late = Array.from({ length: 300 }, (_, n) => `a${n % 299},k${n}`);
    expect(tellingKeysOf(body(...late)).column).to.equal('Key');
    expect(tellingKeysOf(body('a,#N/A', '" a",'))).to.equal(undefined);
  });

  it("tries the load's own key first, but does not take it on trust", () => {
    expect(tellingKeysOf(body('a,k', 'b,l'), 'Key').column).to.equal('Key');
    expect(tellingKeysOf(body('a,1', 'b,1.0'), 'Key').column).to.equal('A');
  });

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
