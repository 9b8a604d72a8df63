import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'chai';
import { hasSignals, useHome } from '../../support/harness.js';
import { addAccounts, csv, expectOrgToAgree, memoFile, resultsOf } from '../../support/loads.js';

describe('stopping, resuming and retrying', () => {
  const LOAD = 'run -o org -f memos.csv -s Memo__c --json';
  const home = useHome({ perTest: true });

  const start = async (settings, login) => {
    const org = await home.startOrg(settings, login);
    home.write('memos.csv', memoFile(1000, addAccounts(org, 20)));
    return org;
  };
  const refusal = async (command) => (await home.bulkload(command)).json;
  const expectAllSavedOnce = async (org, finishing) => {
    const { code, stdout } = await finishing;
    expect(code, stdout).to.equal(0);
    expect([org.count('Memo__c'), new Set(org.records('Memo__c').map(({ Name }) => Name)).size]).to.deep.equal([
      1000, 1000,
    ]);
  };

  it('resumes a killed run without its file, its alias or its folder, and adopts the batch that got no reply', async () => {
    const org = await start({ faults: [{ kind: 'stallAfter', on: 'addBatch', nth: 2 }] });
    const running = home.bulkload(LOAD);
    await org.when('results');
    expect((await refusal('resume --json')).name).to.equal('AlreadyDrivenError');
    running.child.kill('SIGKILL');
    await running;

    const { result: stopped } = await home.bulkload('status --json');
    const again = await refusal(`${LOAD} --force`);
    expect(stopped).to.include({ state: 'stopped', nextCommand: `sf bulkload resume --run-id ${stopped.runId}` });
    expect(stopped.rows.unknown).to.equal(200);
    expect(again.actions[0]).to.include(stopped.nextCommand);

    rmSync(home.path('memos.csv'));
    const other = await home.startOrg();
    renameSync(home.stateDir, (home.env.SF_BULKLOAD_DIR = home.path('moved')));
    expect((await refusal('resume -o org --json')).name).to.equal('OtherOrgError');
    await expectAllSavedOnce(org, home.bulkload('resume'));
    expect([org.statistics().batches, other.jobs()]).to.deep.equal([5, []]);
  });

  it('exits 130 on Ctrl-C, also before the file is read, and resumes', async function () {
    if (!hasSignals) this.skip();
    const org = await start({ faults: [{ kind: 'stallAfter', on: 'describe', nth: 1 }] });
    const running = home.bulkload(LOAD);
    await org.when('describe');
    running.child.kill('SIGINT');
    const { code, json } = await running;
    expect([code, json.status]).to.deep.equal([130, 130]);
    await expectAllSavedOnce(org, home.bulkload(json.actions[0].replace(/.*sf bulkload /, '')));
  });

  it('refuses a finished insert of the same rows, in any form and after clean, unless forced', async () => {
    const org = await start();
    await expectAllSavedOnce(org, home.bulkload(`${LOAD} --api bulk2`));
    const [header, ...rows] = home.read('memos.csv').trim().split('\n');
    home.write('memos.csv', csv(header, rows.reverse()).replaceAll('\n', '\r\n'));

    org.configure({ allowances: { batches: 5 } });
    const unfinished = await home.bulkload(`${LOAD} --force`);
    expect([unfinished.code, unfinished.result.stop.reason]).to.deep.equal([69, 'AllowanceTooSmall']);
    const { result: before } = await home.bulkload('status --jobs -o org --json');
    expect(before.jobs.filter(({ api, runId }) => api === 'bulk2' && runId)).to.have.length(5);
    expect(before.allowances.batches).to.deep.equal({ max: 5, remaining: 0 });

    const { result } = await home.bulkload('clean --no-prompt --json');
    expect(result).to.deep.include({ kept: [unfinished.result.runId], jobsDeleted: 5 });
    expect(readdirSync(home.path('state/runs'))).to.deep.equal(result.kept);
    expect((await home.bulkload('cancel --json')).result.state).to.equal('cancelled');
    expect((await refusal(LOAD)).name).to.equal('RepeatedInsertError');
    expect(org.count('Memo__c')).to.equal(1000);
  });

  it('does not resume a run that a later one has overtaken, unless forced', async () => {
    const org = await start({ allowances: { batches: 2 }, permissions: { limits: false } });
    const { code, result } = await home.bulkload(LOAD);
    expect([code, result.rows.succeeded, result.stop.reason]).to.deep.equal([69, 400, 'BatchesUsedUp']);
    org.configure({ allowances: { batches: 100 } });
    home.write('later.csv', csv('Id,Code__c', [`${org.records('Memo__c')[0].Id},x`]));
    await home.bulkload('run -o org -f later.csv -s Memo__c --operation update');
    expect((await refusal(`resume -i ${result.runId} --json`)).name).to.equal('OvertakenError');
    await expectAllSavedOnce(org, home.bulkload(`resume -i ${result.runId} --force`));
  });

  it("starts although the reply to sf's own first request breaks off", async () => {
    const org = await start({ faults: [{ kind: 'cutOff', matching: 'FROM Organization', nth: 1 }] });
    await expectAllSavedOnce(org, home.bulkload(LOAD));
    expect(org.statistics().faults).to.equal(1);
  });

  it("ends its process although sf's request for a new session never does", async () => {
    const faults = [
      { kind: 'expireSession', on: 'addBatch', nth: 2 },
      { kind: 'stall', matching: 'oauth2/token', nth: 1, seconds: 600 },
    ];
    const org = await start({ faults });
    const { code, result } = await home.bulkload(LOAD, { env: { SF_BULKLOAD_PATIENCE: '2' } });
    expect([code, result.stop.reason]).to.deep.equal([69, 'SessionEnded']);
    await expectAllSavedOnce(org, home.bulkload('resume'));
  });

  it('stops resumably when the reply with a new session breaks off', async () => {
    const faults = [
      { kind: 'expireSession', on: 'addBatch', nth: 2 },
      { kind: 'cutOff', matching: 'oauth2/token', nth: 1 },
    ];
    const org = await start({ faults });
    const { code, result } = await home.bulkload(LOAD);
    expect([code, result.stop.reason]).to.deep.equal([69, 'SessionEnded']);
    expect(result.stop.message).to.include('broke off');
    await expectAllSavedOnce(org, home.bulkload('resume'));
  });

  for (const api of ['bulk1', 'bulk2']) {
    it(`renews an ended session on ${api}, and otherwise stops and says how to log in`, async () => {
      const faults = [{ kind: 'expireSession', on: 'addBatch', nth: 2 }];
      const org = await start({ faults }, { refreshable: false });
      const { code, result } = await home.bulkload(`${LOAD} --api ${api}`);
      expect([code, result.stop.reason]).to.deep.equal([69, 'SessionEnded']);
      expect(result.stop.actions[0]).to.include(`sf org login web --instance-url ${org.url}`);

      home.logIn(org);
      org.configure({ faults });
      await expectAllSavedOnce(org, home.bulkload('resume'));
      expect(org.requests.some(({ kind }) => kind === 'login')).to.equal(true);
    });

    it(`cancels from another terminal on ${api}, records what was saved, and retries the rest`, async () => {
      const org = await start({ clock: 'virtual', model: { workers: 2 } });
      const running = home.bulkload(`${LOAD} --api ${api}`, { env: { SF_BULKLOAD_PATIENCE: '6' } });
      await org.when(api === 'bulk1' ? 'addBatch' : 'closeJob', 5);
      org.advance(3);
      const cancelling = home.bulkload('cancel --json');
      await org.when('closeJob', api === 'bulk1' ? 1 : 3);
      org.configure({ clock: 'instant' });

      const [cancelled, ran] = await Promise.all([cancelling, running]);
      expect([cancelled.code, ran.code, ran.result.state]).to.deep.equal([0, 68, 'cancelled']);
      expect(cancelled.result.rows).to.deep.equal({
        total: 1000,
        succeeded: 400,
        failed: 0,
        unprocessed: 600,
        unknown: 0,
        skipped: 0,
      });
      expect(org.count('Memo__c')).to.equal(400);
      await expectAllSavedOnce(org, home.bulkload('retry'));
    });
  }

  it('exits 69 when the org stays away, and reports purged results as unknown without sending them again', async () => {
    const org = await start({ faults: [{ kind: 'maintenancePage', on: 'results' }] });
    const { code, result } = await home.bulkload(LOAD, { env: { SF_BULKLOAD_PATIENCE: '1' } });
    expect([code, result.stop.reason]).to.deep.equal([69, 'OrgUnreachable']);
    org.configure({ faults: [] });
    org.cause('purgeJobs');
    expect((await home.bulkload('resume')).code).to.equal(68);
    expect((await home.bulkload('retry --json')).result.rows).to.include({ unknown: 1000 });
    expect(org.count('Memo__c')).to.equal(1000);
  });

  it('retries corrected rows, never a saved one, and never over a later row', async () => {
    const org = await home.startOrg();
    addAccounts(org, 1);
    home.write(
      'memos.csv',
      csv('Ext__c,Account__r.Ext__c,Day__c,Code__c,Name', [
        'K1,A0,soon,old,=First',
        'K1,A0,,new,',
        'K2,A0,2027-01-01,ok,Fine',
        'K3,A9,,,Lost',
      ]),
    );
    await home.bulkload(`${LOAD} -i Ext__c`);
    expect((await resultsOf(home)).failed).to.have.length(2);
    // As a spreadsheet saves it, with a saved row pasted in by mistake.
    const fixed = [
      'sf__Line;Ext__c;Account__r.Ext__c;Day__c;Code__c;Name',
      "2;K1;A0;25.03.2027;old;'=First",
      '4;K2;A0;;changed;Fine',
      '5;K3;A0;;;Lost',
    ];
    home.write('out/Memo__c-failed.csv', `\ufeff${fixed.join('\r\n')}`);

    expect((await home.bulkload('retry --fixed out')).code).to.equal(0);
    expect(
      org.records('Memo__c').map(({ Ext__c, Name, Day__c, Code__c }) => [Ext__c, Name, Day__c, Code__c]),
    ).to.have.deep.members([
      ['K1', '=First', '2027-03-25', 'new'],
      ['K2', 'Fine', '2027-01-01', 'ok'],
      ['K3', 'Lost', null, null],
    ]);
    expect((await resultsOf(home)).succeeded.map((row) => row.Code__c)).to.deep.equal(['old', 'new', 'ok', '']);
  });

  it("goes through sf's proxy", async () => {
    const org = await start();
    let passedOn = 0;
    const proxy = createServer((incoming, outgoing) => {
      const { method, headers } = incoming;
      const upstream = request(org.url + incoming.url.replace(org.url, ''), { method, headers }, (reply) => {
        passedOn++;
        reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      });
      incoming.pipe(upstream);
    });
    await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    const address = `http://127.0.0.1:${proxy.address().port}`;
    const env = {
      HTTPS_PROXY: address,
      https_proxy: address,
      HTTP_PROXY: address,
      http_proxy: address,
      NO_PROXY: '',
      no_proxy: '',
    };
    await expectAllSavedOnce(org, home.bulkload(LOAD, { env })).finally(() => proxy.close());
    expect(passedOn).to.equal(org.requests.length);
    expectOrgToAgree(org, await resultsOf(home));
  });

  it('refuses a store that a newer release wrote', async () => {
    home.write('state/index.db', '');
    const database = new DatabaseSync(home.path('state/index.db'));
    database.exec('PRAGMA user_version = 3');
    database.close();
    expect(await refusal('status --json')).to.include({ name: 'NewerFormatError', status: 1 });
    expect(existsSync(home.path('state/runs'))).to.equal(false);
  });
});
