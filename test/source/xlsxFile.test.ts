import { appendFileSync } from 'node:fs';
import { expect } from 'chai';
import { openFile } from '../../src/source/openFile.js';
import { keptText, numberCell } from '../../src/source/typedCell.js';
import { fileOf, prepare, refusal } from '../mapping/tables.js';
import { formatted, partsOf, raw, readShown, workbookOf, zipOf } from './workbooks.js';

const column = (name, cells, options) => workbookOf([[name], ...cells.map((cell) => [cell])], options);
const sent = async (name, cells, step, options) =>
  (await prepare(column(name, cells, options), step)).rows.map(([value]) => value.code ?? value);
const sheetOf = (rows) => workbookOf({ S: { xml: `<worksheet><sheetData>${rows}</sheetData></worksheet>` } });
const BAD = 'INVALID_TYPE_ON_FIELD_IN_RECORD';

describe('a workbook', () => {
  describe('sends a typed cell', () => {
    const cases = [
      ['Rate__c', formatted(0.07, 9), '7'],
      ['Rate__c', formatted(-0.00125, '0.0%'), '-0.125'],
      ['Rate__c', formatted(15, '0"%"'), '15'],
      ['Rate__c', 0.15, '0.15'],
      ['Amount__c', formatted(0.15, 9), '0.15'],
      ['Name', formatted(0.15, 9), '15%'],
      ['Name', formatted(501, '00000'), '00501'],
      ['Count__c', formatted(501, '00000'), '501'],
      ['Count__c', 1.234, BAD],
      ['Amount__c', 1.234, '1.234'],
      ['Amount__c', formatted(1234.5678, 4), '1234.5678'],
      ['Amount__c', formatted(-0.05, '[$€-407]#,##0.00'), '-0.05'],
      ['Amount__c', formatted(5, ';;;'), '5'],
      ['Amount__c', 0.30000000000000004, '0.3'],
      ['Amount__c', 1e-7, '0.0000001'],
      ['Name', formatted('1.23456789012345E+14', 11), '123456789012345'],
      ['Name', formatted(3, '0 "days"'), '3 days'],
      ['Name', formatted(3, '[Red]0.00'), '3.00'],
      ['Done__c', raw('b', '<v>1</v>'), 'true'],
      ['Done__c', formatted(0, '0.00'), 'false'],
      ['Day__c', formatted(46085, 14), '2026-03-04'],
      ['Day__c', formatted(46085, 31), '2026-03-04'],
      ['Day__c', formatted(59, 14), '1900-02-28'],
      ['Day__c', formatted(60, 14), BAD],
      ['Day__c', formatted(-1, 14), BAD],
      ['Day__c', 46085, BAD],
      ['Day__c', raw('d', '<v>2026-03-04T00:00:00Z</v>'), '2026-03-04'],
      ['Name', formatted(46085, 'd-mmm'), '2026-03-04'],
      ['Moment__c', formatted(46085.604166666664, 22), '2026-03-04T13:30:00.000Z'],
      ['Time__c', formatted(0.604166666666667, 20), '14:30:00.000Z'],
      ['Name', formatted(1.5, 46), '36:00:00'],
      ['Name', raw('e', '<f>X()</f><v>#N/A</v>'), BAD],
      ['Name', raw('e', '<v>#BLOCKED!</v>'), BAD],
      ['Name', '#N/A', '#N/A'],
      ['Name', raw('str', '<f>A()</f><v>made</v>'), 'made'],
    ];
    for (const [field, cell, value] of cases) {
      it(`${JSON.stringify(cell)} to ${field} as ${value}`, async () => {
        for (const step of [{}, { decimalSeparator: ',', dateFormat: 'DMY' }])
          expect(await sent(field, [cell], { ...step, timeZone: 'Europe/Berlin' })).to.deep.equal([value]);
      });
    }

    it('by the 1904 system where the workbook uses it', async () => {
      const book = '<workbookPr date1904="true"/>';
      expect(await sent('Day__c', [formatted(44623, 14)], {}, { book })).to.deep.equal(['2026-03-04']);
    });

    it('beside text, of whose format it is no evidence', async () => {
      expect(await sent('Amount__c', [1.5, '2,5', '1.234'])).to.deep.equal(['1.5', '2.5', '1234']);
      expect(await refusal(sent('Amount__c', [1.5, '1.234']))).to.match(/--decimal-separator/);
      expect(await refusal(sent('Day__c', [formatted(46106, 14), '03/04/2026']))).to.match(/--date-format/);
    });
  });

  it('keeps every text while their list grows', async () => {
    const rows = Array.from({ length: 1100 }, (_, row) => [`${'é😀x'.repeat(row % 400)}${row}`]);
    expect((await readShown(workbookOf([['Name'], ...rows]))).rows).to.deep.equal(rows);
  });

  it('keeps for a result file what is shown, unless that hides a digit or a sign', () => {
    const cells = [
      ['501', '00501'],
      ['1234.5', '$1,234.50', '$'],
      ['0.1525', '15%', '%'],
      ['1.005', '1.01'],
      ['-2', '2.00'],
    ];
    expect(cells.map((cell) => keptText(numberCell(...cell)))).to.deep.equal([
      '00501',
      '$1,234.50',
      '15.25%',
      '1.005',
      '-2',
    ]);
  });

  it('joins runs, skips phonetic guides, and decodes text once', async () => {
    const strings = ['<r><t>東</t></r><r><t> 京 </t></r><rPh><t>トウ</t></rPh>'];
    const inline = raw('inlineStr', '<is><r><t>a_x000D_&#10;&#x1F600;</t></r><r><t>_x005F_x000D_&amp;lt;</t></r></is>');
    const { rows } = await readShown(
      column('Name', [raw('s', '<v>0</v>'), inline, '_x0001_1_x0002__x0003_2'], { strings }),
    );
    expect(rows.flat()).to.deep.equal(['東 京 ', 'a\r\n😀_x000D_&lt;', '\x011\x02\x032']);
  });

  it('keeps letters whole across the pieces of a long sheet', async () => {
    const texts = Array.from({ length: 3000 }, (_, row) => `${'日😀é'.repeat(9)}${row}`);
    expect((await readShown(column('Name', texts))).rows.flat()).to.deep.equal(texts);
  });

  it('reads prefixed tags, and cells without addresses', async () => {
    const row = (...values) =>
      `<x:row>${values.map((value) => `<x:c t="str"><x:v>${value}</x:v></x:c>`).join('')}</x:row>`;
    const xml = `<x:worksheet xmlns:x="x"><x:sheetData>${row('A', 'B')}${row('', 'b')}</x:sheetData></x:worksheet>`;
    expect(await readShown(workbookOf({ S: { xml } }))).to.deep.include({ rows: [['', 'b']], lines: [2] });
  });

  it('leaves out a title, blank rows and empty columns, and counts rows as the sheet does', async () => {
    const rows = [['Shops'], [], [null, 'Name', 'City'], [null, 'A'], [], [null, null, 'B']];
    const after = '<mergeCells><mergeCell ref="A1:C1"/></mergeCells>';
    const read = await readShown(workbookOf({ S: { rows, after } }));
    expect(read).to.deep.include({
      header: ['Name', 'City'],
      rows: [
        ['A', ''],
        ['', 'B'],
      ],
      lines: [4, 6],
    });
    expect(read.warnings).to.include('"Shops"');
  });

  it('warns of hidden rows and columns, and of numbers that have lost digits', async () => {
    const rows = [['A', 'B'], Object.assign(['a', 1234567890123456], { hidden: true })];
    const { warnings } = await readShown(
      workbookOf({ S: { rows, before: '<cols><col min="2" max="9" hidden="1"/></cols>' } }),
    );
    expect(warnings)
      .to.match(/first row 2/)
      .and.match(/hidden columns.*1, first "B"/)
      .and.match(/15 digits.*B2/);
  });

  it('takes the one visible sheet that holds data, or the one that is named', async () => {
    const book = workbookOf({ Old: { rows: [['O']], state: 'veryHidden' }, Empty: [], New: [['N']] });
    expect((await readShown(book)).header).to.deep.equal(['N']);
    expect((await readShown(book, { sheet: 'old' })).header).to.deep.equal(['O']);
    expect(await refusal(readShown(book, { sheet: 'Other' }))).to.include('"Old", "Empty", "New"');
  });

  it('is refused when it changes after it is opened', async () => {
    const path = fileOf(column('Name', ['A']));
    const file = await openFile(path);
    appendFileSync(path, 'x');
    expect(await refusal(file.read(() => {}))).to.include('changed while');
  });

  describe('is refused for', () => {
    const plain = () => column('Name', ['Anna']);
    const cases = {
      'several sheets': [() => workbookOf({ A: [['a']], B: [['b']] }), /"A", "B"[^]*--sheet/],
      'only a hidden sheet': [() => workbookOf({ A: { rows: [['a']], state: 'hidden' } }), /hidden sheets are "A"/],
      'a formula without a value': [
        () => column('N', [raw('', '<f>1+1</f><v/>')]),
        /"Sheet1", cell A2: .*never been calc/,
      ],
      "a library's zero for a formula": [
        () => column('N', [raw('', '<f>1+1</f><v>0</v>')], { book: '<calcPr fullCalcOnLoad="1"/>' }),
        /cell A2: .*never been calculated/,
      ],
      'merged cells': [
        () =>
          workbookOf({
            S: {
              rows: [
                ['A', 'B'],
                ['a', 'b'],
                [null, 'c'],
              ],
              after: '<mergeCell ref="A2:A3"/>',
            },
          }),
        /"A2:A3" are merged/,
      ],
      'a value beside the table': [
        () =>
          workbookOf([
            ['A', 'B'],
            ['a', 'b'],
            ['a', 'b', 1.5],
          ]),
        /cell C3: .*"1.5"/,
      ],
      'the old format or a password': [() => Buffer.from('d0cf11e0a1b11ae1', 'hex'), /\.xls format, or .* password/],
      'a web page': [() => Buffer.from('<head><META charset="UTF-8"></head><table>'), /web page/],
      'another archive': [() => zipOf({ 'a.csv': 'Name' }), /not a whole \.xlsx/],
      'a cut': [() => plain().subarray(0, -30), /is damaged/],
      'a changed byte': [
        () =>
          Buffer.from(
            zipOf(partsOf([['Name'], ['Anna']]), 0)
              .toString('latin1')
              .replace('Anna', 'Anne'),
            'latin1',
          ),
        /checksum/,
      ],
      'a zip bomb': [() => zipOf(partsOf({ S: { xml: ' '.repeat(17 * 2 ** 20) } }), 6), /zip bomb/],
      'a DOCTYPE': [() => workbookOf({ S: { xml: '<!DOCTYPE a [<!ENTITY b "c">]><a/>' } }), /DOCTYPE/],
      'an endless tag': [() => sheetOf(`<row a="${'x'.repeat(2_200_000)}`), /2,000,000 characters/],
      'a value at the far edge': [() => sheetOf('<row><c r="XFD1"><v>1</v></c></row>'), /cell XFD1/],
      'deep nesting': [() => sheetOf('<a>'.repeat(200)), /nested over 100/],
      'rows out of order': [() => sheetOf('<row r="2"/><row r="1"/>'), /out of place/],
      'a text that is not there': [() => column('N', [raw('s', '<v>9</v>')]), /cell A2/],
    };
    for (const [name, [make, message]] of Object.entries(cases))
      it(name, async () => expect(await refusal(readShown(make()))).to.match(message));
  });
});
