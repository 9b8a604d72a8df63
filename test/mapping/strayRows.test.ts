import { expect } from 'chai';
import { workbookOf } from '../source/workbooks.js';
import { load } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { errorOf } from '../support/loads.js';

describe('rows that are no records', () => {
  const home = useHome();
  let org;
  before(async () => (org = await home.startOrg()));
  const loading = (content, step) => load(home, org, content, { object: 'Account', ...step });
  const HEAD = 'Name,AnnualRevenue\nA,10\nB,20\n';
  const sheet = (...rows) => workbookOf({ Firms: [['Name', 'AnnualRevenue'], ['A', 1.25], ['B', 2.5], ...rows] });

  for (const [title, line, content, step] of [
    ['with decimal commas', 4, 'Name;AnnualRevenue\nA;1.000,10\nB;2\nGrand Total;1.002,10'],
    ['in a workbook', 4, sheet(['Total', 3.75])],
    ['without a label', 4, sheet([null, 3.75])],
    ['above notes', 4, `${HEAD}Total,30\n\nSource: finance,\nAs of 2026,`],
    ['of subtotals', 8, `${HEAD}East Total,30\nC,1\nD,4\nWest Total,5\nGrand Total,35`],
    ['of the last group', 7, `${HEAD}Subtotal,30\nC,1\nD,4\nSubtotal,5`],
    ['of a skipped column', 4, `${HEAD}Total,30`, { columns: { AnnualRevenue: null } }],
    ['that a formula reads', 4, 'Name,Net\nA,10\nB,20\nTotal,30', { formulas: { AnnualRevenue: 'VALUE(Net) + 5' } }],
    ['of filtered rows', 4, `${HEAD}Total,30`, { filter: "Name <> 'B'" }],
  ])
    it(`stops at a total ${title}`, async () => {
      expect((await errorOf(loading(content, step))).message).to.include(`line ${line}: the last row is the total`);
    });

  for (const row of ['Account Name,Account Site', '----,----'])
    it(`stops at "${row}" under the header`, async () => {
      expect((await errorOf(loading(`Name,Site\n${row}\nA,x`))).message).to.include('line 2: the row under the header');
    });

  it('stops at dashes under the header of one column', async () => {
    const { message } = await errorOf(loading('Name\n----\nA\nB\n\n(2 rows affected)\n'));
    expect(message).to.include('line 2: the row under the header');
  });

  for (const [title, saved, content, step] of [
    ["the rows above psql's count", 2, 'Name\nA\nB\n(2 rows)\n\n'],
    ['the rows above a count that includes a blank one', 2, 'Name\nA\n\nB\n(3 rows)\n'],
    ["the row above sqlcmd's count", 1, 'Name,Site\r\nA,x\r\n\r\n(1 rows affected)\r\n'],
    ["the rows above SSMS's count", 2, 'Name\nA\nB\n\n(2 row(s) affected)\n\nCompletion time: 2027-01-04T10:00:00'],
    ['the rows between dashes and a count', 2, 'Name\n----\nA\nB\n(2 rows)', { filter: "Name <> '----'" }],
    ['a name like a count in the middle', 4, 'Name\nA\nB\n(2 rows)\nC'],
    ['a last name like too low a count', 3, 'Name\nA\nB\n(1 row)'],
    ['a last name like too high a count', 3, 'Name\nA\nB\n(3 rows)'],
    ['a last name like a count, beside other cells', 2, 'Name,Site\nA,x\n(1 row),'],
    ['a first name of dashes that underline nothing', 2, 'Name\n--\nA'],
    ['a company named Total', 3, `${HEAD}Total,5`],
    ['a company whose key is the sum of the others', 3, 'Name,Ext__c\nA,1\nB,2\nTotal,3'],
    ['a figure that adds up by chance', 3, `${HEAD}C,30`],
    ['a total that was moved up', 4, `${HEAD}Total,30\nC,1`],
    ['the rest, when the filter leaves the total out', 2, `${HEAD}Total,30`, { filter: "Name <> 'Total'" }],
    ["a first row with one field's label", 2, 'Name,Site\nAccount Name,x\nB,y'],
  ])
    it(`loads ${title}`, async () => {
      expect((await loading(content, step)).rows).to.include({ succeeded: saved, failed: 0 });
    });
});
