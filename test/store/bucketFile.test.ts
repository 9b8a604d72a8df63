import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import * as fc from 'fast-check';
import { BucketFile } from '../../src/store/bucketFile.js';
import { useHome } from '../support/harness.js';

describe('a file of buckets', () => {
  const home = useHome();

  it('gives back every row, whatever its size and text', () => {
    const piece = fc.constantFrom('', 'a', '\x1d', '\x1e\x1f', 'é', '語', '😀');
    const cell = fc.tuple(piece, fc.constantFrom(0, 1, 7, 2730, 5461, 16_379, 16_380, 40_000));
    const row = fc.tuple(fc.nat(3), cell, cell);
    const property = fc.property(fc.array(row, { maxLength: 60 }), (given) => {
      const rows = given.map(([, ...cells], number) => ({
        number,
        cells: cells.map(([text, times]) => text.repeat(times)),
      }));
      const file = new BucketFile(home.path('buckets'), 2);
      const places = rows.map(({ cells, number }) => file.append(given[number][0], cells, number));
      file.seal();
      expect(places.toReversed().map((place) => file.at(place))).to.deep.equal(rows.toReversed());
      expect(places).not.to.include(0);
      file.remove();
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('shows no value on disk, nor that two blocks are alike', () => {
    const file = new BucketFile(home.path('buckets'), 1);
    for (const bucket of [0, 1]) file.append(bucket, ['planted@example.com'], 0);
    file.append(0, ['planted@example.com'.repeat(2000)], 0);
    file.seal();
    const bytes = readFileSync(home.path('buckets'));
    file.remove();
    expect(bytes.includes('planted')).to.equal(false);
    const [first, second] = [1, 2].map((block) => bytes.subarray(block << 14, (block << 14) + 16));
    expect(first).not.to.deep.equal(second);
  });

  it('reads more blocks than it keeps', () => {
    const file = new BucketFile(home.path('buckets'), 1);
    const places = Array.from({ length: 3000 }, (_, row) => file.append(row % 700, [`row ${row}`], row));
    file.seal();
    expect(places.every((place, row) => file.at(place).cells[0] === `row ${row}`)).to.equal(true);
    file.remove();
  });
});
