import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { addAccounts, expectOrgToAgree, memoFile, resultsOf } from '../../support/loads.js';

describe('resuming a run that was killed before it had read its file', () => {
  const home = useHome();

  it('meets the guard against repeats, and loads the other rows with --skip-loaded', async () => {
    const org = await home.startOrg();
    const accounts = addAccounts(org, 3);
    home.write('memos.csv', memoFile(20, accounts));
    const LOAD = 'run -o org -f memos.csv -s Memo__c --json';
    await home.bulkload(LOAD);
    home.write('memos.csv', memoFile(25, accounts));
    org.configure({ faults: [{ kind: 'stallAfter', on: 'describe', nth: 1 }] });
    const running = home.bulkload(LOAD);
    await org.when('describe');
    running.child.kill('SIGKILL');
    await running;

    const { json } = await home.bulkload('resume --json');
    expect([json.name, org.count('Memo__c')]).to.deep.equal(['RepeatedInsertError', 20]);
    const { code, result } = await home.bulkload('resume --skip-loaded --json');
    expect([code, result.rows.succeeded, result.rows.skipped]).to.deep.equal([0, 5, 20]);
    const files = await resultsOf(home);
    expectOrgToAgree(org, { ...files, succeeded: [...files.succeeded, ...files.skipped] });
  });
});
