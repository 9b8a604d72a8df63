import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { addAccounts } from '../../support/loads.js';

describe('changing records that exist', () => {
  const home = useHome();

  it('matches on any fields, sends only what changes, and shows what a delete takes along', async () => {
    const org = await home.startOrg();
    const ids = addAccounts(org, 2, () => ({ Site: 'Here' }));
    org.insert('Contact', [{ LastName: 'Ash', AccountId: ids[0] }]);
    home.write('firms.csv', 'Name,Site\nAccount 0,Here\nAccount 1,There\nAccount 2,New\n');
    const load = 'run -o org -f firms.csv -s Account --match-on Name';

    const { code, result, stdout } = await home.bulkload(`${load} --skip-unchanged --json`);
    expect(code, stdout).to.equal(0);
    expect(result.effects).to.deep.equal({ created: 1, updated: 1, deleted: 0, unchanged: 1 });

    const deleted = await home.bulkload(`${load} --operation delete --no-prompt`);
    expect(deleted.stdout + deleted.stderr)
      .to.match(/Contact/)
      .and.to.match(/Recycle Bin/);
    expect(org.count('Account')).to.equal(0);
  });
});
