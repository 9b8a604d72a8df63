import { expect } from 'chai';
import { useHome } from '../support/harness.js';

describe("the practice org and Salesforce's own client", () => {
  const home = useHome();
  let org;

  beforeEach(async () => {
    org = await home.startOrg();
    org.insert('Account', [{ Name: 'Account 1', Ext__c: 'A1' }]);
    home.write('memos.csv', 'Ext__c,Account__r.Ext__c,Amount__c\nM1,A1,912260031\nM2,A2,1\n"M,3",a1,640\n');
  });

  it('serves sf data import bulk and sf data bulk results', async () => {
    const imported = await home.sf('data import bulk -o org -f memos.csv -s Memo__c --line-ending LF --wait 1 --json');
    expect(imported.json.message).to.include('1 records');
    const { result } = await home.sf(`data bulk results -o org --job-id ${org.jobs()[0].id} --json`);
    expect(result).to.include({ status: 'JobComplete', processedRecords: 3, successfulRecords: 2, failedRecords: 1 });
    expect(home.read(result.successFilePath)).to.include('"M1","A1","9.12260031E8"');
    expect(home.read(result.failedFilePath)).to.include('Foreign key external ID: a2 not found');
  });

  it('serves sf force data bulk upsert --serial', async () => {
    await home.sf('force data bulk upsert -o org -f memos.csv -s Memo__c -i Ext__c --serial --wait 1 --json');
    expect(org.jobs()).to.have.lengthOf(1);
    expect(org.jobs()[0]).to.include({ type: 'Classic', serial: true, state: 'Closed' });
    expect(org.records('Memo__c').map((memo) => memo.Ext__c)).to.eql(['M1', 'M,3']);
  });

  it('serves sf data export bulk in pages, and renews its session', async () => {
    org.insert('Account', [{ Name: 'Account "2"' }, { Name: 'Account 3' }]);
    org.configure({ allowances: { bulkQueryPageRows: 2 } });
    org.cause('expireSession');
    const query = ['-q', 'SELECT Name FROM Account'];
    const { code, stdout } = await home.sf([
      ...'data export bulk -o org --output-file out.csv -w 1 --json'.split(' '),
      ...query,
    ]);
    expect(code, stdout).to.equal(0);
    expect(home.read('out.csv').trim().split(/\r?\n/)).to.eql([
      '"Name"',
      '"Account 1"',
      '"Account ""2"""',
      '"Account 3"',
    ]);
  });
});
