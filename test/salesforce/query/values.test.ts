import { expect } from 'chai';
import * as fc from 'fast-check';
import { BULK_LIMIT, inLists, literalsOf, REST_LIMIT } from '../../../src/salesforce/query/inLists.js';
import { plainDecimal } from '../../../src/model/decimals.js';

describe('plain decimals', () => {
  it('keeps every digit, and drops exponents and trailing zeros', () => {
    const spellings = {
      '1.2345678901234E13': '12345678901234',
      '1.23456789012345678E17': '123456789012345678',
      '9.12260031E8': '912260031',
      '1.0E7': '10000000',
      '-1.50e-3': '-0.0015',
      '640.0': '640',
      '-0.0': '0',
      100: '100',
      '': '',
    };
    for (const [sent, plain] of Object.entries(spellings)) expect(plainDecimal(sent), sent).to.equal(plain);
  });

  it('keeps the value of any number', () => {
    const property = fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (number) => {
      const plain = plainDecimal(number.toExponential());
      return Number(plain) === number && /^-?(0|[1-9]\d*)(\.\d*[1-9])?$/.test(plain);
    });
    return fc.assert(property, { seed: 1 });
  });
});

describe('IN lists', () => {
  const literals = (field, values) => [...literalsOf(field, '001', values)];

  it('quotes by type, and leaves out what the field cannot hold', () => {
    expect(literals({ type: 'string' }, ["O'Neil\\", '', '00123'])).to.deep.equal(["'O\\'Neil\\\\'", "'00123'"]);
    expect(literals({ type: 'double' }, ['-1.5', '1) OR (Id != null'])).to.deep.equal(['-1.5']);
    expect(literals({ type: 'int' }, ['7', '7.5'])).to.deep.equal(['7']);
    expect(literals({ type: 'date' }, ['2024-03-25', 'TODAY'])).to.deep.equal(['2024-03-25']);
    expect(literals({ type: 'id' }, ['001000000000abcAAA', '003000000000abcAAA', 'soon'])).to.deep.equal([
      "'001000000000abcAAA'",
    ]);
  });

  it('follows the field in telling repeats', () => {
    expect(literals({ type: 'string' }, ['ab', 'AB', 'ab'])).to.deep.equal(["'ab'"]);
    expect(literals({ type: 'string', caseSensitive: true }, ['ab', 'AB', 'ab'])).to.deep.equal(["'ab'", "'AB'"]);
    expect(literals({ type: 'id' }, ['001000000000abc', '001000000000ABC'])).to.have.length(2);
  });

  it('puts every value in one list, and keeps each request within its limit', () => {
    const query = (list) => `SELECT Id FROM Account WHERE Key__c IN (${list.join(',')})`;
    const property = fc.property(fc.string({ unit: 'grapheme', maxLength: 60, size: 'max' }), (text) => {
      const values = Array.from({ length: 3000 }, (_, index) => `${text}${index}`);
      const all = literals({ type: 'string' }, values);
      const forRest = [...inLists(all, query([]), REST_LIMIT)];
      const forBulk = [...inLists(all, query([]), BULK_LIMIT)];
      expect(all).to.have.length(values.length);
      expect(forRest.flat().join()).to.equal(all.join());
      expect(forBulk.flat().join()).to.equal(all.join());
      const sent = (list) => new URL(`https://example.com/?q=${encodeURIComponent(query(list))}`).search;
      expect(Math.max(...forRest.map((list) => sent(list).length))).to.be.below(14_000);
      expect(Math.max(...forBulk.map((list) => query(list).length))).to.be.below(100_000);
    });
    return fc.assert(property, { seed: 1, numRuns: 10 });
  });
});
