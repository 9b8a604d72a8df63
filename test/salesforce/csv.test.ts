import { expect } from 'chai';
import * as fc from 'fast-check';
import { LostReply } from '../../src/model/errors.js';
import { csvLine, eachCellIn, headerOf, parseCsv, parseReply } from '../../src/salesforce/csv.js';

describe("the org's CSV", () => {
  const cell = fc.string({ unit: fc.constantFrom('a', ' ', ',', '"', '\n', '\r', 'é') });
  const table = fc
    .integer({ min: 1, max: 3 })
    .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 1 }));
  const quoted = (cells) => cells.map((text) => `"${text.replaceAll('"', '""')}"`).join();

  it('reads back what a batch writes, and what the org writes with either line ending', () => {
    const property = fc.property(table, fc.constantFrom('\n', '\r\n'), (rows, ending) => {
      expect(parseCsv(Buffer.from(rows.map(csvLine).join('')))).to.deep.equal(rows);
      expect(parseReply(Buffer.from(rows.map(quoted).join(ending) + ending))).to.deep.equal(rows);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('reads back any one column of a batch as the parser does', () => {
    const property = fc.property(table, fc.nat(), ([header, ...rows], pick) => {
      const [lines, column, cells] = [[header, ...rows].map(csvLine).join(''), pick % header.length, []];
      expect(eachCellIn(lines, column, (text) => cells.push(text) > 0)).to.equal(true);
      expect([headerOf(lines), cells]).to.deep.equal([header, rows.map((row) => row[column])]);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('takes a file for a lost reply wherever it breaks off inside quotes', () => {
    const property = fc.property(table, fc.constantFrom('', '\uFEFF'), (rows, mark) => {
      const file = mark + rows.map(quoted).join('\n');
      for (let end = 0; end < file.length; end++) {
        const start = file.slice(0, end);
        if (start.split('"').length % 2 === 0) expect(() => parseReply(Buffer.from(start))).to.throw(LostReply);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('takes an empty line for a row only in a single column, and needs no last line break', () => {
    expect(parseCsv(Buffer.from('\n"a",b\r\n\r\nc,'))).to.deep.equal([
      ['a', 'b'],
      ['c', ''],
    ]);
    expect(parseCsv(Buffer.from('\n"a,b"\r\n\r\nc')).flat()).to.deep.equal(['', 'a,b', '', 'c']);
  });

  it('takes a file that breaks off in a cell, or between cells, for a lost reply', () => {
    for (const end of ['"c","d', '"c","d""\n', '"c"']) {
      expect(() => parseReply(Buffer.from(`"a","b"\n${end}`))).to.throw(LostReply);
    }
  });
});
