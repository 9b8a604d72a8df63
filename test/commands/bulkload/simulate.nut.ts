import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { hasSignals, useHome } from '../../support/harness.js';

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

  it('serves sf data query', async () => {
    const { stdout } = await home.sf(['data', 'query', '-o', 'org', '-q', 'SELECT Name, Owner.Alias FROM Account']);
    expect(stdout).to.match(/OWNER\.ALIAS.*Account 1.*admin/is);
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

describe('sf bulkload simulate', () => {
  const home = useHome();
  const aliases = () => JSON.parse(home.read('.sfdx/alias.json')).orgs;

  async function simulate(flags) {
    const running = home.bulkload(`simulate --json --instant --accounts 40 ${flags}`);
    const [ready] = await once(running.child.stdout, 'data');
    return { running, ...JSON.parse(ready) };
  }

  it('serves under an alias until logged out, with samples that fit', async () => {
    home.write('samples/related/Case.csv', 'mine');
    const { running, result, warnings } = await simulate('--sample-dir samples --sample-rows 300');
    expect(aliases()).to.eql({ practice: result.username });
    expect(home.read('samples/related/Case.csv')).to.equal('mine');
    expect(warnings.join()).to.include('Case.csv');

    const load = await home.sf(
      'data import bulk -o practice -f samples/memos.csv -s Memo__c --line-ending LF -w 1 --json',
    );
    expect(load.result).to.include({ successfulRecords: 300, failedRecords: 0 });

    await home.sf('org logout -o practice --no-prompt');
    const { code, json } = await running;
    expect([code, json.result]).to.eql([0, result]);
    expect(existsSync(home.path('.sf', 'config.json')) ? home.read('.sf/config.json') : '').not.to.include(
      'target-org',
    );
  });

  it('removes its own login when interrupted, and no other', async function () {
    if (!hasSignals) this.skip();
    const { running, result } = await simulate('--alias brief');
    const other = await home.startOrg({}, { alias: 'brief' });
    running.child.kill('SIGINT');
    expect((await running).code).to.equal(0);
    expect(aliases()).to.eql({ brief: other.username });
    expect(existsSync(home.path('.sfdx', `${result.username}.json`))).to.equal(false);
  });

  it('frees its alias on Ctrl-C', async function () {
    if (!hasSignals) this.skip();
    const { running } = await simulate('--alias passing');
    expect(aliases()).to.have.property('passing');
    running.child.kill('SIGINT');
    await running;
    expect(aliases()).to.not.have.property('passing');
  });

  it('never replaces an alias', async () => {
    const org = await home.startOrg({}, { alias: 'prod' });
    const { code, json } = await home.bulkload('simulate --alias prod --json');
    expect([code, json.name]).to.eql([1, 'AliasTakenError']);
    expect(aliases().prod).to.equal(org.username);
  });

  it('names a mistake in the settings file by its path', async () => {
    home.write('org.json', '{ "model": { "workers": "many" } }');
    const { code, json } = await home.bulkload('simulate --settings org.json --json');
    expect(code).to.equal(1);
    expect(json.message).to.include('org.json').and.include('model.workers');
  });
});
