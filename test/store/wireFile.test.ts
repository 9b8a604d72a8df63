import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import * as fc from 'fast-check';
import { csvLine } from '../../src/salesforce/csv.js';
import { WireFile } from '../../src/store/wireFile.js';
import { useHome } from '../support/harness.js';
import { times } from '../support/loads.js';

describe('the file of lines that wait to be sent', () => {
  const home = useHome();

  /** A row without a cell has no line. */
  function gathered(cells, ...keys) {
    const file = new WireFile(home.path('wire'), cells.length);
    cells.forEach((cell, row) => cell !== null && file.append(row, [cell]));
    file.seal();
    file.gather(keys.map((keyOf) => Int32Array.from(cells, (_, row) => keyOf(row))));
    return file;
  }
  const textOf = (cells, rows) => `H\n${rows.map((row) => csvLine([cells[row]])).join('')}`;

  it('gives any rows in any order, however their lines have moved', () => {
    const row = fc.record({ cell: fc.option(fc.string({ unit: 'grapheme' })), key: fc.nat(2), rank: fc.nat(3) });
    const property = fc.property(fc.array(row, { maxLength: 100, size: 'max' }), (rows) => {
      const cells = rows.map(({ cell }) => cell);
      const file = gathered(cells, (at) => rows[at].key);
      const batch = [...rows.keys()].filter((at) => cells[at] !== null && rows[at].rank > 0);
      batch.sort((one, other) => rows[one].rank - rows[other].rank);
      expect(String(file.join('H\n', batch))).to.equal(textOf(cells, batch));
      file.remove();
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('does so in a file too large to move at once, of which only the start is worth it', () => {
    const cells = times(2000, (row) => String(row).padEnd(10_000 + row, '.'));
    const file = gathered(cells, (row) => (row < 1600 ? row % 7 : row));
    const batch = [...cells.keys()].sort((one, other) => (one % 7) - (other % 7));
    expect(String(file.join('H\n', batch)) === textOf(cells, batch)).to.equal(true);
    file.remove();
  });

  it('moves lines together only where many share all their keys', () => {
    const stored = (...keys) => {
      const file = gathered([...'ababababab'], ...keys);
      const text = readFileSync(home.path('wire'), 'utf8').replaceAll('\n', '');
      file.remove();
      return text;
    };
    const [parent, own] = [(row) => row % 2, (row) => row];
    expect([stored(parent), stored(parent, own)]).to.deep.equal(['aaaaabbbbb', 'ababababab']);
  });
});
