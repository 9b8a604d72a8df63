import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { hasSignals, useHome } from '../../support/harness.js';
import { addAccounts, csv, memoFile } from '../../support/loads.js';

describe('what the commands write and print', () => {
  const home = useHome();
  const LOAD = 'run -o org -f memos.csv -s Memo__c';

  it('goes round results, correct and retry without losing a correction or a zero', async () => {
    const org = await home.startOrg();
    const failed = 'out/Memo__c-failed.csv';
    addAccounts(org, 1);
    home.write('memos.csv', csv('Ext__c,Name,Day__c,Account__r.Ext__c', ['007001,A,soon,A0', '007002,B,later,A0']));
    await home.bulkload(`${LOAD} -i Ext__c`);
    await home.bulkload('results -d out');
    home.write(
      failed,
      home.read(failed).replace('007001,A,soon', '7001,A,2027-01-01').replace('007002,B,later', "'7002,B,2027-01-02"),
    );

    const stopped = await home.bulkload('results -d out --json');
    expect([stopped.code, stopped.json.name]).to.deep.equal([1, 'EditedOutputError']);
    expect((await home.bulkload('retry -d out')).stderr).to.include('retry --fixed');
    const { result } = await home.bulkload('retry --fixed out --json');
    expect(result.notes.join()).to.include('rewritten them: 1.');
    expect(org.records('Memo__c').map(({ Ext__c }) => Ext__c)).to.have.members(['007001', '7002']);
    expect((await home.bulkload('results -d out')).code).to.equal(0);
    expect((await home.bulkload('cancel')).stdout).to.include('nothing was cancelled');
    expect((await home.bulkload('retry -d memos.csv')).stderr).to.include('Memo__c-success.csv');
  });

  it('replaces an edited page only with --force, and keeps a copy of a page from 0.1.0', async () => {
    home.write('memos.csv', 'Name\nA\n');
    const analyze = (more = '') => home.bulkload(`analyze -f memos.csv --report page.html${more}`);
    await analyze();
    const old = home.read('page.html').replace(/<meta name="generator".*?>/, '');
    home.write('page.html', old);
    expect((await analyze()).code).to.equal(0);
    expect(home.read('page.html.bak')).to.equal(old);
    home.write('page.html', `${home.read('page.html')}A remark`);
    expect((await analyze()).stderr)
      .to.include('page.html')
      .and.include('--force');
    expect((await analyze(' --force')).code).to.equal(0);
    expect(home.read('page.html')).to.not.include('A remark');
  });

  it('exits 2 for a bad flag value', async () => {
    await home.startOrg();
    for (const line of [
      `${LOAD} --batch-size 0`,
      `${LOAD} --time-zone Mars/Base`,
      'analyze -f memos.csv --encoding klingon',
      'retry --fixed nowhere',
      'status -o nobody',
      'export -o org -q q --output-file f --api-version x',
      'simulate --fault-percent 500',
    ])
      expect((await home.bulkload(line)).code, line).to.equal(2);
    const inColour = { env: { NO_COLOR: undefined, FORCE_COLOR: '1' } };
    expect((await home.bulkload('status --all --jobs', inColour)).stderr)
      .to.include('--jobs')
      .and.not.include('u001b');
    expect((await home.bulkload('status --jobs')).stderr).to.include('--target-org');
  });

  it('prints no control character, in text or in JSON', async () => {
    const name = 'a\x1b[31m\x1b]0;b\x07\x9b\u202e.csv';
    const { stderr } = await home.bulkload(['analyze', '-f', name]);
    expect(stderr)
      .to.include(String.raw`a\u001b[31m`)
      .and.not.match(/[^\n -~]/);
    const { stdout, json } = await home.bulkload(['analyze', '-f', name, '--json']);
    expect(stdout).to.not.match(/[^\n -~]/);
    expect(json.message).to.include('\x9b');
  });

  it('names an interrupted run in JSON, and its org in the list of runs', async function () {
    if (!hasSignals) this.skip();
    const org = await home.startOrg({ speed: 15, model: { workers: 0 } });
    home.write('memos.csv', memoFile(3, addAccounts(org, 1)));
    const running = home.bulkload(`${LOAD} --api bulk1 --json`);
    await org.when('poll');
    running.child.kill('SIGINT');
    const { code, result } = await running;
    expect(code).to.equal(130);
    expect((await home.bulkload('status --all')).stdout).to.match(new RegExp(`${result.runId} +org +stopped`));
  });

  it('exits 130 on Ctrl-C in a command that only reads', async function () {
    if (!hasSignals) this.skip();
    const org = await home.startOrg({ faults: [{ kind: 'stallAfter', on: 'describe', nth: 1 }] });
    home.write('memos.csv', 'Name\nA\n');
    const running = home.bulkload('diff -o org -f memos.csv -s Account --json');
    await org.when('describe');
    running.child.kill('SIGINT');
    const { code, json, stderr } = await running;
    expect([code, json?.name, stderr]).to.deep.equal([130, 'InterruptedError', '']);
  });

  it('shows skipped rows, and writes them with the Ids of their records', async () => {
    const org = await home.startOrg();
    const accounts = addAccounts(org, 1);
    home.write('memos.csv', memoFile(2, accounts));
    expect((await home.bulkload(`${LOAD} --skip-unchanged`)).stderr).to.include('inserts every row');
    const earlier = org.records('Memo__c').map(({ Id }) => Id);
    home.write('memos.csv', memoFile(3, accounts));
    expect((await home.bulkload(`${LOAD} --skip-loaded`)).stdout).to.include('1 of 3 rows saved. Skipped: 2.');
    await home.bulkload('results -d skipping --report run.html');
    const skipped = parse(home.read('skipping/Memo__c-skipped.csv'), { columns: true });
    expect(skipped.map(({ sf__Id }) => sf__Id)).to.have.members(earlier);
    expect(home.read('run.html')).to.include('Skipped</th>');
  });

  it('shows the children of a delete that it does not ask about', async () => {
    const org = await home.startOrg();
    const [account] = addAccounts(org, 1);
    org.insert('Contact', [{ LastName: 'A', AccountId: account }]);
    home.write('ids.csv', csv('Id', [account]));
    const { stdout } = await home.bulkload('run -o org -f ids.csv -s Account --operation delete --no-prompt');
    expect(stdout).to.include('and also 1 Contact record');
  });
});
