import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, readResults, writesTo } from '../../support/loads.js';

describe('one-line jobs, trials and result folders', () => {
  const home = useHome({ perTest: true });
  const LOAD = 'run -o org -f accounts.csv -s Account --json';
  const start = async () => {
    home.write('accounts.csv', csv('Name,Phone,Junk,NumberOfEmployees', ['A,1,x,1', 'B,1,x,many', 'C,1,x,1']));
    return home.startOrg();
  };

  it('updates by --where once a script has agreed, and refuses flags that do not add up', async () => {
    const org = await start();
    addAccounts(org, 3, (index) => ({ NumberOfEmployees: index }));
    const job = 'run -o org -s Account --where NumberOfEmployees>0';
    const refused = await Promise.all(
      [`${job} --set Phone=2`, `${job} --no-prompt`, `${job} --set Phone=1 --set phone=2 --no-prompt`].map((each) =>
        home.bulkload(each),
      ),
    );
    expect(refused.map(({ code }) => code)).to.deep.equal([2, 2, 2]);

    const { code, stdout } = await home.bulkload(`${job} --set Phone=a=b --no-prompt`);
    expect(code).to.equal(0);
    expect(stdout).to.match(/Update 2 Account records\s+set Phone to "a=b"[^]*Account 1[^]*Updated: 2\./);
    expect(org.records('Account').map(({ Phone }) => Phone ?? '')).to.deep.equal(['', 'a=b', 'a=b']);
  });

  it('lets --set win over a column, and refuses to skip a column that no file has', async () => {
    const org = await start();
    home.write('bulkload.json', JSON.stringify({ steps: [{ object: 'Account', file: 'accounts.csv' }] }));
    const { json } = await home.bulkload(`${LOAD} --skip-column Junk --skip-column Phoen`);
    expect([json.status, json.message]).to.deep.equal([
      2,
      '--skip-column names "Phoen", but there is no such column. Did you mean "Phone"?',
    ]);

    expect((await home.bulkload('run -o org --skip-column junk --set Phone=2')).code).to.equal(68);
    expect(org.records('Account').map(({ Phone }) => Phone)).to.deep.equal(['2', '2']);
  });

  it('writes the results of a trial, of its resume and of a retry, and never over an edited file', async () => {
    const org = await start();
    const load = `${LOAD} --skip-column Junk`;
    expect((await home.bulkload(`${load} --output-dir accounts.csv`)).code).to.equal(1);
    expect(writesTo(org)).to.deep.equal([]);

    const trial = await home.bulkload(`${load} --first 1 --output-dir out`);
    expect([trial.code, readResults(home, 'Account').unprocessed.length]).to.deep.equal([69, 2]);
    const { code, result } = await home.bulkload('resume --output-dir out --json');
    expect([code, existsSync(home.path('out/Account-unprocessed.csv'))]).to.deep.equal([68, false]);
    expect(result.nextCommand).to.equal(`sf bulkload retry --run-id ${result.runId} --fixed out`);

    home.write('out/Account-failed.csv', home.read('out/Account-failed.csv').replace(',many,', ',7,'));
    expect((await home.bulkload(`${load} --force --output-dir out`)).json.name).to.equal('EditedOutputError');
    expect((await home.bulkload('retry --fixed out --output-dir out')).code).to.equal(0);
    expect(readResults(home, 'Account').succeeded).to.have.length(3);
  });

  it('still reports the run when its folder has been spoiled meanwhile', async () => {
    const org = await start();
    const running = home.bulkload(`${LOAD} --skip-column Junk --output-dir out`);
    await org.when('save');
    home.write('out/Account-success.csv', 'mine');
    const { code, json } = await running;
    expect([code, json.result.files, home.read('out/Account-success.csv')]).to.deep.equal([68, undefined, 'mine']);
    expect(json.warnings.join()).to.include('The result files were not written');
  });
});
