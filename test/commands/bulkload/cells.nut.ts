import { expect } from 'chai';
import { useHome } from '../../support/harness.js';

describe('cells that need judging', () => {
  const home = useHome();
  const run = (args) => home.bulkload(`run -o org ${args} --json`);

  it('stops at a column of NULLs until a flag says what they are', async () => {
    const org = await home.startOrg();
    home.write('people.csv', 'LastName,Title\nNull,NULL\nLee,NULL\n');
    expect((await run('-f people.csv -s Contact')).json.message).to.include('--null-token NULL');
    expect(org.count('Contact')).to.equal(0);
    await run('-f people.csv -s Contact --null-token NULL');
    await run('-f people.csv -s Contact --verbatim --force');
    expect(org.records('Contact').map(({ Title }) => Title)).to.deep.equal([null, null, 'NULL', 'NULL']);
  });

  it("lists a picklist's new values before and after the run", async () => {
    await home.startOrg();
    home.write('firms.csv', 'Name,Industry\nA,Beekeeping\nB,Beekeeping\n');
    const analysis = await home.bulkload('analyze -o org -f firms.csv -s Account');
    expect(analysis.stdout).to.match(/"Beekeeping"\s+\(2\)/);
    expect((await run('-f firms.csv -s Account')).json.result.notes.join()).to.include('"Beekeeping" (2)');
  });

  it('loads an export back, whatever its fields', async () => {
    const org = await home.startOrg({
      objects: { Contact: { fields: [{ name: 'Rate__c', type: 'double', scale: 3 }] } },
    });
    const [AccountId] = org.insert('Account', [{ Name: 'Twin' }, { Name: 'Twin' }]);
    const [id] = org.insert('Contact', [{ LastName: 'Lee', AccountId, Rate__c: 1.125 }]);
    const related =
      'Account.Id, AccountId, Account.Name, Account.Description, Account.Owner.Name, CreatedBy.Name, Owner.IsActive';
    const query = `SELECT Id, Name, Rate__c, CreatedDate, ${related} FROM Contact`;
    await home.bulkload(['export', '-o', 'org', '-q', query, '--output-file', 'back.csv']);
    org.update('Contact', [{ Id: id, Rate__c: 2 }]);
    const { code, json } = await run('-f back.csv -s Contact --operation update');
    expect(code, json.message).to.equal(0);
    expect(org.record(id)).to.include({ Rate__c: 1.125, AccountId });
    expect(json.result.notes.join()).to.match(/left out: "Name", "CreatedDate", "Account.Id", "Account.Name"/);
  });
});
