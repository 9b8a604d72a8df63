import { expect } from 'chai';
import { formatted, workbookOf } from '../../source/workbooks.js';
import { load } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { addAccounts, errorOf } from '../../support/loads.js';

describe('shaping, with numbers and files of every kind', () => {
  const home = useHome();
  let org;
  beforeEach(async () => addAccounts((org = await home.startOrg()), 1));
  const loading = (content, step, options) =>
    load(home, org, content, { constants: { 'Account__r.Ext__c': 'A0' }, ...step }, options);
  const saved = (field) => org.records('Memo__c').map((record) => record[field]);
  const sheet = (...cells) => workbookOf({ Memos: [['Name', 'N'], ...cells.map((cell, row) => [`m${row}`, cell])] });

  it('does not hand on a number as the sheet has rounded it', async () => {
    const content = sheet(formatted(12.46, '0.0'), formatted(12.5, '0.00'));
    const { files } = await loading(content, { formulas: { Amount__c: "BLANKVALUE(N, '0')" } });
    expect(files.failed[0].sf__Error).to.include('VALUE()');
    expect(saved('Amount__c')).to.deep.equal([12.5]);
  });

  it('does not save 15% as 0.15 percent', async () => {
    const content = sheet(formatted(0.15, '0%'));
    const { files } = await loading(content, { formulas: { Rate__c: 'VALUE(N)' } });
    expect(files.failed[0].sf__Error).to.include('15% as 0.15');
    await loading(content, { formulas: { Rate__c: 'VALUE(N) * 100' } });
    expect(saved('Rate__c')).to.deep.equal([15]);
  });

  it("quotes a sheet's amount in another currency as a plain number", async () => {
    const content = sheet(formatted(1200.5, '[$EUR] #,##0.00'));
    expect((await errorOf(loading(content, { columns: { N: 'Amount__c' } }))).message).to.include('"EUR 1200.5"');
  });

  it("quotes a sheet's fraction that fails its row as a plain number", async () => {
    const { files } = await loading(sheet(1.5), {
      columns: { N: 'NumberOfEmployees' },
      object: 'Account',
      constants: {},
    });
    expect(files.failed[0].sf__Error).to.include('"1.5"');
  });

  it('quotes an exponent that was typed', async () => {
    const { files } = await loading('Name,NumberOfEmployees\na,1.5e0', { object: 'Account', constants: {} });
    expect(files.failed[0].sf__Error).to.include('"1.5e0"');
    expect((await errorOf(loading('Name,Amount__c\na,EUR 15e-1'))).message).to.include('"EUR 15e-1"');
  });

  it("keeps a default's decimal point apart from the file's separator", async () => {
    const columns = { N: { field: 'Amount__c', default: '0.5' } };
    expect((await errorOf(loading('Name;N\na;1,250\nb;', { columns }))).message).to.include('1250 or 1.25');
    await loading('Name;N\na;1,5\nb;', { columns });
    expect(saved('Amount__c')).to.have.members([1.5, 0.5]);
  });

  it('takes the first entry of a table that has no header', async () => {
    const values = home.write('stages.csv', 'W,Won\nL,Lost\n');
    await loading('Name,N\na,W\nb,L\nc,X', { columns: { N: { field: 'Code__c', values, otherwise: 'Open' } } });
    expect(saved('Code__c')).to.have.members(['Won', 'Lost', 'Open']);
  });

  it('says what to do with a table that is one sheet of several', async () => {
    const values = home.write('stages.xlsx', workbookOf({ One: [['a', 'b']], Two: [['c', 'd']] }));
    const error = await errorOf(loading('Name,N\na,W', { columns: { N: { field: 'Code__c', values } } }));
    expect(error.actions[0]).to.include('a file of its own');
  });

  it('does not take a JSON object for a table with one entry', async () => {
    const values = home.write('stages.json', '{"W":"Won","L":"Lost"}');
    const error = await errorOf(loading('Name,N\na,W', { columns: { N: { field: 'Code__c', values } } }));
    expect(error.actions[0]).to.include('in the plan');
  });

  it("warns of JSON's null by its own name", async () => {
    const events = [];
    await loading('[{"Name":"a","Code__c":null}]', {}, { onEvent: (event) => events.push(event.message) });
    expect(events.join()).to.include('null clears the field').and.not.include('VLOOKUP');
  });
});
