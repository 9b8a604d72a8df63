import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { hasSignals, useHome } from '../../support/harness.js';
import { addAccounts, memoFile, writesTo } from '../../support/loads.js';

describe('a state folder in trouble', () => {
  const home = useHome({ perTest: true });
  const LOAD = 'run -o org -f memos.csv -s Memo__c --json';
  const start = async (settings) => {
    const org = await home.startOrg(settings);
    home.write('memos.csv', memoFile(400, addAccounts(org, 2)));
    return org;
  };

  it('goes on beside a damaged run, still refuses its rows, and cleans it by name', async () => {
    await start();
    const { runId } = (await home.bulkload(LOAD)).result;
    home.write('other.csv', 'Name\nOther');
    const sound = (await home.bulkload('run -o org -f other.csv -s Account --json')).result;
    writeFileSync(home.path(`state/runs/${runId}/run.db`), 'This is no database. '.repeat(500));

    const again = await home.bulkload(LOAD);
    const [all, one, cancel] = await Promise.all(
      ['status --all --json', `status -i ${runId} --json`, 'cancel --json'].map((line) => home.bulkload(line)),
    );
    expect([all.result.runs.map((run) => run.runId), all.result.damaged[0].runId]).to.deep.equal([
      [sound.runId],
      runId,
    ]);
    expect([one.json.name, cancel.code, again.json.name]).to.deep.equal(['DamagedRunError', 0, 'RepeatedInsertError']);
    expect((await home.bulkload('clean --no-prompt --json')).result.cleaned).to.deep.equal([sound.runId]);
    expect((await home.bulkload(`clean -i ${runId} --no-prompt --json`)).result.cleaned).to.deep.equal([runId]);
    expect(readdirSync(home.path('state/runs'))).to.deep.equal([]);
  });

  it('makes a missing or damaged index again', async () => {
    await start();
    const { runId } = (await home.bulkload(LOAD)).result;
    rmSync(home.path('state/index.db'));
    expect((await home.bulkload(LOAD)).json.name).to.equal('RepeatedInsertError');
    writeFileSync(home.path('state/index.db'), 'This is no database. '.repeat(500));
    expect((await home.bulkload('status --json')).result).to.include({ runId, state: 'succeeded' });
  });

  it('names a state folder that cannot be written, and leaves nothing in it', async () => {
    const org = await start();
    // Permissions do not bind an administrator, but a folder in a file's place does.
    mkdirSync(home.path('state/index.db'), { recursive: true });
    const { code, json } = await home.bulkload(LOAD);
    expect([code, json.name]).to.deep.equal([1, 'StateFolderError']);
    expect(json.message + json.actions)
      .to.include(home.stateDir)
      .and.include('SF_BULKLOAD_DIR');
    expect([readdirSync(home.stateDir), writesTo(org)]).to.deep.equal([['index.db'], []]);
  });

  it('cancels a run whose org is away, settles it when the org is back, and cleans one whose org is gone', async () => {
    const org = await start({ faults: [{ kind: 'maintenancePage', on: 'results' }] });
    const env = { SF_BULKLOAD_PATIENCE: '1' };
    expect((await home.bulkload(LOAD, { env })).code).to.equal(69);
    const { code, result } = await home.bulkload('cancel --json', { env });
    expect([code, result.state, result.rows.unknown]).to.deep.equal([0, 'cancelled', 400]);
    expect(result.notes.join()).to.include('could not be reached');
    org.configure({ faults: [] });
    expect((await home.bulkload('cancel --json')).result.rows).to.include({ succeeded: 400, unknown: 0 });

    org.configure({ faults: [{ kind: 'maintenancePage', on: 'results' }] });
    expect((await home.bulkload(`${LOAD} --force`, { env })).code).to.equal(69);
    rmSync(home.path(`.sfdx/${org.username}.json`));
    expect((await home.bulkload('cancel --json')).result.state).to.equal('cancelled');
    expect((await home.bulkload('clean --no-prompt --json')).result.cleaned).to.have.length(2);
  });

  it('says that a suspended driver does not answer, which cancels once it goes on', async function () {
    if (!hasSignals) this.skip();
    const org = await start({ clock: 'virtual' });
    const running = home.bulkload(LOAD);
    await org.when('poll');
    running.child.kill('SIGSTOP');
    const { code, json } = await home.bulkload('cancel --json');
    running.child.kill('SIGCONT');
    expect([code, json.name]).to.deep.equal([69, 'SilentDriverError']);
    expect(json.message).to.include(`pid ${running.child.pid}`);
    expect((await running).result.state).to.equal('cancelled');
  });
});
