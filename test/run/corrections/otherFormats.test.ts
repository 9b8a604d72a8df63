import { expect } from 'chai';
import { load, loaderFor, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { csv, errorOf } from '../../support/loads.js';

const FAILED = 'out/Deal__c-failed.csv';
const FIELDS = [
  { name: 'Amount__c', type: 'double' },
  { name: 'Cost__c', type: 'double' },
  { name: 'Day__c', type: 'date' },
];

describe('a correction in another format than its column', () => {
  const home = useHome({ perTest: true });
  let org;
  beforeEach(async () => (org = await home.startOrg({ objects: { Deal__c: { fields: FIELDS } } })));

  const first = (header, rows, step) => load(home, org, csv(header, rows), { object: 'Deal__c', ...step });
  function correct(report, cells, reading) {
    const edit = (text, [old, now]) => text.replace(`,${old},`, `,"${now}",`);
    home.write(FAILED, Object.entries(cells).reduce(edit, home.read(FAILED)));
    return retry(home, org, report, { fixedFolder: home.path('out'), reading });
  }
  const saved = (field) => Object.fromEntries(org.records('Deal__c').map((record) => [record.Name, record[field]]));
  const expectVerified = async ({ runId }) =>
    expect((await loaderFor(home, org).verify({ runId })).agrees).to.equal(true);

  for (const [where, amount, cost, typed] of [
    ['its column has points', '2.5', '1', '1.234,5'],
    ['its column has commas', '2,5', '1', '1,234.5'],
    ['only another column has points', '2', '1.5', '1.234,5'],
    ['the columns differ', '2.5', '1,5', '1 234,50'],
  ]) {
    it(`loads a number with one reading where ${where}`, async () => {
      const report = await first('Name;Amount__c;Cost__c', [`a;${amount};${cost}`, 'b;x;1']);
      expect((await correct(report, { x: typed })).state).to.equal('succeeded');
      expect(saved('Amount__c').b).to.equal(1234.5);
      await expectVerified(report);
    });
  }

  it('loads a date with one reading, but does not take a mistyped day for a year', async () => {
    await correct(await first('Name,Day__c', ['a,25/03/2027', 'b,x', 'c,y']), { x: '03/26/2027', y: '29/02/27' });
    expect(saved('Day__c')).to.deep.equal({ a: '2027-03-25', b: '2027-03-26' });
  });

  it('keeps the format of a column whose only telling cell is corrected', async () => {
    const report = await first('Name;Amount__c;Cost__c;Day__c', ['a;1.500;1,5;', 'b;2.5;1;x']);
    await correct(report, { 2.5: '3', x: '2027-03-04' });
    expect(saved('Amount__c')).to.deep.equal({ a: 1.5, b: 3 });
  });

  it('stops at a correction with two readings beside one in another format', async () => {
    const report = await first('Name,Amount__c', ['a,2.5', 'b,x', 'c,y']);
    const { message } = await errorOf(correct(report, { x: '1.234,5', y: '1.500' }));
    expect(message).to.include('"1.500"').and.include('"1.234,5"').and.include('1.5 or 1500');
  });

  it('stops at one in a file that a spreadsheet has saved with another separator', async () => {
    const report = await first('Name,Amount__c,Cost__c', ['a,2.5,1', 'b,x,12.5']);
    const { name } = await errorOf(correct(report, { x: '1,234', 12.5: '12,5' }));
    expect(name).to.equal('TwoFormatsError');
  });

  it('reads the corrected file by a flag, and no other row', async () => {
    const report = await first('Name,Amount__c,Day__c', ['a,2.5,03/25/2027', 'b,1.500,03/04/2027', 'c,x,y']);
    await correct(report, { x: '1.500', y: '05/06/2027' }, { decimalSeparator: ',', dateFormat: 'DMY' });
    expect([saved('Amount__c').c, saved('Day__c').c]).to.deep.equal([1500, '2027-06-05']);
    await expectVerified(report);
  });

  it('says that such a flag does nothing without corrected files', async () => {
    const warnings = [];
    const onEvent = ({ type, message }) => type === 'warning' && warnings.push(message);
    await retry(home, org, await first('Name,Amount__c', ['a,x']), { reading: { decimalSeparator: ',' }, onEvent });
    expect(warnings.join()).to.include('--fixed');
  });

  it("does not read a number that has kept its first value by the corrected file's flag", async () => {
    const report = await first('Name,Amount__c,Day__c', ['a,2.5,', 'b,1.500,x']);
    await correct(report, { '1.500': '1,5', x: '2027-03-04' }, { decimalSeparator: ',' });
    expect(saved('Amount__c').b).to.equal(1.5);
  });

  it('reads by the flag a column that a formula reads too', async () => {
    const formulas = { Cost__c: 'VALUE(Amount__c) * 2' };
    await correct(
      await first('Name,Amount__c', ['a,2.5', 'b,x'], { formulas }),
      { x: '1,500' },
      { decimalSeparator: ',' },
    );
    expect([saved('Amount__c').b, saved('Cost__c').b]).to.deep.equal([1.5, 3]);
  });
});
