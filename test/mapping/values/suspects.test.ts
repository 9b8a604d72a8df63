import { expect } from 'chai';
import { stringify } from 'csv-stringify/sync';
import { resolveTarget } from '../../../src/mapping/columns/resolveTarget.js';
import { isGarbled } from '../../../src/mapping/values/garbled.js';
import { nearestNames } from '../../../src/salesforce/describe.js';
import { fileOf, prepare, refusal } from '../tables.js';

const table = (name, cells) => stringify([[name, 'Phone__c'], ...cells.map((cell) => [cell, 'x'])]);

/** The column's values, with a bad cell as its code and reason. */
async function valuesOf(name, cells, options) {
  const { rows } = await prepare(table(name, cells), options);
  return rows.map(([value]) => (value.code ? `${value.code}: ${value.reason}` : value));
}
const valueOf = async (name, cell, options) => (await valuesOf(name, [cell], options))[0];
const upsert = { operation: 'upsert', externalId: 'Key__c' };
const NULLS = ['NULL', 'null', '\\N', 'NaN'];

describe('cells that other programs have left their mark on', () => {
  it('reads a word for nothing as a blank where it can be no value', async () => {
    for (const name of ['Amount__c', 'Day__c', 'Done__c', 'Account__c', 'Email__c', 'Colour__c'])
      expect(await valuesOf(name, NULLS), name).to.deep.equal(['', '', '', '']);
    expect(await valueOf('Amount__c', 'NULL', { blankClears: true })).to.equal('#N/A');
    expect((await prepare('Id,Name\nNULL,a')).rows).to.deep.equal([['a']]);
  });

  it('suspects such a word in text, a key or a lookup', async () => {
    for (const word of NULLS) expect(await valueOf('Name', word)).to.match(/^SUSPECT_VALUE.*--null-token.*--verbatim/);
    expect(await valueOf('Key__c', 'NULL', upsert)).to.match(/^SUSPECT_VALUE/);
    expect(await valueOf('Id', 'NULL', { operation: 'upsert', externalId: 'Id' })).to.match(/^SUSPECT_VALUE/);
    expect(await valueOf('Account__r.Name', 'NULL')).to.match(/^SUSPECT_VALUE/);
    expect(await valuesOf('Name', ['Null', 'Nan', 'NULLS'])).to.deep.equal(['Null', 'Nan', 'NULLS']);
  });

  it('reads the named tokens as blanks', async () => {
    const nullTokens = ['NULL', '-'];
    expect(await valuesOf('Name', ['NULL', ' - ', 'Null'], { nullTokens })).to.deep.equal(['', '', 'Null']);
    expect(await valueOf('Key__c', 'NULL', { ...upsert, nullTokens })).to.match(/^MISSING_ARGUMENT/);
  });

  it('stops at more than one in a hundred, but never for a single cell', async () => {
    const cells = (suspects, all) => Array.from({ length: all }, (_, at) => (at < suspects ? 'NULL' : 'a'));
    expect((await valuesOf('Name', cells(2, 200))).filter((value) => value === 'a')).to.have.length(198);
    expect((await valuesOf('Name', cells(1, 2)))[1]).to.equal('a');
    expect(await refusal(prepare(table('Name', cells(2, 199))))).to.match(
      /"Name": 2 of 199 cells are suspect, such as "NULL" on line 2.*--null-token NULL/,
    );
  });

  it('takes verbatim columns and constants as they are', async () => {
    const cells = ['NULL', '1.23457E+13', 'MÃ¼ller', '="007"', '\u200Ba'];
    for (const verbatim of [true, ['key__c']])
      expect(await valuesOf('Key__c', cells, { ...upsert, verbatim })).to.deep.equal(cells);
    expect(await valueOf('Name', 'NULL', { verbatim: ['Key__c'] })).to.match(/^SUSPECT_VALUE/);
    expect((await prepare('Name\na\nb', { constants: { Key__c: 'NULL' } })).rows[1]).to.deep.equal(['b', 'NULL']);
  });

  it('fails a shortened number in text and keys, and reads it in an amount', async () => {
    for (const name of ['Name', 'Account__r.Number__c'])
      for (const cell of ['1,23457E+13', '1.2345E+016', '1E+020'])
        expect(await valueOf(name, cell)).to.match(/^SUSPECT_VALUE.*digits are lost/);
    for (const fromPython of ['1.23457e+13', '1e+16'])
      expect(await valueOf('Name', fromPython)).to.match(/^SUSPECT_VALUE/);
    expect(await valuesOf('Name', ['12e+45', '1e16'])).to.deep.equal(['12e+45', '1e16']);
    expect(await valueOf('Amount__c', '1.23457E+13')).to.equal('12345700000000');
  });

  it("fails LibreOffice's numbered errors, and no text that only resembles one", async () => {
    for (const name of ['Name', 'Account__r.Number__c'])
      for (const cell of ['Err:502', ' Err:522 '])
        expect(await valueOf(name, cell)).to.match(/^SUSPECT_VALUE.*formula/);
    const others = ['Err:404', 'Err:5021', 'Err: 502', 'Ref:502'];
    expect(await valuesOf('Name', others)).to.deep.equal(others);
    expect(await valueOf('Name', 'Err:502', { verbatim: true })).to.equal('Err:502');
  });

  it('tells garbled text from accented text', async () => {
    const misread = (text) => new TextDecoder('windows-1252').decode(Buffer.from(text));
    for (const text of ['Müller', 'JOSÉ', 'SÃO', 'ESPAÑA', 'it’s', '5 €', '£5', 'Łódź', 'Иван', '東京', 'Việt', '😀']) {
      expect(isGarbled(misread(text)), text).to.equal(true);
      expect(isGarbled(Buffer.from(text).toString('latin1')), text).to.equal(true);
      expect(isGarbled(text), text).to.equal(false);
    }
    const real = ['SÃO PAULO', '“IRMÃ”', 'UMEÅ’s', '„Fuß“', 'VÝŠKA', '«\u00A0voilà\u00A0»', 'CAFÉ®', 'café…”', 'Ø½"'];
    expect(real.filter(isGarbled)).to.deep.equal([]);
    expect(await valueOf('Name', 'MÃ¼ller')).to.match(/^SUSPECT_VALUE: garbled/);
  });

  it('knows text that Excel on a Mac has garbled', () => {
    const misread = (text) => new TextDecoder('macintosh').decode(Buffer.from(text));
    const texts = ['Müller', 'José', 'JOSÉ', 'São', 'España', 'Köln', 'García', 'Søren', 'it’s', 'a – b'];
    expect(texts.map(misread).filter((text) => !isGarbled(text))).to.deep.equal([]);
    expect(['√2', 'a√π', 'x√∑y', 'ok√', '√équipe', '‚Äpfel‘'].filter(isGarbled)).to.deep.equal([]);
  });

  it("unwraps Excel's text formula", async () => {
    const values = await valuesOf('Name', ['="00123"', '="a""b"', '=""', '="a"&"b"']);
    expect(values).to.deep.equal(['00123', 'a"b', '', '="a"&"b"']);
    expect(await valueOf('Amount__c', '="12"')).to.equal('12');
  });

  it('drops what cannot be seen at the edges of keys, Ids and lookups only', async () => {
    const cells = ['\u200BA1', 'A1\uFEFF', '\u00A0A1\u200E '];
    for (const name of ['Key__c', 'Account__r.Name'])
      expect(await valuesOf(name, cells)).to.deep.equal(['A1', 'A1', 'A1']);
    expect(await valueOf('Id', 'a00000000000001\u200B', { operation: 'delete' })).to.equal('a00000000000001AAA');
    expect(await valueOf('Body__c', cells[0])).to.equal(cells[0]);
  });

  it('reads the empty Id as a blank', async () => {
    const cells = ['000000000000000AAA', '000000000000000'];
    expect(await valuesOf('Account__c', cells, { verbatim: true })).to.deep.equal(['', '']);
    expect(await valuesOf('Name', cells)).to.deep.equal(cells);
  });

  it("reads the accounting format's zero, and not a bare dash", async () => {
    expect(await valuesOf('Amount__c', ['$-', ' $ -   ', '– $'])).to.deep.equal(['0', '0', '0']);
    expect(await valueOf('Amount__c', '-')).to.match(/accounting format/);
  });

  it("lets a field's range settle the decimal separator", async () => {
    expect(await valuesOf('BillingLatitude', ['48.858', '-1.352'])).to.deep.equal(['48.858', '-1.352']);
    expect(await valueOf('BillingLatitude', '48,858')).to.equal('48.858');
    expect(await valueOf('Share__c', '12.125')).to.equal('12.125');
  });

  it('does not take a number that is too large for a small one', async () => {
    expect(await refusal(prepare(table('Floors__c', ['1,500'])))).to.include('--decimal-separator');
    expect(await refusal(prepare(table('Price__c', ['1,200', '999,999'])))).to.include('--decimal-separator');
    expect(await valuesOf('Share__c', ['1,500', '2.5'])).to.deep.equal(['1500', '2.5']);
  });

  it('splits a multi-select list at commas when each part is a value and the whole is not', async () => {
    const values = await valuesOf('Shades__c', ['Red, Green', 'Red, Green and Gold', 'Red, Teal', 'Teal;red,G']);
    expect(values).to.deep.equal(['R;G', 'Red, Green and Gold', 'Red, Teal', 'Teal;R;G']);
  });

  it('counts the values that an unrestricted picklist lacks', async () => {
    const { notes } = await prepare('Shade__c,Shades__c\nred,Red;Teal\nPink,"Red, Green"\nPink,\nMauve,');
    expect(notes[0]).to.match(/Shade__c.*: "Pink" \(2\), "Mauve" \(1\)\.$/);
    expect(notes[1]).to.match(/Shades__c.*: "Teal" \(1\)\.$/);
  });

  it('takes a state code that several countries have', async () => {
    expect(await valuesOf('State__c', ['wa', 'Western Australia'])).to.deep.equal(['WA', 'WA']);
  });
});

describe('odd column names', () => {
  it('offers no short name for another', () => {
    expect(nearestNames('ZIP', ['Id', 'Name'])).to.deep.equal([]);
    expect(nearestNames('Nmae', ['Id', 'Name'])).to.deep.equal(['Name']);
  });

  it('looks for the nearest names only when a fault is shown', async () => {
    let searches = 0;
    const field = {
      name: 'Name',
      label: 'Name',
      get relationshipName() {
        searches++;
        return null;
      },
    };
    const fault = await resolveTarget('Nmae', { name: 'Memo__c', fields: [field] }, undefined);
    expect(searches).to.equal(0);
    expect(fault.reason).to.include('Did you mean Name?');
  });

  it('maps a column named __proto__', async () => {
    const columns = JSON.parse('{"__proto__":"Amount__c"}');
    for (const options of [{ columns }, { mapping: fileOf('__proto__=Amount__c', 'sdl') }])
      expect((await prepare('__proto__,Name\n"1,5",a\n1.234,b', options)).rows[1][0]).to.equal('1234');
  });
});
