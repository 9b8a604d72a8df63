import { expect } from 'chai';
import { useHome } from '../support/harness.js';

describe('plan --from', () => {
  const home = useHome();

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
