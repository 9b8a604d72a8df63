import { expect } from 'chai';
import * as fc from 'fast-check';
import { writeRowFile } from '../../src/store/rowFile.js';
import { useHome } from '../support/harness.js';

describe('RowFile', () => {
  const home = useHome();

  it('gives back any cells, in order and by number, whatever separators they hold', async () => {
    const cell = fc.string({ unit: fc.constantFrom('\x1d', '\x1e', '\x1f', '3', '0', '\n', 'é', '😀') });
    const tables = fc
      .integer({ min: 1, max: 4 })
      .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 1 }));
    const property = fc.asyncProperty(tables, async (table) => {
      const file = await writeRowFile(home.path('any.rows'), table[0].length, async (append) =>
        table.forEach((cells, row) => append(cells, row + 2)),
      );
      const scanned = [];
      await file.scan((cells, row, line) => (scanned[row] = { row, cells, line }));
      expect(scanned).to.deep.equal(table.map((cells, row) => ({ row, cells, line: row + 2 })));
      expect(table.map((_, row) => file.at(row))).to.deep.equal(scanned);
      file.close();
    });
    await fc.assert(property, { seed: 1, numRuns: 50, examples: [[[['a'], ['é'.repeat(1_500_000)], ['b']]]] });
  });
});
