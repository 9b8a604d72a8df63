import { expect } from 'chai';
import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { openFile } from '../../src/source/openFile.js';
import { escapeFormula, unescapeFormula } from '../../src/source/formulaEscape.js';
import { fileOf, refusal } from '../mapping/tables.js';

/** The header, then each row with its line in front. */
async function read(content, options) {
  const file = await openFile(fileOf(content), options);
  const rows = [];
  await file.read((cells, line, result) => rows.push([line, ...cells, ...(result ? [result] : [])]));
  return [file.header, ...rows];
}
const bytes = (text) => Buffer.from(text, 'latin1');
const isColumnName = (text) => ['Id', 'Name', 'Phone', 'Email'].includes(text);

describe('reading a CSV file', () => {
  const forms = {
    'a byte-order mark before a quoted header': ['\uFEFF"Name",City\nA,B', 2],
    'UTF-16LE with tabs': [Buffer.from('\uFEFFName\tCity\r\nA\tB\r\n', 'utf16le'), 2],
    'UTF-16BE': [Buffer.from('\uFEFFName,City\nA,B', 'utf16le').swap16(), 2],
    'old Mac line endings': ['Name|City\rA|B\r', 2],
    'a sep= line': ['sep=;\r\nName;City\r\nA;B\r\n', 3],
    'a title with a comma and quotes': ['"Big" shops, all\nQ1\n\nName;City\nA;B\n', 5],
    'a title padded by a spreadsheet': ['Shops,\n,\nName,City\nA,B\n', 4],
    'doubled returns': ['Name,City\r\r\nA,B\r\r\n', 3],
    'blank rows': ['\n\nName,City\n,\n  \nA,B\n,,,\n\x1a', 6],
    'a code fence': ['```csv\nName,City\nA,B\n```\n', 3],
    'trailing empty columns': ['Name,City,,\nA,B\n', 2],
    'trailing delimiters on rows alone': ['Name,City\nA,B,,\n', 2],
    'an empty first column': [',Name,City\n,A,B\n', 2],
    'a space after a closing quote': ['Name,City\n"A" ,"B" ', 2],
    'spaces around delimiters': [' Name , "City"\nA, "B" \n', 2],
    "a Salesforce report's footer": [
      'Name,City\nA,B\n\n\n"Shops"\n"Copyright (c) 2000-2026 salesforce.com, inc. All rights reserved."\n"Org"\n',
      2,
    ],
  };
  for (const [form, [content, line]] of Object.entries(forms)) {
    it(`takes ${form}`, async () => {
      for (const options of [{}, { isColumnName }]) {
        expect(await read(content, options)).to.deep.equal([
          ['Name', 'City'],
          [line, 'A', 'B'],
        ]);
      }
    });
  }

  it('takes a short report whose totals are labelled in a column without a name', async () => {
    const footer = ',Total,Sum,3\n,,Count,2\n,,,\n,"Copyright © 2000-2026 salesforce.com, inc. All rights reserved.",,';
    expect(await read(`,Name,,Revenue\n,a,,1\n,b,,2\n${footer}`)).to.deep.equal([
      ['Name', 'Revenue'],
      [2, 'a', '1'],
      [3, 'b', '2'],
    ]);
  });

  it('counts physical lines, and leaves breaks in quotes alone', async () => {
    expect(await read('Name\r\n"a\r\nb"\n\r\n"c\nd\re"\rf')).to.deep.equal([
      ['Name'],
      [2, 'a\r\nb'],
      [5, 'c\nd\re'],
      [8, 'f'],
    ]);
  });

  it('keeps a quote in the middle of an unquoted cell', async () => {
    expect(await read('Name,Size\ndisk,5" wide\nb,c')).to.deep.equal([
      ['Name', 'Size'],
      [2, 'disk', '5" wide'],
      [3, 'b', 'c'],
    ]);
  });

  it('reads the text formula by which Excel keeps zeros as one cell', async () => {
    const rows = ['="00123",x', '"=""00123""",x', '="a,b",="c""d" ', '"a,=""1"",b",="" ', '5" disk ,y '];
    expect((await read(`A,B\n${rows.join('\n')}`)).slice(1)).to.deep.equal([
      [2, '="00123"', 'x'],
      [3, '="00123"', 'x'],
      [4, '="a,b"', '="c""d"'],
      [5, 'a,="1",b', '=""'],
      [6, '5" disk ', 'y '],
    ]);
    expect((await read('A ; B\n ="0;1" ; 5" disk \n'))[1]).to.deep.equal([2, '="0;1"', '5" disk']);
  });

  it('takes rows that a spreadsheet has padded to its full width', async () => {
    const padding = ','.repeat(16_382);
    expect(await read(`A,B${padding}\n1,2${padding}\n`)).to.deep.equal([
      ['A', 'B'],
      [2, '1', '2'],
    ]);
  });

  it('tells whether the whole header is in quotes', async () => {
    const isQuoted = async (content) => (await openFile(fileOf(content))).isQuoted;
    expect(await isQuoted('\uFEFF"Id";"Name"\r\n1;2')).to.equal(true);
    expect(await isQuoted('[{"Id":"1","Amount":"1.125"}]')).to.equal(true);
    expect(await isQuoted('[{"Id":1,"Amount":"1.125"}]')).to.equal(false);
    expect(await isQuoted('"Id",Name\n"1","2"')).to.equal(false);
  });

  it('tells a title from the header of one column by its name', async () => {
    expect(await read('To delete\nId\n1\n', { isColumnName })).to.deep.equal([['Id'], [3, '1']]);
    expect(await read('Name\na;b\nc;d\n', { isColumnName })).to.deep.equal([['Name'], [2, 'a;b'], [3, 'c;d']]);
  });

  it('says what it left out above the header', async () => {
    const { warnings } = await openFile(fileOf('Shops\n\nName,City\nA,B\n'));
    expect(warnings.join()).to.match(/header is on line 3.*"Shops"/);
  });

  it('does not take a row for the header because its values are field names', async () => {
    expect((await read('Kunde,Quelle,Art\nA,Phone,Email\n', { isColumnName }))[0]).to.deep.equal([
      'Kunde',
      'Quelle',
      'Art',
    ]);
    expect((await read('Name,Quelle\nPhone,Email\n', { isColumnName }))[0]).to.deep.equal(['Name', 'Quelle']);
  });

  it('keeps last rows that only look like a footer', async () => {
    expect(await read('Name,City\nA,B\n\nC,\n')).to.have.length(3);
  });

  it('names a nameless column that has values', async () => {
    expect(await read(',Name\n0,A\n')).to.deep.equal([
      ['Column 1', 'Name'],
      [2, '0', 'A'],
    ]);
  });

  it('decodes the encoding that it is told', async () => {
    expect((await read(bytes('Name\nCaf\xE9 \x80\n'), { encoding: 'windows-1252' }))[1]).to.deep.equal([2, 'Café €']);
    expect((await read(bytes('Name\n\x93\x8c\x8b\x9e\n'), { encoding: 'shift_jis' }))[1]).to.deep.equal([2, '東京']);
  });

  it('passes over an assumed encoding for a file of valid UTF-8, unless it is to be taken verbatim', async () => {
    const assumed = { assumedEncoding: 'latin1' };
    const late = `Name\n${'a\n'.repeat(40_000)}Müller`;
    const lastCell = async (content, options) => (await read(content, options)).at(-1)[1];
    expect(await lastCell(late, assumed)).to.equal('Müller');
    expect(await lastCell(bytes(late), assumed)).to.equal('Müller');
    expect(await lastCell('Name\n東京', { assumedEncoding: 'shift_jis' })).to.equal('東京');
    expect(await lastCell(Buffer.from('Name\nA', 'utf16le'), { assumedEncoding: 'utf-16le' })).to.equal('A');
    expect(await lastCell('Name\nü', { ...assumed, verbatim: true })).to.equal('Ã¼');
    expect(await lastCell('Name\nü', { ...assumed, encoding: 'latin1' })).to.equal('Ã¼');
    expect(await lastCell('Name\nü', { assumedEncoding: 'utf-8', encoding: 'latin1' })).to.equal('ü');
    expect((await openFile(fileOf('Name\nA'), assumed)).encoding).to.equal('utf-8');
    expect(await refusal(read('Name\nA', { assumedEncoding: 'klingon' }))).to.include('not a known encoding');
  });

  const faults = {
    'bytes that are not UTF-8': [bytes('Name\nCaf\xE9\n'), /line 2: .*utf-8[^]*--encoding/],
    'such bytes far down': [bytes(`Name\r\n${'a\r\n'.repeat(100_000)}\xE9`), /line 100002:/],
    'UTF-16 with no mark': [Buffer.from('Name\nA\n', 'utf16le'), /--encoding utf-16le/],
    'an empty file': ['\n \n', /no header/],
    'text after a closing quote': ['Name\n"The ""Big"" Shop"\n"Bad" Shop\n', /line 3, column 1 \("Name"\)/],
    'text straight after a closing quote': [
      'A,B\n5" disk,x\n\n1,"Bad"Shop\n',
      /line 4, column 2 \("B"\): the cell has text/,
    ],
    'two quoted texts in a cell': ['A,B\n1,"a" "b"\n', /line 2, column 2/],
    'a quote that only a later row closes': ['A,B\n1,"a\n2,"b"\n', /line 2, column 2/],
    'a formula that only starts with text': ['A,B\n1,="a,"&"b"\n', /line 2, column 2/],
    'the first of two faults': [`A,B\n${'1,2\n'.repeat(30)}3\n6,"a"b\n`, /line 32: the row ends/],
    'the first row of a million delimiters': [
      `A,B\n1,2\n${`${','.repeat(1_900_000)}\n`.repeat(3)}`,
      /line 3: .* over 16,384 cells/,
    ],
    'a header of a million delimiters': [`A${','.repeat(1_000_000)}"B"\n1`, /line 1: .* over 16,384 cells/],
    'an unclosed quote': ['A,B\r\n"x\r\ny","z\r\n1,2\r\n', /line 3, column 2 \("B"\): a quote opens/],
    'an unclosed quote in the header': ['"A,B\n1,2\n', /line 1, column 1: a quote opens/],
    'a quote after a space': ['A,B,C\n1, "x,y"\n', /line 2, column 2/],
    'a short row': ['A,B,C\n1,2,3\n1,2\n', /line 3: .* "C" is missing/],
    'a long row': ['A,B\n1,2\n1,2,3\n4,5\n', /line 3, column 3: .* "3"/],
    'a repeated header': ['A,B\n1,2\n\uFEFFA,B\n', /line 3: the header is repeated/],
    'over 5,000 columns': [Array.from({ length: 5001 }, (_, index) => `c${index}`).join(), /5001 columns/],
    'a row of endless delimiters': [`A,B\n${','.repeat(2_200_000)}`, /line 2, .* over 2,000,000/],
  };
  for (const [fault, [content, expected]] of Object.entries(faults)) {
    it(`stops at ${fault}`, async () => expect(await refusal(read(content))).to.match(expected));
  }

  it('gives up on an unclosed quote without reading to the end', async () => {
    const content = bytes(`A,B\n"1,2\n${'3,4\n'.repeat(700_000)}\xE9`);
    expect(await refusal(read(content))).to.match(/line 2, column 1 \("A"\): a quote opens/);
  });

  it('shows no control character in a message', async () => {
    expect(await refusal(read('A,B\n1,2\n1,2,\x1b[2J\x9b\n3,4'))).to.include('"\\u001b[2J\\u009b"');
  });

  it('rejects with what the row handler throws', async () => {
    const file = await openFile(fileOf('A\n1\n'));
    const stop = () => {
      throw new Error('enough');
    };
    expect(await refusal(file.read(stop))).to.equal('enough');
  });

  it('skips the sf__ columns of a result file, and undoes its escapes', async () => {
    const content = "Name,sf__Size__c,sf__Line,sf__Id,sf__Error\n'=1+1,2,7,001x,\n";
    const result = { line: 7, id: '001x', run: '', orgId: '', error: '' };
    expect(await read(content)).to.deep.equal([
      ['Name', 'sf__Size__c'],
      [2, '=1+1', '2', result],
    ]);
    expect((await read(content, { keepResultId: true }))[1]).to.deep.equal([2, '=1+1', '2', '001x', result]);
    expect((await read("sf__Id,Name\n001x,'=1\n"))[1]).to.deep.equal([2, "'=1"]);
  });

  it('finds every row and its line, wherever the pieces of a large file end', async () => {
    const cell = fc.string({
      unit: fc.constantFrom('a', 'é', '😀', '"', ',', '\r\n', '\n', '\ra', ' ', '='),
      maxLength: 6,
    });
    const rows = (await fc.sample(fc.tuple(cell, cell), { seed: 5, numRuns: 20_000 })).map((cells) => ['k', ...cells]);
    let line = 2;
    const expected = rows.map((cells) => {
      const numbered = [line, ...cells];
      line += cells.join().split(/\r\n?|\n/).length;
      return numbered;
    });
    const text = stringify([['A', 'B', 'C'], ...rows], { record_delimiter: '\r\n', quoted_match: /[\r\n]/ });
    expect((await read(text)).slice(1)).to.deep.equal(expected);
  });
});

describe('the formula escape', () => {
  it('guards what a spreadsheet would run, and nothing else', () => {
    for (const cell of ['=1+1', '+49 30', '-1+1', '@SUM(A1)', '\tx', ' =1', '＝1'])
      expect(escapeFormula(cell)).to.equal(`'${cell}`);
    expect(escapeFormula('\t=1')).to.equal("'\t'=1");
    for (const cell of ['', '-12.5', '-1,200.50', "'tis", 'a=b']) expect(escapeFormula(cell)).to.equal(cell);
  });

  it('is undone exactly', async () => {
    const text = fc.string({
      unit: fc.constantFrom("'", '=', '-', '+', '@', '1', '.', 'e', ' ', '\t', '\n', ';', '('),
    });
    await fc.assert(
      fc.property(text, (cell) => unescapeFormula(escapeFormula(cell)) === cell),
      { seed: 5, numRuns: 5000 },
    );
  });
});
