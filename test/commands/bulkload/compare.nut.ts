import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { addAccounts } from '../../support/loads.js';

describe('diff and verify', () => {
  const home = useHome();

  it('show a load before and after, with the exit codes and with text that stays text', async () => {
    const org = await home.startOrg();
    const ids = addAccounts(org, 3);
    home.write('a.csv', 'Ext__c,Name,AnnualRevenue\nA0,<script>x</script>,1000.5\nA1,Account 1,\nB,New,2\n');
    const flags = '-o org -f a.csv -s Account -i Ext__c';

    const diff = await home.bulkload(`diff ${flags} --absent --output-dir out --report diff.html`);
    expect(diff.code, diff.stderr).to.equal(0);
    expect(diff.stdout).to.include('1 to create, 1 to change, 0 to delete, 1 unchanged');
    expect(diff.stdout).to.include('-f out/Account-absent.csv -s Account --operation delete');
    expect(home.read('diff.html')).to.include('&#60;script&#62;x').and.not.include('<script');

    await home.bulkload(`run ${flags}`);
    const agreed = await home.bulkload('verify --json');
    expect([agreed.code, agreed.result.records]).to.deep.equal([0, { same: 3, different: 0, missing: 0 }]);

    org.colleague.update('Account', [{ Id: ids[0], AnnualRevenue: 7 }]);
    const differs = await home.bulkload('verify --report verify.html');
    expect(differs.code).to.equal(68);
    expect(differs.stdout).to.match(/AnnualRevenue +1,002\.50 +9\.00 +-993\.50/);
    expect(home.read('verify.html')).to.include('1 different');
  });
});
