import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { FIELDS, writtenTable } from '../../mapping/writtenTables.js';
import { useHome } from '../../support/harness.js';
import { writesTo } from '../../support/loads.js';

describe('files as people save them', () => {
  const home = useHome();
  let org;
  let account;

  beforeEach(async () => {
    // An org that keeps line breaks as they come shows what was sent.
    org = await home.startOrg({ personAccounts: true, quirks: { foldLineBreaks: false } });
    [account] = org.insert('Account', [{ Name: 'Account 1', Ext__c: 'A1' }]);
  });

  const load = (args, options) => home.bulkload(`run -o org ${args} --json`, options);
  const valuesOf = (object, ...fields) => org.records(object).map((record) => fields.map((field) => record[field]));
  const told = ({ json }) => [json.message, ...(json.actions ?? [])].join('\n');

  async function loadPlan(steps, options) {
    home.write('plan.json', JSON.stringify({ steps }));
    return load('--plan plan.json', options);
  }

  async function failedRows(object) {
    await home.bulkload('results --output-dir out --json');
    return parse(home.read(`out/${object}-failed.csv`), { columns: true, bom: true });
  }

  it('brings any table, in any form, to the org with the same values', async () => {
    const tables = await fc.sample(writtenTable, { seed: 7, numRuns: 25 });
    const steps = tables.map(({ content, options }, index) => ({
      name: `t${index}`,
      object: 'Memo__c',
      file: home.write(`t${index}.csv`, content),
      constants: { Account__c: account, Code__c: `t${index}` },
      ...options,
    }));
    const { code, stdout } = await loadPlan(steps, { env: { TZ: 'Pacific/Kiritimati', LC_ALL: 'de_DE.UTF-8' } });
    expect(code, stdout).to.equal(0);

    const asText = (value) => String(value ?? '').replace(/\.000\+0000$/, '.000Z');
    const saved = valuesOf('Memo__c', 'Code__c', ...FIELDS).map((values) => values.map(asText));
    const written = tables.flatMap(({ values }, index) => values.map((row) => [`t${index}`, ...row]));
    expect(saved.sort()).to.deep.equal(written.sort());
  });

  it('names the flags that a local export needs, and loads it with them', async () => {
    const text =
      'Memos\r\n\r\nName;Account__r.Name;Amount;Day;Moment;Status;Tags\r\nCaf\xE9;Account 1;1.234 \x80;03.04.2026;03.04.2026 14:30;in progress;"red; Blue"\r\n';
    home.write('local.csv', Buffer.from(text, 'latin1'));
    const file = '-f local.csv -s Memo__c';

    const garbled = await load(file);
    expect(garbled.code).to.equal(1);
    expect(told(garbled)).to.match(/line 4[^]*--encoding/);
    const unclear = await load(`${file} --encoding windows-1252`);
    expect(unclear.code).to.equal(1);
    expect(told(unclear)).to.include('--decimal-separator').and.include('--date-format').and.include('--time-zone');
    expect(writesTo(org)).to.deep.equal([]);

    const { code, stdout, json } = await load(
      `${file} --encoding windows-1252 --decimal-separator , --date-format DMY --time-zone Europe/Berlin`,
    );
    expect(code, stdout).to.equal(0);
    expect(json.warnings.join()).to.include('the header is on line 3');
    expect(
      valuesOf('Memo__c', 'Name', 'Account__c', 'Amount__c', 'Day__c', 'Moment__c', 'Status__c', 'Tags__c'),
    ).to.deep.equal([['Café', account, 1234, '2026-04-03', '2026-04-03T12:30:00.000+0000', 'wip', 'Red;Blue']]);
  });

  it('sends nothing from a file with a fault in its last line, or with Ids to insert', async () => {
    home.write('quote.csv', `Name\n${'Firm\n'.repeat(30_000)}"Bad" Shop\n`);
    expect(told(await load('-f quote.csv -s Account'))).to.include('line 30002, column 1');
    home.write('ids.csv', `Id,Name\n,New\n${account},Old\n`);
    expect(told(await load('-f ids.csv -s Account'))).to.match(/line 3[^]*--operation update/);
    expect(writesTo(org)).to.deep.equal([]);
  });

  it('fails bad cells alone, and takes its own result files back', async () => {
    const rows = [
      `A,"two\r\nlines",2024-01-01,${account}`,
      `B,=1+1,soon,${account}`,
      `C,'@x,#REF!,${account}`,
      `D,\x1b[2J,,${org.userId}`,
    ];
    home.write('cells.csv', ['Name,Body__c,Day__c,Account__c', ...rows].join('\r\n'));
    const first = await home.bulkload('run -o org -f cells.csv -s Memo__c');
    expect(first.code, first.stderr).to.equal(68);

    const failed = await failedRows('Memo__c');
    expect(failed.map((row) => [row.sf__Line, row.Body__c])).to.deep.equal([
      ['4', "'=1+1"],
      ['5', "''@x"],
      ['6', '\x1b[2J'],
    ]);
    expect(failed[0].sf__Error).to.match(/line 4.*Day__c.*soon.*not a date/);
    expect(failed[2].sf__Error).to.include('another object');

    home.write(
      'fixed.csv',
      home.read('out/Memo__c-failed.csv').replace('soon', '').replace('#REF!', '').replace(org.userId, account),
    );
    expect((await load('-f fixed.csv -s Memo__c')).code).to.equal(0);
    expect(valuesOf('Memo__c', 'Body__c').flat()).to.have.members(['two\r\nlines', '=1+1', "'@x", '\x1b[2J']);

    expect((await load('-f out/Memo__c-success.csv -s Memo__c --operation delete --no-prompt')).code).to.equal(0);
    expect(valuesOf('Memo__c', 'Name').flat()).to.have.members(['B', 'C', 'D']);
  });

  it('leaves a field alone for a blank, and clears it for #N/A or on request', async () => {
    org.insert(
      'Account',
      ['K1', 'K2', 'K3'].map((Ext__c) => ({ Ext__c, Name: Ext__c, Site: 'HQ', ParentId: account })),
    );
    const state = () => valuesOf('Account', 'Site', 'ParentId').slice(1);
    home.write('changes.csv', 'Ext__c,Site,Parent.Ext__c,OwnerId\nK1,,A1,\nK2,#N/A,#N/A,\nK3,,,\n');

    const { json } = await load('-f changes.csv -s Account -i Ext__c');
    expect(state()).to.deep.equal([
      ['HQ', account],
      [null, null],
      ['HQ', account],
    ]);
    expect(json.warnings.join()).to.include('#N/A clears the field in 1 of the rows');

    expect((await load('-f changes.csv -s Account -i Ext__c --blank-clears')).code).to.equal(0);
    expect(state()).to.deep.equal([
      [null, account],
      [null, null],
      [null, null],
    ]);
  });

  it('maps columns by a plan and by a Data Loader file, and sorts persons from businesses', async () => {
    home.write('firms.csv', 'Firm,Notes,City\nFirm 1,x,Town\n');
    home.write('people.csv', 'Name,LastName,IsPersonAccount\nFirm 2,,false\nSample,Sample,true\n');
    const columns = { Firm: 'Name', Notes: null, City: ['BillingCity', 'Site'] };
    const planned = await loadPlan([
      { object: 'Account', file: 'firms.csv', columns, constants: { Industry: 'Retail' } },
      { name: 'people', object: 'Account', file: 'people.csv' },
    ]);
    expect(planned.code, planned.stdout).to.equal(0);
    expect(valuesOf('Account', 'Name', 'BillingCity', 'Site', 'Industry')).to.deep.include([
      'Firm 1',
      'Town',
      'Town',
      'Retail',
    ]);
    expect(valuesOf('Account', 'Name', 'IsPersonAccount')).to.deep.include.members([
      ['Firm 2', false],
      ['Sample', true],
    ]);

    home.write('firms.sdl', 'Firm=LastName\nNotes,City=Description\n"A1"=Account\\:Ext__c\n');
    expect((await load('-f firms.csv -s Contact --mapping firms.sdl')).code).to.equal(0);
    expect(valuesOf('Contact', 'LastName', 'Description', 'AccountId')).to.deep.include(['Firm 1', 'x, Town', account]);
  });

  it('finds polymorphic parents by any field, and fails a row with none or several', async () => {
    const [contact] = org.insert('Contact', [{ LastName: "O'Contact \\ 1" }]);
    const [lead, ...twins] = org.insert(
      'Lead',
      ['One', 'Two', 'Two'].map((Company) => ({ LastName: 'Lead', Company })),
    );
    home.write(
      'tasks.csv',
      "Subject,Contact:Who.LastName,Lead:Who.Company\nT1,O'Contact \\ 1,\nT2,,One\nT3,,Two\nT4,,None\n",
    );
    expect((await load('-f tasks.csv -s Task')).code).to.equal(68);
    expect(valuesOf('Task', 'Subject', 'WhoId')).to.have.deep.members([
      ['T1', contact],
      ['T2', lead],
    ]);

    const [several, none] = await failedRows('Task');
    expect(several.sf__Error).to.include(twins[0]).and.include(twins[1]);
    expect(none.sf__Error).to.include('None');
  });
});
