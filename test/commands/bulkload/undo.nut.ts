import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, readResults } from '../../support/loads.js';
import { snapshot } from '../../undo/support.js';

describe('bulkload undo', () => {
  const home = useHome();

  it('needs consent, keeps later work, and takes that back too by force', async () => {
    const org = await home.startOrg();
    const [edited] = addAccounts(org, 2);
    const before = snapshot(org);
    home.write('accounts.csv', csv('Ext__c,Name', ['A0,Other', 'A1,Other', 'A2,New']));
    const { result: run } = await home.bulkload('run -o org -f accounts.csv -s Account -i Ext__c --json');
    org.colleague.update('Account', [{ Id: edited, Name: 'Mine' }]);

    expect((await home.bulkload('undo')).code).to.equal(2);
    const { code, stdout } = await home.bulkload('undo --no-prompt --output-dir out');
    expect([code, org.count('Account')], stdout).to.deep.equal([68, 2]);
    expect(stdout).to.include(`undo --run-id ${run.runId} --force`);
    expect(readResults(home, 'Account-restore').failed[0]).to.include({ Id: edited, Name: 'Account 0' });

    const forced = await home.bulkload('undo --no-prompt --force --json');
    expect([forced.code, forced.result.undoes, snapshot(org)]).to.deep.equal([0, run.runId, before]);
    expect((await home.bulkload('clean --older-than 1 --no-prompt --json')).result.cleaned).to.deep.equal([]);
    expect((await home.bulkload('clean --no-prompt')).stdout).to.include('can no longer be undone');
  });
});
