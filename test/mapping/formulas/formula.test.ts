import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { compileFilter, compileFormula } from '../../../src/mapping/formulas/formula.js';
import { FUNCTIONS } from '../../../src/mapping/formulas/parser.js';
import { BadCell } from '../../../src/mapping/values/badCell.js';
import { seededRandom } from '../../../src/simulator/random.js';
import { numberCell } from '../../../src/source/typedCell.js';

const ROW = {
  A: ' Acme ',
  N: '1,234.50',
  Blank: '',
  'Last Name': "O'Brien",
  'Account.Name': 'Edge',
  Date: '31/01/2024',
  Share: numberCell('0.15', '15%', '%'),
};
const clock = { now: '2026-03-01T23:30:00.500Z', zone: 'Europe/Berlin' };
const setting = (row, step) => ({ step: { name: 'deals', ...step }, header: Object.keys(row), clock });

function resultOf(formula, row = ROW, step = {}) {
  const result = compileFormula('F', formula, setting(row, step)).run(Object.values(row));
  return result instanceof BadCell ? `fails: ${result.reason}` : result;
}

describe('formulas', () => {
  const results = {
    text: {
      [`upper(a) & ' / ' & [Last Name] & Blank & Account.Name`]: "ACME / O'BrienEdge",
      [`"it's" + '\\'' /* one */ /* two */ & BR()`]: "it's'\n",
      [`LEFT('a😀b', 2) & RIGHT('abc', 0) & MID('abcd', 2, 2) & LEFT('a', -1)`]: 'a😀bc',
      [`LPAD('7', 3, '0') & RPAD('abc', 2) & LPAD(Blank, 3, '0')`]: '007ab',
      [`SUBSTITUTE('a.b.c', '.', '$&') & INITCAP('jean-ÉMILE') & REVERSE('ab')`]: 'a$&b$&cJean-Émileba',
      [`FIND('b', 'abab', 3) + FIND('x', 'a') + LEN('😀')`]: '5',
      [`CASESAFEID('001A0000006Vm9r')`]: '001A0000006Vm9rIAC',
    },
    numbers: {
      'DAY(DATE(2024, 1, 20) + -2.9) + DAY(DATE(2024, 1, 20) + 0.9)': '38',
      '0.1 + 0.2': '0.3',
      '1234567890123456.78 + 0.01': '1234567890123456.79',
      'ROUND(1.005, 2)': '1.01',
      'ROUND(-1250, -2)': '-1300',
      '1 / 3 * 3': '1',
      '1 + 2 * 3 ^ 2 - -1': '20',
      'VALUE(N) * 3': '3703.5',
      'VALUE(Share)': '0.15',
      "VALUE('1.005')": '1.005',
      'TEXT(0.0000001)': '0.0000001',
      'CEILING(-2.5) * 1000 + FLOOR(-2.5) * 100 + MCEILING(-2.5) * 10 + MFLOOR(-2.5)': '-3223',
      'MOD(-7, 3) + MAX(1, 2, 3) + MIN(4, 5) + ABS(-1) + SQRT(9) + TRUNC(1.99, 1)': '11.9',
    },
    'quotients that do not end': {
      'FLOOR(1 / 3 * 3)': '1',
      'CEILING(40 / 60 * 3)': '2',
      'MFLOOR(-2 / 3 * 3) + MCEILING(1 - 1 / 3 * 3)': '-2',
      'TRUNC(10 / 3 * 3) + TRUNC(10 / 3 * 3, 2)': '20',
      'ROUND(1 / 3 * 1.5, 0)': '1',
      'MOD(1 / 3 * 6, 2) + MOD(4 / 3, 1) * 3': '1',
      '1 / 3 * 3 = 1 && 1 / 3 * 3 >= 1 && NOT(2 / 3 * 3 > 2) && CASE(1 / 3 * 3, 1, TRUE, FALSE)': 'true',
      'DATE(2024, 1, 1) + 7 / 3 * 3': '2024-01-08',
      "FLOOR((DATETIMEVALUE('2024-01-01 17:00:00') - DATETIMEVALUE('2024-01-01 09:00:00')) * 24)": '8',
    },
    blanks: {
      'VALUE(Blank) + 1': '',
      'BLANKVALUE(VALUE(Blank), 0) + 1': '1',
      'VALUE(Blank) > 1 || VALUE(Blank) <= 1': 'false',
      "Blank <> 'Dead' && Blank = '' && VALUE(Blank) = NULL && A != NULL": 'true',
      'IF(TRUE, NULL, 1)': '',
    },
    logic: {
      'IF(ISNUMBER(A), VALUE(A), 0)': '0',
      'ISNUMBER(A) && VALUE(A) > 1': 'false',
      "CASE(A, 'acme', 1, 'Acme', 2, 1 / 0)": '2',
      "AND(BEGINS(A, 'Ac'), CONTAINS(A, 'me'), NOT(ISBLANK(A)), INCLUDES('a; b', 'b'), 'a' < 'b')": 'true',
    },
    dates: {
      'TODAY() + 30': '2026-04-01',
      'NOW()': '2026-03-01T23:30:00.000Z',
      'TEXT(NOW() - 0.5)': '2026-03-01 11:30:00Z',
      'DATEVALUE(NOW()) = TODAY()': 'true',
      'ADDMONTHS(DATEVALUE(Date), 1)': '2024-02-29',
      'ADDMONTHS(DATE(2023, 2, 28), 1)': '2023-03-31',
      'DATE(2024, 3, 1) - DATEVALUE(Date)': '30',
      'YEAR(TODAY()) + MONTH(TODAY()) + DAY(TODAY()) + WEEKDAY(TODAY())': '2033',
      "DATETIMEVALUE('2024-05-06 07:08:09')": '2024-05-06T07:08:09.000Z',
    },
  };
  for (const [kind, cases] of Object.entries(results)) {
    it(`computes ${kind} as Salesforce does`, () => {
      for (const [formula, result] of Object.entries(cases)) expect(resultOf(formula), formula).to.equal(result);
    });
  }

  it('fails on bad input, wherever the result would hide it', () => {
    for (const [X, formula, reason] of [
      ['abc', "IF(VALUE(X) > 1000, 'A', 'B')", 'VALUE(X): not a number'],
      ['abc', 'ISBLANK(VALUE(X))', 'not a number'],
      ['abc', 'VALUE(Blank) + VALUE(X)', 'not a number'],
      ['1,234', 'IF(ISNUMBER(X), VALUE(X), 0)', 'two ways'],
      ['$5', 'VALUE(X)', 'currency or percent sign'],
      ['0', 'BLANKVALUE(1 / VALUE(X), 0)', 'division by zero'],
      ['30', 'DATE(2024, 2, VALUE(X))', 'no such date'],
      ['1e9', 'TODAY() + VALUE(X)', 'no such date'],
      ['01/02/2024', 'DATEVALUE(X)', 'two ways'],
      ['#REF!', "X <> 'Dead'", "spreadsheet's error"],
      ['#N/A', "X & 'a'", 'nullTokens'],
      ['NULL', "X & 'a'", '--null-token'],
      ['1.23457E+13', "'K-' & X", 'shortened'],
      ['999999999999', "LPAD('a', VALUE(X))", 'longer than'],
      ['a'.repeat(100_000), "SUBSTITUTE(X, 'a', X)", 'longer than'],
      ['99999', 'VALUE(X) ^ VALUE(X)', 'too large'],
    ]) {
      expect(resultOf(formula, { X, Blank: '' }), formula)
        .to.match(/^fails/)
        .and.include(reason);
    }
  });

  it("reads cells by the step's options", () => {
    const step = { nullTokens: ['#N/A'], decimalSeparator: ',', dateFormat: 'DMY', verbatim: ['V'] };
    const row = { X: '#N/A', N: '1.234', D: '01/02/2024', V: 'NULL ' };
    expect(resultOf('X & TEXT(VALUE(N)) & V & TEXT(DATEVALUE(D))', row, step)).to.equal('1234NULL 2024-02-01');
  });

  it('shows a mistake in its place', () => {
    for (const [marked, problem] of [
      ['TRIM(→Acount.Name)', 'no column "Acount.Name". Did you mean [Account.Name]'],
      ['→Last Name', '[Last Name]'],
      ['1 + →UPER(A)', 'Did you mean UPPER'],
      ['→constructor(A)', 'no function'],
      ['→N > 5', 'a number is needed here, but this is text. Put it in VALUE()'],
      ['A & →1', 'TEXT()'],
      ['IF(→A, 1, 2)', 'a condition is needed'],
      ['→LEFT(A)', 'takes 2 arguments'],
      ['TRIM(A→', 'parenthesis'],
      ["A & →'b", 'never closed'],
      ['A →A', 'operator'],
      ['A &→', 'value is missing'],
      ['A →% 2', 'no meaning'],
    ]) {
      const formula = marked.replace('→', '');
      expect(() => resultOf(formula), formula).to.throw(problem);
      expect(() => resultOf(formula), formula).to.throw(`  ${formula}\n  ${' '.repeat(marked.indexOf('→'))}^`);
    }
    expect(() => compileFilter('A', setting(ROW))).to.throw('a condition is needed');
    expect(() => compileFormula('F', 'TODAY()', setting(ROW), { name: 'Amount', type: 'currency' })).to.throw(
      'gives a date',
    );
  });

  it('takes formulas up to its limits, and refuses larger ones', () => {
    const nested = (levels) => `${'IF(FALSE,1,'.repeat(levels)}2${')'.repeat(levels)}`;
    expect(resultOf(nested(64))).to.equal('2');
    expect(resultOf(`1${'+1'.repeat(1949)}`)).to.equal('1950');
    for (const formula of [nested(65), '('.repeat(3000), '-'.repeat(3000)])
      expect(() => resultOf(formula)).to.throw('64 levels');
    expect(() => resultOf('1'.repeat(4000))).to.throw('3900 characters');
  });

  it('answers any text with a result, a failed row or a mistake', () => {
    const random = seededRandom(1);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const leaves = [
      'A',
      'N',
      'Blank',
      'Date',
      "''",
      'NULL',
      'TRUE',
      'TODAY()',
      'NOW()',
      'VALUE(N)',
      '0',
      '-1',
      '0.5',
      '9'.repeat(40),
    ];
    const signs = ['+', '-', '*', '/', '^', '&', '=', '<', '&&'];
    const term = (depth) => {
      if (depth === 0 || random() < 0.4) return pick(leaves);
      if (random() < 0.3) return `(${term(depth - 1)} ${pick(signs)} ${term(depth - 1)})`;
      return `${pick([...FUNCTIONS.keys()])}(${Array.from({ length: pick([1, 1, 2, 2, 3, 4]) }, () => term(depth - 1))})`;
    };
    let computed = 0;
    for (let trial = 0; trial < 20_000; trial++) {
      const characters = [...term(2)];
      if (random() < 0.2) characters.splice(random() * characters.length, 1, pick([...`()'"[],\\/*😀\0`, '']));
      const formula = characters.join('');
      let result;
      try {
        result = resultOf(formula);
      } catch (error) {
        expect(error.name, `${formula}: ${error.stack}`).to.equal('FormulaError');
        continue;
      }
      expect(result, formula)
        .to.be.a('string')
        .and.not.match(/NaN|Infinity|undefined|\[object/);
      computed++;
    }
    expect(computed).to.be.above(5000);
  });

  it('has each of its functions in the manual', () => {
    const page = readFileSync('docs/plans.md', 'utf8');
    expect([...FUNCTIONS.keys()].filter((name) => !page.includes(`\`${name}\``))).to.deep.equal([]);
  });
});
