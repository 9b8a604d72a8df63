import { expect } from 'chai';
import { rewritesAmong } from '../../../src/run/corrections/rewrittenCells.js';

const text = { field: { type: 'string', length: 80 } };
const amount = { field: { type: 'double' }, decimalSeparator: '.' };
const day = { field: { type: 'date' } };
const dayFirst = { ...day, dateFormat: 'DMY' };
const grade = { field: { type: 'picklist', restrictedPicklist: true, picklistValues: [{ value: '1' }] } };

const isRewrite = ([before, after, facts = text]) => rewritesAmong([{ before, after, facts }]).length === 1;

describe('telling a correction from what a spreadsheet does', () => {
  it('knows the rewrites', () => {
    const rewrites = [
      ['007001', '7001'],
      [' 007 ', '7'],
      ['+4930123456', '4930123456'],
      ['004915112345678', '4.91511E+12'],
      ['12345678901234567', '1,23457E+16'],
      ['1234567890123456789', '1234567890123450000'],
      ['1234567890123456789', '1234567890123460000'],
      ['1000000000000001', '1E+15'],
      ['12E3', '1.20E+04'],
      ['12E3', '12000'],
      ['1.10', '1.1'],
      ['2.00', '2'],
      ['.5', '0.5'],
      ['(500)', '-500'],
      ['1.5', '1,5', amount],
      ['0.123456789012345', '0.123456789', amount],
      ['-122.419415512', '-122.4194155', amount],
      ['0.00000000012', '1.2E-10', amount],
      ['$1200', '$1,200.00 ', amount],
      ['true', 'TRUE'],
      ['False', 'FALSCH'],
      ['2027-03-04', '3/4/2027', day],
      ['2027-03-04', '04.03.2027', day],
      ['1945-03-04', '3/4/45', day],
      ['04/03/2027', '4/3/2027', dayFirst],
      ['4 March 2027', '4-Mar-27'],
      ['2027-03-04 13:30:45', '3/4/2027 13:30'],
      ['2027-03-04 13:30:45', '3/4/2027 1:30:45 PM'],
      ['2027-03-04 00:00:00', '3/4/2027'],
      ['09:05:00', '9:05'],
      ['10:30:45.123', '30:45.1'],
      ['1-2', '2-Jan'],
      ['SEPT2', '2-Sep'],
      ['2027-03', 'Mar-27'],
      ['3/4', '03/04/27'],
      ['1/2', '2027-02-01'],
      ['1.5', '2027-05-01', amount],
      ['March 2027', '2027-03-01'],
      ['9 AM', '09:00:00 AM'],
      ['0:0:1.5', '00:00:01.50'],
      ['Wahr', 'TRUE'],
      ['52.520008', '52.520.008', amount],
      ['-1234567.891', '-1234567891', amount],
      ['0.001', '1', amount],
      ['1234,567', '1,234,567'],
      ['one\r\ntwo', 'one\ntwo'],
      ['Łódź', '?ód?'],
    ];
    expect(rewrites.filter((change) => !isRewrite(change))).to.deep.equal([]);
  });

  it('lets real corrections count', () => {
    const corrections = [
      ['007001', '7002'],
      ['7001', '007001'],
      ['007001', '07001'],
      ['007001', ''],
      ['4930123456', '+4930123456'],
      ['12345678901', '12345678900'],
      ['1.23457E+13', '12345700000000'],
      ['415 555 123', '415555123'],
      ['007001', '7001', { field: { type: 'string', length: 4 } }],
      ['01', '1', grade],
      ['1.5', '2', amount],
      ['3.14159265358979', '3.14', amount],
      ['1.500', '1500', amount],
      ['1,5', '1.5', amount],
      ['1,200', '1.2', amount],
      ['5%', '5', amount],
      ['EUR 5', 'USD 5', amount],
      ['true', 'FALSE'],
      ['yes', 'TRUE'],
      ['acme', 'ACME'],
      ['3/4', '2027-03-04', day],
      ['3/4', '2027-03-05'],
      ['March 2027', '2027-03-15'],
      ['9 AM', '21:00'],
      ['1234.567', '1234567', { field: { type: 'int' } }],
      ['12.50', '1250', amount],
      ['soon', '3/4/2027', day],
      ['2027-02-30', '2/28/2027', day],
      ['2027-03-04', '2027-04-03', day],
      ['04/03/2027', '03/04/2027', dayFirst],
      ['03/25/2027', '2027-03-25', dayFirst],
      ['03/25/2027', '25/03/2027', dayFirst],
      ['4/3/45', '4/3/1945', dayFirst],
      ['2027-03-04 10:30', '2027-03-04 10:30Z'],
      ['2027-03-04 10:30', '3/4/2027 11:30'],
      ['2027-03-04 10:30', '2027-03-04'],
    ];
    expect(corrections.filter(isRewrite)).to.deep.equal([]);
  });

  it('takes 1.500 as 1500 for a rewrite where the row was mended elsewhere, or another cell has lost its point', () => {
    const rewritten = (...changes) =>
      rewritesAmong(changes.map(([line, before, after]) => ({ line, before, after, facts: amount }))).map(
        ({ before }) => before,
      );
    expect(rewritten([2, '1.500', '1500'], [3, 'x', '7'])).to.deep.equal([]);
    expect(rewritten([2, '1.500', '1500'], [2, 'x', '7'], [3, '2.250', '2250'])).to.deep.equal(['1.500', '2.250']);
    expect(rewritten([2, '1.500', '1500'], [3, '0.125', '125'])).to.deep.equal(['1.500', '0.125']);
  });

  it('takes a date in the other order than the rest for a correction', () => {
    const changes = [
      ['2027-03-25', '3/25/2027'],
      ['2027-03-05', '3/5/2027'],
      ['2027-03-04', '4/3/2027'],
    ].map(([before, after]) => ({ before, after, facts: day }));
    expect(rewritesAmong(changes)).to.deep.equal(changes.slice(0, 2));
  });
});
