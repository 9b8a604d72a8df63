import { expect } from 'chai';
import { useHome } from '../support/harness.js';

describe('plan --from', () => {
  const home = useHome({ perTest: true });

  it('converts a folder of CSV files, and takes no flag that would make it a delete', async () => {
    await home.startOrg();
    home.write(
      'export.json',
      JSON.stringify({ objects: [{ query: 'SELECT Name FROM Account', operation: 'Upsert' }] }),
    );
    home.write('Account.csv', 'Name,Site\nAcme,Rome\n');

    expect((await home.bulkload('plan -o org --from export.json --operation delete')).stderr).to.include('--from');
    const { stdout, stderr } = await home.bulkload('plan -o org --from export.json --batch-size 50');
    expect(stdout, stderr).to.include('does not select them: Site');
    expect(JSON.parse(home.read('bulkload.json')).steps[0]).to.deep.include({ matchOn: ['Name'], batchSize: 50 });
  });

  it('prints the differences, and takes the flags of a migration', async () => {
    await home.startOrg();
    await home.startOrg({}, { alias: 'prod' });
    const objects = [{ query: 'SELECT Name FROM Account', operation: 'Upsert' }];
    home.write('export.json', JSON.stringify({ objects, orgs: [{ accessToken: 'SECRET' }] }));

    const { stdout, stderr } = await home.bulkload('plan -o org --source-org prod --from export.json --mask none');
    expect(stdout, stderr).to.include('Records are matched on Name').and.include('Wrote bulkload.json');
    expect(JSON.parse(home.read('bulkload.json')).migration).to.deep.include({
      roots: [{ object: 'Account' }],
      mask: 'none',
    });
    expect(stdout + stderr + home.read('bulkload.json')).not.to.include('SECRET');
  });
});
