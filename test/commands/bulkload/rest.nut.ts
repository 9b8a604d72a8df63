import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, resultsOf, times } from '../../support/loads.js';

describe('a load by REST', () => {
  const home = useHome();

  it('saves each row once across a kill, and alerted rows when they are allowed', async () => {
    const org = await home.startOrg({
      duplicateRules: [{ object: 'Account', fields: ['Name'], action: 'alert', message: 'Seen before.' }],
      faults: [{ kind: 'stallAfter', on: 'save', nth: 2 }],
    });
    addAccounts(org, 1);
    home.write('accounts.csv', csv('Name', ['Account 0', ...times(299, (row) => `New ${row}`)]));
    const running = home.bulkload('run -o org -f accounts.csv -s Account --api rest --json');
    await org.when('save', 2);
    running.child.kill('SIGKILL');
    await running;

    const { stdout, stderr } = await home.bulkload('resume');
    expect([org.count('Account'), stdout + stderr].join()).to.match(/^300,.*--allow-duplicates/s);
    const { code, result } = await home.bulkload('retry --allow-duplicates --json');
    expect([code, result.effects.created, org.statistics().batches]).to.deep.equal([0, 300, 0]);
    const { succeeded } = await resultsOf(home, 'Account');
    expect(succeeded.filter(({ sf__Id, Name }) => org.record(sf__Id).Name !== Name)).to.deep.equal([]);

    await home.bulkload('undo --no-prompt --json');
    expect(org.records('Account').map(({ Ext__c }) => Ext__c)).to.deep.equal(['A0']);
  });
});
