import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execCmd } from '@salesforce/cli-plugins-testkit';
import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { addAccounts, csv, expectOrgToAgree, memoFile, resultsOf, times, writesTo } from '../../support/loads.js';

describe('run, status and results', () => {
  const home = useHome();
  const LOAD = 'run -o org -f memos.csv -s Memo__c';

  it('loads a shuffled, skewed file in parallel with no lock wait, and shows its progress elsewhere', async () => {
    const org = await home.startOrg({ speed: 15 });
    const accounts = addAccounts(org, 150);
    const parents = times(100, (index) => accounts[index % 10 === 0 ? 149 : index]);
    home.write('memos.csv', memoFile(20_000, parents));
    org.configure({ model: { workers: 0 } });

    const running = home.bulkload(LOAD);
    await org.when('poll');
    const { result: during } = await home.bulkload('status --json');
    expect(during.state).to.equal('running');
    expect(during.rows.unknown).to.be.above(0);
    expect(during.rows.unknown + during.rows.unprocessed).to.equal(20_000);
    org.configure({ model: { workers: 25 } });

    const { code, stdout } = await running;
    expect(code).to.equal(0);
    expect(stdout).to.match(
      /Done: 20,000 of 20,000 rows[^]*rows a minute and a parallelism of[^]*Next: sf bulkload results/,
    );
    expect(org.statistics()).to.include({ lockFailures: 0, lockWaitSeconds: 0, mostBatchesAtOnce: 25 });
    const files = await resultsOf(home);
    expectOrgToAgree(org, files);
    expect(files.succeeded.map((row) => Number(row.sf__Line))).to.deep.equal(times(20_000, (row) => row + 2));
    expect(
      org.records('Memo__c').every(({ Name, Account__c }) => Account__c === parents[Name.slice(1) % 100]),
    ).to.equal(true);
    expect(org.jobs().map(({ state }) => state)).to.deep.equal(['Closed']);
  });

  it('gives each row its own outcome, keeps every column, and exits 68', async () => {
    const org = await home.startOrg({
      validationRules: [{ object: 'Memo__c', field: 'Name', pattern: '^D', message: 'No D.' }],
    });
    addAccounts(org, 1);
    const rows = ['A,A0,2024-01-01,=R1', 'B,A0,soon,R2', '"C\r\nc",A0,2024-01-03,R3', 'D,A0,,R4', 'E,A9,,R5'];
    home.write('memos.csv', csv('Name,Account__r.Ext__c,Day__c,LegacyRef', rows));
    home.write(
      'bulkload.json',
      JSON.stringify({ steps: [{ object: 'Memo__c', file: 'memos.csv', columns: { LegacyRef: null } }] }),
    );

    const { code, json } = await home.bulkload('run -o org --json');
    expect([code, json.status, json.result.state]).to.deep.equal([68, 68, 'partial']);
    expect(json.result.rows).to.deep.equal({
      total: 5,
      succeeded: 2,
      failed: 3,
      unprocessed: 0,
      unknown: 0,
      skipped: 0,
    });
    const { succeeded, failed } = await resultsOf(home);
    expect(
      succeeded.map((row) => [row.sf__Line, row.LegacyRef, row.sf__Created, org.record(row.sf__Id).Day__c]),
    ).to.deep.equal([
      ['2', "'=R1", 'true', '2024-01-01'],
      ['4', 'R3', 'true', '2024-01-03'],
    ]);
    expect(failed.map((row) => row.sf__Line)).to.deep.equal(['3', '6', '7']);
    expect(failed[0].sf__Error).to.include('line 3, column Day__c, value "soon"');
    expect(failed[1].sf__Error).to.include('No D.');
    expect(readdirSync(home.path('out'))).to.have.members(['Memo__c-success.csv', 'Memo__c-failed.csv']);
  });

  it('keeps no token, and lets only its owner read what it stores', async () => {
    const org = await home.startOrg();
    home.write('memos.csv', memoFile(3, addAccounts(org, 1)));
    const { stdout } = await home.bulkload(`${LOAD} --json`);
    expect(stdout).not.to.include(org.token);
    for (const name of readdirSync(home.stateDir, { recursive: true })) {
      const stats = statSync(join(home.stateDir, name));
      if (process.platform !== 'win32') expect(stats.mode & 0o077, name).to.equal(0);
      if (stats.isFile()) expect(readFileSync(join(home.stateDir, name), 'latin1')).not.to.include(org.token);
    }
  });

  it('caps a batch by its bytes as well as its rows', async () => {
    const org = await home.startOrg();
    const [account] = addAccounts(org, 1);
    home.write(
      'memos.csv',
      csv(
        'Name,Account__c,Body__c',
        times(400, (row) => `M${row},${account},${'é'.repeat(30_000)}`),
      ),
    );
    expect((await home.bulkload(LOAD)).code).to.equal(0);
    const sizes = org.jobs().flatMap(({ batches }) => batches.map(({ body }) => body.length));
    expect(sizes).to.have.length(3);
    expect(Math.max(...sizes)).to.be.within(9_900_000, 10_000_000);
  });

  it('updates, and deletes only when asked to', async () => {
    const org = await home.startOrg();
    const ids = org.insert(
      'Memo__c',
      times(3, (index) => ({ Name: `M${index}`, Account__c: addAccounts(org, 1, () => ({ Ext__c: `B${index}` }))[0] })),
    );
    home.write(
      'memos.csv',
      csv(
        'Id,Name',
        ids.map((id) => `${id.slice(0, 15)},Renamed`),
      ),
    );
    expect((await home.bulkload(`${LOAD} --operation update`)).code).to.equal(0);
    expect(org.records('Memo__c').map(({ Name }) => Name)).to.deep.equal(['Renamed', 'Renamed', 'Renamed']);

    const [unasked, forbidden] = await Promise.all([
      home.bulkload(`${LOAD} --operation delete --json`),
      home.bulkload(`${LOAD} --hard-delete --no-prompt --json`),
    ]);
    expect([unasked.code, unasked.json.name]).to.deep.equal([2, 'DeleteNeedsConsentError']);
    expect([forbidden.code, forbidden.json.name]).to.deep.equal([1, 'LoadRefusedError']);
    expect(org.count('Memo__c')).to.equal(3);

    org.delete('Memo__c', [ids[0]]);
    org.configure({ permissions: { hardDelete: true } });
    expect((await home.bulkload(`${LOAD} --hard-delete --no-prompt`)).code).to.equal(0);
    expect([org.count('Memo__c'), org.jobs().at(-1).operation]).to.deep.equal([0, 'hardDelete']);
  });

  it('says what is wrong before it sends anything, and keeps no run', async () => {
    const org = await home.startOrg();
    home.write('memos.csv', 'Name\nM\n');
    const env = { SF_BULKLOAD_DIR: home.path('refused') };
    const refusals = {
      'run -o org -f nowhere.csv -s Memo__c': [1, 'nowhere.csv'],
      'run -o org -f memos.csv -s Memo': [1, 'Did you mean Memo__c'],
      [`${LOAD} --wait 0`]: [2, 'paces the batches'],
      [`${LOAD} --lock-on Region`]: [1, 'Cannot lock on Region'],
    };
    const replies = await Promise.all(
      Object.keys(refusals).map((command) => home.bulkload(`${command} --json`, { env })),
    );
    Object.values(refusals).forEach(([code, text], index) => {
      expect(replies[index].code).to.equal(code);
      expect(replies[index].json.message).to.include(text);
    });
    expect(writesTo(org)).to.deep.equal([]);
    expect(readdirSync(home.path('refused/runs'))).to.deep.equal([]);
  });

  it('exits 0 for a file with only a header, and 1 when every row fails', async () => {
    await home.startOrg();
    home.write('empty.csv', 'Name\n');
    home.write('orphans.csv', 'Name\nM1\nM2\n');
    const cli = { cli: 'inherit', async: true, cwd: home.dir, env: home.env };
    process.env.TESTKIT_EXECUTABLE_PATH = fileURLToPath(new URL('../../../bin/run.js', import.meta.url));
    const [empty, orphans] = await Promise.all([
      execCmd('bulkload run -o org -f empty.csv -s Memo__c --json', { ...cli, ensureExitCode: 0 }),
      execCmd('bulkload run -o org -f orphans.csv -s Memo__c --json', { ...cli, ensureExitCode: 1 }),
    ]);
    expect(empty.jsonOutput.result.state).to.equal('succeeded');
    expect(orphans.jsonOutput.result.steps[0].causes).to.have.length(1);
    expect(orphans.jsonOutput.result.steps[0].causes[0]).to.include({ code: 'REQUIRED_FIELD_MISSING', rows: 2 });
  });

  it('loads files byte for byte, and fails only the rows whose file cannot be loaded', async () => {
    const org = await home.startOrg({ faults: [{ kind: 'dropAfter', on: 'addBatch', nth: 1 }] });
    const [account] = addAccounts(org, 1);
    const good = {
      'a b.bin': randomBytes(6_000_000),
      'sub/é.pdf': randomBytes(6_000_000),
      'text.txt': Buffer.alloc(15_000_000, 'ab'),
      'huge.bin': randomBytes(10_100_000),
    };
    for (const [name, content] of Object.entries({ ...good, 'tiny.txt': 'x' })) home.write(`in/${name}`, content);
    symlinkSync(home.write('secret.txt', 'secret'), home.path('in/link.txt'));
    const bad = ['missing.txt', '../secret.txt', 'link.txt', home.path('secret.txt')];
    const paths = ['a b.bin', '#sub\\é.pdf', 'text.txt', 'huge.bin', ...bad, ...times(1100, () => 'tiny.txt')];
    home.write(
      'in/files.csv',
      csv(
        'Name,ParentId,Body',
        paths.map((path, row) => `F${row},${account},${path}`),
      ),
    );

    expect((await home.bulkload('run -o org -f in/files.csv -s Attachment --max-batches 8')).code).to.equal(68);
    const files = await resultsOf(home, 'Attachment');
    expectOrgToAgree(org, files, 'Attachment');
    expect(files.failed.map(({ Body }) => Body)).to.deep.equal(bad);
    expect(files.failed.map((row) => /no such file|leads out/.exec(row.sf__Error)?.[0])).to.deep.equal([
      'no such file',
      'leads out',
      'leads out',
      'leads out',
    ]);
    Object.values(good).forEach((content, row) => {
      expect(Buffer.from(org.record(files.succeeded[row].sf__Id).Body, 'base64').equals(content)).to.equal(true);
    });
  });
});
