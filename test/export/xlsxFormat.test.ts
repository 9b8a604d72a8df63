import { expect } from 'chai';
import { stringify } from 'csv-stringify/sync';
import { workbook } from '../../src/export/xlsxFormat.js';
import { readShown } from '../source/workbooks.js';

const lines = (rows) => Buffer.from(stringify(rows, { quoted: true, quoted_empty: true }));

describe('an exported workbook', () => {
  it('gives back every text as it was', async () => {
    const texts = [
      '=1+1',
      '00123',
      ' <a> & "b" ',
      'one\r\ntwo',
      '\x07\uFFFF',
      '_x000D_',
      '日本 😀',
      '12345678901234567.8',
    ];
    const rows = texts.map((text) => ['', text]);
    const format = workbook();
    const file = Buffer.concat([format.start(lines([['A', 'B']])), format.records(lines(rows)), format.end()]);
    expect(await readShown(file)).to.deep.include({ header: ['A', 'B'], rows });
  });

  it('refuses a text that a cell cannot hold', () => {
    const format = workbook();
    format.start(lines([['Body']]));
    expect(() => format.records(lines([['a'], ['x'.repeat(32_768)]]))).to.throw(/Body of record 2 has 32,768/);
  });

  it('refuses more rows than a sheet has', () => {
    const format = workbook();
    format.start(lines([['A']]));
    expect(() => format.records(Buffer.from('""\n'.repeat(1_048_576)))).to.throw(/1,048,575/);
  });
});
