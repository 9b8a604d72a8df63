import { expect } from 'chai';
import { useHome } from '../../support/harness.js';

describe('files that would load wrongly', () => {
  const home = useHome();
  let org;

  beforeEach(async () => void (org = await home.startOrg()));

  const run = (args) => home.bulkload(`run -o org ${args} --json`);
  const valuesOf = (object, field) => org.records(object).map((record) => record[field]);

  it("deletes nothing from an upsert's success file that lists older records", async () => {
    org.insert('Account', [{ Name: 'Old', Ext__c: 'K1' }]);
    home.write('firms.csv', 'Ext__c,Name\nK1,Old\nK2,New\n');
    await run('-f firms.csv -s Account -i Ext__c');
    await home.bulkload('results --output-dir out');

    const { code, json } = await run('-f out/Account-success.csv -s Account --operation delete --no-prompt');
    expect(code).to.equal(1);
    expect(json.message).to.match(/in 1 of its rows .*"sf__Created"/);
    expect(valuesOf('Account', 'Name')).to.have.members(['Old', 'New']);
  });

  it('holds --encoding only for the files that are not UTF-8, and pins only their encoding', async () => {
    home.write('Account.csv', Buffer.from('Name\nCafé\n', 'latin1'));
    home.write('Contact.csv', 'LastName\nMüller\n');
    const drafted = await home.bulkload('plan -o org -f Account.csv -f Contact.csv --encoding windows-1252');
    expect(drafted.code, drafted.stderr).to.equal(0);
    const { steps } = JSON.parse(home.read('bulkload.json'));
    expect(steps.map(({ object, encoding }) => [object, encoding])).to.have.deep.members([
      ['Account', 'windows-1252'],
      ['Contact', undefined],
    ]);

    const { code, stdout } = await run('--encoding windows-1252');
    expect(code, stdout).to.equal(0);
    expect([...valuesOf('Account', 'Name'), ...valuesOf('Contact', 'LastName')]).to.deep.equal(['Café', 'Müller']);
  });

  it("leaves out a Lightning report's footer, and says so", async () => {
    const footer =
      'Total,Sum,12\n,Count,2\n,,\nConfidential Information - Do Not Distribute,,\n"Copyright © 2000-2026 salesforce.com, inc.",,\n';
    home.write('report.csv', `Account Name,Site,NumberOfEmployees\nAcme,HQ,5\nTotal,HQ,7\n${footer}`);
    const { code, stdout, json } = await run('-f report.csv -s Account');
    expect(code, stdout).to.equal(0);
    expect(json.warnings.join()).to.include('footer of a Salesforce report starts on line 4');
    expect(valuesOf('Account', 'Name')).to.have.members(['Acme', 'Total']);
  });
});
