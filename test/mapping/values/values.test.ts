import { expect } from 'chai';
import { picklistConverter } from '../../../src/mapping/values/picklists.js';
import { stringify } from 'csv-stringify/sync';
import { pinnedFormats } from '../../../src/mapping/values/formats.js';
import { prepare, refusal } from '../tables.js';

const column = (name, cells, options) =>
  prepare(stringify([[name, 'Phone__c'], ...cells.map((cell) => [cell, 'x'])]), options);

/** Loads the keys of `cases` as one column. A pattern stands for a bad cell, by its code and reason. */
async function check(name, cases, options) {
  const { rows, warnings } = await column(name, Object.keys(cases), options);
  Object.entries(cases).forEach(([cell, expected], index) => {
    const [value] = rows[index];
    if (expected instanceof RegExp) expect(`${value.code}: ${value.reason}`, cell).to.match(expected);
    else expect(value, cell).to.equal(expected);
  });
  return warnings;
}

describe('converting values', () => {
  describe('numbers', () => {
    it('reads decimal points, groups, signs and exponents, without floats', () =>
      check('Amount__c', {
        '1.50': '1.5',
        '1,234': '1234',
        '$1,234,567.89': '1234567.89',
        '12,34,567.5': '1234567.5',
        "1'234.5": '1234.5',
        '(1,200.00)': '-1200',
        '-$5': '-5',
        '5- USD': '-5',
        '−0.50': '-0.5',
        '-0.0': '0',
        '+007': '7',
        '.5': '0.5',
        '１２': '12',
        '1.2345678901234E13': '12345678901234',
        '1.23456789012345678e+17': '123456789012345678',
        '15E-4': '0.0015',
        '1,23,4': /not a number/,
        '12 apples': /not a number/,
        '5k': /not a number/,
        '1e999999': /not a number/,
        '1-2': /not a number/,
        '--5': /not a number/,
        '10²': /not a number/,
        '5%': /not a percent field/,
      }));

    it('reads decimal commas', () =>
      check('Amount__c', {
        1.234: '1234',
        '1.234,5 €': '1234.5',
        'EUR 1\u202f234,50': '1234.5',
        '1,234': '1.234',
        '1,5E3': '1500',
      }));

    it('reads percentages and whole numbers', async () => {
      await check('Rate__c', { '12.5%': '12.5', '7 %': '7', 0.125: '0.125', $5: /percent field/ });
      await check('Count__c', { '1,200': '1200', '3.0': '3', 2.5: /not a whole number/ });
      await check('Count__c', { '1.200': '1200' });
    });

    it('stops where two readings fit, or none fits all', async () => {
      expect(await refusal(column('Amount__c', ['5', '1.234']))).to.match(
        /"1.234" on line 3 can be read as 1.234 or 1234[^]*--decimal-separator/,
      );
      expect(await refusal(column('Amount__c', ['1.5', '2,5']))).to.match(
        /"1.5" on line 2, "2,5" on line 3[^]*--decimal-separator/,
      );
      expect(await refusal(column('Count__c', ['1.5', '2.125']))).to.include('--decimal-separator');
      await check('Amount__c', { 1.234: '1234', 1.5: /not a number with ","/ }, { decimalSeparator: ',' });
    });

    it('stops at mixed currencies', async () => {
      expect(await refusal(column('Amount__c', ['$5', '6', '7 €']))).to.include('"$5" on line 2 and "7 €" on line 4');
      expect(await refusal(column('Amount__c', ['$5', 'USD 6', 'CAD 7']))).to.include('different currencies');
    });
  });

  describe('dates and times', () => {
    it('reads dates that have one meaning', async () => {
      const spellings = [
        '2024-03-25',
        '2024/3/25',
        '20240325',
        '2024年3月25日',
        '25-Mar-24',
        'March 25th, 2024',
        'Mon, 25 Mar 2024',
        '25. März 2024',
        '25 de marzo de 2024',
        '2024-03-25 00:00:00',
        '2024-03-25T23:30:00-08:00',
      ];
      await check('Day__c', Object.fromEntries(spellings.map((text) => [text, '2024-03-25'])), {
        timeZone: 'Asia/Tokyo',
      });
    });

    it('fails what is no date', () =>
      check('Day__c', {
        '2024-02-29': '2024-02-29',
        '2023-02-29': /not a date/,
        '2024-04-31': /not a date/,
        '1699-12-31': /not a date/,
        '0000-00-00': /not a date/,
        soon: /not a date/,
        'March 2024': /not a date/,
        '2024-03-25 25:00': /not a date/,
        45376: /day number/,
      }));

    it('decides the order from the whole column', async () => {
      await check('Day__c', { '03/04/2026': '2026-04-03', '25.12.2026': '2026-12-25', '2026-01-02': '2026-01-02' });
      await check('Day__c', { '03/04/2026': '2026-03-04', '12/25/2026': '2026-12-25' });
      await check('Day__c', { '03/03/2026': '2026-03-03' });
    });

    it('stops where two orders fit, or none fits all', async () => {
      expect(await refusal(column('Day__c', ['2024-03-25', '03/04/2024']))).to.match(
        /line 3 can be read as 2024-04-03 or 2024-03-04[^]*--date-format DMY or --date-format MDY\./,
      );
      expect(await refusal(column('Day__c', ['25/03/2024', '03/25/2024']))).to.match(
        /line 2, .*line 3[^]*--date-format/,
      );
      expect(await refusal(column('Day__c', ['25/03/24']))).to.include('--date-format DMY or --date-format YMD');
      await check('Day__c', { '03/04/2024': '2024-04-03', '03/25/2024': /not a date \(DMY\)/ }, { dateFormat: 'DMY' });
    });

    it('takes a two-digit year only where conventions agree on the century', async () => {
      const warnings = await check('Day__c', {
        '6/15/19': '2019-06-15',
        '6/15/85': '1985-06-15',
        '6/15/45': /either century/,
      });
      expect(warnings).to.include('the year has two digits');
    });

    it('turns times with a zone into UTC', () =>
      check('Moment__c', {
        '2026-03-25T14:30:00Z': '2026-03-25T14:30:00.000Z',
        '2026-03-25T14:30:00.123+0000': '2026-03-25T14:30:00.123Z',
        '2026-03-25 00:30:00.1234567+05:30': '2026-03-24T19:00:00.123Z',
        '3/25/2026, 12:05 AM UTC': '2026-03-25T00:05:00.000Z',
        '25 Mar 2026 2 pm GMT-8': '2026-03-25T22:00:00.000Z',
        '2026-03-25 14:30 CST': /not a date/,
      }));

    it('needs a zone for times that name none', async () => {
      expect(await refusal(column('Moment__c', ['2026-03-25 14:30']))).to.match(/line 2[^]*--time-zone/);
      for (const timeZone of ['local', 'Berlin'])
        expect(await refusal(column('Moment__c', [], { timeZone }))).to.include('not a known time zone');
      await check('Moment__c', { '2026-03-25 14:30': '2026-03-25T09:00:00.000Z' }, { timeZone: '+05:30' });
      const cases = {
        '2026-01-15': '2026-01-14T23:00:00.000Z',
        '15.07.2026 12:00': '2026-07-15T10:00:00.000Z',
        '2026-03-29 01:59': '2026-03-29T00:59:00.000Z',
        '2026-03-29 02:30': /skipped/,
        '2026-03-29 03:00': '2026-03-29T01:00:00.000Z',
        '2026-10-25 02:30': /twice/,
      };
      await check('Moment__c', cases, { timeZone: 'Europe/Berlin' });
    });

    it('reads times of day', () =>
      check('Time__c', { '2:30 PM': '14:30:00.000Z', '09:05:01.5Z': '09:05:01.500Z', '24:30': /not a time/ }));

    it('gives the options on which all columns agree', async () => {
      const { formats } = await prepare('Day__c;Amount__c;Rate__c\n25.03.2026;1,5;2.5\n');
      expect(pinnedFormats(JSON.parse(JSON.stringify(formats)))).to.deep.equal({ dateFormat: 'DMY' });
    });
  });

  it('reads booleans', () =>
    check('Done__c', {
      TRUE: 'true',
      ' Yes': 'true',
      1: 'true',
      n: 'false',
      0: 'false',
      FALSCH: 'false',
      maybe: /not true or false/,
    }));

  it('takes a space that does not break, in a label, for a space', () => {
    const picklistValues = [{ value: 'W', label: 'Closed Won', active: true }];
    expect(picklistConverter({ picklistValues, restrictedPicklist: true })('closed\u00a0won')).to.equal('W');
  });

  it('reads picklist values and labels', async () => {
    await check('Colour__c', {
      R: 'R',
      g: 'G',
      ' red ': 'R',
      Blue: /several .*B1, B2/,
      Pink: /RESTRICTED_PICKLIST.*R, G/,
    });
    await check('Shade__c', { Green: 'G', Pink: 'Pink' });
    await check('Colours__c', {
      'Red; green;': 'R;G',
      'R;Red': 'R',
      'Red, Green': 'R;G',
      'Red;Pink': /RESTRICTED_PICKLIST/,
    });
  });

  it('gives an Id its 18 characters, and checks its object', async () => {
    await check('Account__c', {
      '001000000000abc': '001000000000abcAAA',
      '001000000000abcAAA': '001000000000abcAAA',
      '001000000000ABC': '001000000000ABCAA2',
      '001000000000abcaa2': '001000000000ABCAA2',
      '001000000000ABCAAA': '001000000000abcAAA',
      '001000000000aBcAAA': /MALFORMED_ID/,
      '001000000000abcZZZ': /MALFORMED_ID/,
      '003000000000abc': /another object.*Account \(001\)/,
      Acme: /MALFORMED_ID.*Account__r.Name/,
    });
    await check('WhoId', {
      '003P000001avB4l': '003P000001avB4lIAE',
      '00q5c000002whmcuaa': '00Q5C000002whmcUAA',
      '001000000000abc': /another object/,
    });
  });

  it("converts a lookup's value by the parent field's type", () =>
    check('Account__r.Number__c', { '1.2345678901234E13': '12345678901234', '#N/A': '#N/A' }));

  it('leaves text as it is', async () => {
    const same = ['00123', '123', ' a ', 'Null', '#1', '=1+1', '😀'.repeat(20), `${'a'.repeat(20)}  `];
    await check('Name', Object.fromEntries(same.map((text) => [text, text])));
  });

  it('fails text that is too long, damaged or a spreadsheet error', async () => {
    await check('Name', {
      ['a'.repeat(21)]: /STRING_TOO_LONG: 21 .* 20/,
      '#REF!': /spreadsheet/,
      '#DIV/0!': /spreadsheet/,
      'Caf\uFFFD': /replacement/,
    });
    await check('Name', { 'Caf\uFFFD': 'Caf\uFFFD' }, { encoding: 'utf-8' });
    await check('Email__c', { ' a@b.example ': 'a@b.example', none: /INVALID_EMAIL_ADDRESS/ });
  });

  it('refuses a record over the limit, but fails a cell over it alone', async () => {
    const page = 'a'.repeat(120_000);
    expect(await refusal(prepare(`Body__c,Page1__c,Page2__c,Page3__c\n${[page, page, page, page]}`))).to.match(
      /line 2: .*480,000/,
    );
    await check('Body__c', { [page.repeat(4)]: /STRING_TOO_LONG/ });
  });

  describe('blank and #N/A', () => {
    const upsert = { operation: 'upsert', externalId: 'Key__c' };
    const content = 'Key__c,Name,Done__c,OwnerId\n A , ,,\nB,#N/A,#N/A,\nC,#N/A,,\n';

    it('leaves a field alone or clears it, and says how often', async () => {
      const { rows, warnings } = await prepare(content, upsert);
      expect(rows.slice(0, 2)).to.deep.equal([
        ['A', '', '', ''],
        ['B', '#N/A', 'false', ''],
      ]);
      expect(warnings).to.match(/"Name": #N\/A clears the field in 2 of the rows, first on line 3/);
    });

    it('lets blanks clear on request, but not a field that cannot be empty', async () => {
      expect((await prepare(content, { ...upsert, blankClears: true })).rows[0]).to.deep.equal([
        'A',
        '#N/A',
        'false',
        '',
      ]);
    });

    it('fails a row that lacks its key or Id', async () => {
      const missing = { '': /MISSING_ARGUMENT/, '#N/A': /MISSING_ARGUMENT/ };
      await check('Key__c', missing, { ...upsert, blankClears: true });
      await check('Id', missing, { operation: 'update', blankClears: true });
      await check('Id', { ...missing, '': '' }, { operation: 'upsert', externalId: 'Id', blankClears: true });
    });

    it('only warns of an empty required field', async () => {
      const { rows, warnings } = await prepare('LastName,Email\n,a@b.example\n', { object: 'Contact' });
      expect(rows).to.deep.equal([['', 'a@b.example']]);
      expect(warnings).to.match(/"LastName": this required field is empty in 1 of the rows/);
    });
  });
});
