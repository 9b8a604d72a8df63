import { expect } from 'chai';
import { load, loaderFor, retry } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { csv } from '../support/loads.js';

const FAILED = 'out/Deal__c-failed.csv';
const FIELDS = [
  { name: 'Note__c', type: 'string', length: 40 },
  { name: 'At__c', type: 'datetime' },
  { name: 'Amount__c', type: 'double' },
  { name: 'Parent__c', type: 'reference', referenceTo: ['Deal__c'] },
];

describe('rows that were saved before a retry was told to read otherwise', () => {
  const home = useHome({ perTest: true });
  let org;
  beforeEach(async () => (org = await home.startOrg({ objects: { Deal__c: { fields: FIELDS } } })));

  const first = (header, rows, step) => load(home, org, csv(header, rows), { object: 'Deal__c', ...step });
  function correct(report, reading, old = '', now = '') {
    home.write(FAILED, home.read(FAILED).replace(old, now));
    return retry(home, org, report, { fixedFolder: home.path('out'), reading });
  }
  const saved = (field) => org.records('Deal__c').map((record) => record[field] ?? null);
  const verified = async ({ runId }) => {
    const { records, steps } = await loaderFor(home, org).verify({ runId });
    return { ...records, uncompared: steps[0].uncompared };
  };
  const same = (count) => ({ same: count, different: 0, missing: 0, uncompared: [] });

  it('keep their time zone, through two retries', async () => {
    const report = await first('Name,At__c', ['a,2027-01-04 12:00', 'b,bad', 'c,worse'], { timeZone: 'Europe/Berlin' });
    await correct(report, { timeZone: 'UTC' }, 'b,bad', 'b,2027-01-04 12:00');
    await correct(report, { timeZone: 'Asia/Tokyo' }, 'c,worse', 'c,2027-01-04 12:00');
    expect(saved('At__c').map((at) => new Date(at).getUTCHours())).to.deep.equal([11, 12, 3]);
    expect(await verified(report)).to.deep.equal(same(3));
  });

  it('keep their cleaning after --verbatim', async () => {
    const report = await first('Name,Note__c,Amount__c', ['a,"=""007""",NULL', 'b,x,bad']);
    await correct(report, { verbatim: true }, 'x,bad', 'NULL,1');
    expect(saved('Note__c')).to.deep.equal(['007', 'NULL']);
    expect(await verified(report)).to.deep.equal(same(2));
  });

  it('keep the format in which a formula read them', async () => {
    const formulas = { Amount__c: 'VALUE(Net)' };
    const report = await first('Name;Net', ['a;2.5', 'b;1.500', 'c;bad'], { formulas });
    await correct(report, { decimalSeparator: ',' }, 'bad', '7');
    expect(saved('Amount__c')).to.deep.equal([2.5, 1.5, 7]);
    expect(await verified(report)).to.deep.equal(same(3));
  });

  it('send the lookups of a second pass by the new reading', async () => {
    const columns = { No: null, Up: { field: 'Parent__c', from: 'Deal__c' } };
    org.configure({ validationRules: [{ object: 'Deal__c', field: 'Parent__c', pattern: '^a', message: 'No.' }] });
    const report = await first('Name,No,Up', ['a,1,1'], { key: 'No', columns });
    expect([report.rows.failed, saved('Name')]).to.deep.equal([1, ['a']]);
    expect((await correct(report, { nullTokens: ['none'] }, 'a,1,1', 'a,1,none')).state).to.equal('succeeded');
    expect(await verified(report)).to.deep.equal(same(1));
  });

  it('are verified and undone in a cell that has since become a word for a blank', async () => {
    const ids = org.insert('Deal__c', [{ Name: 'a', Note__c: 'old' }, { Name: 'b' }]);
    const report = await first('Id,Note__c,Amount__c', [`${ids[0]},tbd,1`, `${ids[1]},x,tbd`], { operation: 'update' });
    expect((await correct(report, { nullTokens: ['tbd'] })).state).to.equal('succeeded');
    org.update('Deal__c', [{ Id: ids[0], Note__c: 'edited' }]);
    expect((await verified(report)).different).to.equal(1);
    org.update('Deal__c', [{ Id: ids[0], Note__c: 'tbd' }]);
    org.passTime(5);
    org.update('Deal__c', [{ Id: ids[0], Name: 'renamed' }]);
    await loaderFor(home, org).undo({ runId: report.runId, noPrompt: true });
    expect(saved('Note__c')).to.deep.equal(['old', null]);
  });
});
