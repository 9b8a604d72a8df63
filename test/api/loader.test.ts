import { readdirSync } from 'node:fs';
import { AuthInfo, Connection, StateAggregator } from '@salesforce/core';
import { expect } from 'chai';
import sinon from 'sinon';
import { createLoader } from '../../src/index.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, errorOf, times, writesTo } from '../support/loads.js';

describe('the public API', () => {
  const home = useHome();
  let org, connection, stateDir;
  let folders = 0;

  async function startOrg() {
    const started = await home.startOrg();
    StateAggregator.clearInstance();
    return [started, await Connection.create({ authInfo: await AuthInfo.create({ username: started.username }) })];
  }
  beforeEach(async () => {
    [org, connection] = await startOrg();
    stateDir = home.path(`state-${folders++}`);
  });
  afterEach(() => sinon.restore());

  const loader = (options = {}) => createLoader({ connection, stateDir, ...options });
  const accounts = (rows, more = {}) => ({ steps: [{ object: 'Account', rows, ...more }] });
  const named = (count) => times(count, (row) => ({ Name: `N${row}` }));
  const inFile = (count) => ({
    steps: [
      {
        object: 'Account',
        file: home.write(
          'accounts.csv',
          csv(
            'Name',
            times(count, (row) => `N${row}`),
          ),
        ),
      },
    ],
  });
  const names = (each = org) => each.records('Account').map(({ Name }) => Name);
  const expectSavedOnce = (count) =>
    expect(names().sort()).to.deep.equal(
      named(count)
        .map(({ Name }) => Name)
        .sort(),
    );

  describe('with rows from a script', () => {
    it('loads values of every type from an async iterable, and gives each row its result', async () => {
      const [Account__c] = addAccounts(org, 1);
      async function* rows() {
        yield { Name: 'a,"b"\nc', Account__c, Amount__c: 1.125, Day__c: '2027-03-04', Code__c: 7n };
        await new Promise(setImmediate);
        yield { Name: 'late', Account__c, Amount__c: 1e-7, Day__c: 'soon' };
        yield { Account__c, Name: 'short', Code__c: false, Day__c: undefined };
      }
      const { runId, state } = await loader().run({ steps: [{ object: 'Memo__c', rows: rows() }] });
      const results = await Array.fromAsync(loader().results(runId));
      expect([state, ...results.map(({ line, outcome }) => `${line} ${outcome}`)]).to.deep.equal([
        'partial',
        '1 succeeded',
        '2 failed',
        '3 succeeded',
      ]);
      expect(results[0].cells).to.include({ Name: 'a,"b"\nc', Amount__c: '1.125' });
      expect(results[1].error).to.include('soon');
      expect(org.record(results[0].id)).to.include({ Day__c: '2027-03-04', Code__c: '7' });
      expect(org.record(results[0].id).Amount__c).to.be.closeTo(1.125, 0.01);
      expect(org.record(results[2].id)).to.include({ Name: 'short', Code__c: 'false', Day__c: null });
    });

    it('clears a field for null, and leaves it alone for undefined', async () => {
      const ids = addAccounts(org, 2, () => ({ Site: 'Old' }));
      await loader().run(
        accounts(
          [
            { Id: ids[0], Site: null, Name: 'A' },
            { Id: ids[1], Site: undefined, Name: 'B' },
          ],
          { operation: 'update' },
        ),
      );
      expect(ids.map((id) => org.record(id).Site)).to.deep.equal([null, 'Old']);
    });

    function* breaking() {
      yield* named(3);
      throw new RangeError('The database has gone.');
    }
    for (const [name, load] of Object.entries({
      UnknownKeyError: () => accounts([{ Name: 'A' }, { Name: 'B', Site: 'S' }]),
      BadValueError: () => accounts([{ Name: 'A' }, { Name: NaN }]),
      NoRowsError: () => accounts([]),
      FileOrRowsError: () => accounts(named(1), { file: 'accounts.csv' }),
      RangeError: () => accounts(breaking()),
    })) {
      it(`rejects with ${name}, sends nothing and keeps no run`, async () => {
        expect((await errorOf(loader().run(load()))).name).to.equal(name);
        expect([writesTo(org), (await loader().runs()).runs]).to.deep.equal([[], []]);
      });
    }

    it('guards them against repeats, together with those of files', async () => {
      await loader().run(inFile(20));
      expect((await errorOf(loader().run(accounts(named(21))))).name).to.equal('RepeatedInsertError');
      expect((await loader().run(accounts(named(21), { repeats: 'skip' }))).rows).to.include({ skipped: 20 });
      expectSavedOnce(21);
    });
  });

  it('tells of its work by events alone, and leaves the process as it was', async () => {
    org.configure({ clock: 'virtual', faults: [{ kind: 'serverError', on: 'poll', nth: 1 }] });
    const ofProcess = () => [{ ...process.env }, process.exitCode, process.cwd(), process.listenerCount('SIGINT')];
    const [before, events] = [ofProcess(), []];
    const writes = [process.stdout, process.stderr].map((stream) => sinon.spy(stream, 'write'));
    const file = home.write('titled.csv', 'Accounts by site\n\nName,Site\nA,#N/A\n');
    function onEvent(event) {
      events.push(event);
      const hasHeard = (type) => events.some((each) => each.type === type);
      // The org keeps the batch until then.
      if (hasHeard('trouble') && hasHeard('progress')) org.configure({ clock: 'instant' });
    }
    const report = await loader({ onEvent }).run({
      steps: [{ object: 'Account', file, api: 'bulk1' }],
    });
    expect(writes.flatMap(({ args }) => args)).to.deep.equal([]);
    expect([report.state, ...ofProcess()]).to.deep.equal(['succeeded', ...before]);
    expect(events[0]).to.nested.include({ type: 'started', 'report.runId': report.runId });
    expect(events[1]).to.nested.include({ type: 'reading', 'step.file': file });
    expect(events.map(({ type }) => type)).to.include.members(['warning', 'trouble', 'progress']);
  });

  describe('with a signal', () => {
    let controller;
    beforeEach(() => (controller = new AbortController()));
    const abortable = (options) => loader({ signal: controller.signal, ...options });

    it('stops while it reads a file, and resumes', async () => {
      const onEvent = ({ type }) => type === 'reading' && controller.abort();
      const { state, stop, runId } = await abortable({ onEvent }).run(inFile(3000));
      expect([state, stop.reason, writesTo(org)]).to.deep.equal(['stopped', 'Aborted', []]);
      expect((await loader().resume({ runId })).state).to.equal('succeeded');
      expectSavedOnce(3000);
    });

    it('stops while it reads rows without end, ends their iterator, and never loads a part of them', async () => {
      let isEnded = false;
      async function* endless() {
        try {
          for (let row = 0; ; row++) yield (row === 10 && controller.abort(), { Name: `N${row}` });
        } finally {
          isEnded = true;
        }
      }
      const { state, runId } = await abortable().run(accounts(endless()));
      expect([state, isEnded]).to.deep.equal(['stopped', true]);
      expect((await errorOf(loader().resume({ runId }))).message).to.include('script');
      expect([(await loader().cancel(runId)).state, writesTo(org)]).to.deep.equal(['cancelled', []]);
    });

    it('stops while it waits for a row that never comes', async () => {
      async function* stalled() {
        yield* named(3);
        setImmediate(() => controller.abort());
        await new Promise(() => {});
      }
      expect((await abortable().run(accounts(stalled()))).state).to.equal('stopped');
    }).timeout(20_000);

    for (const api of ['bulk1', 'bulk2']) {
      it(`stops while it loads on ${api}, and resumes without the script's rows`, async () => {
        void org.when('addBatch', 2).then(() => controller.abort());
        const { state, rows, runId } = await abortable().run(
          accounts(named(100), { api, serial: true, batchSize: 10 }),
        );
        expect([state, rows.unprocessed]).to.deep.equal(['stopped', 80]);
        expect((await loader().resume({ runId })).state).to.equal('succeeded');
        expectSavedOnce(100);
      });
    }

    it("makes other calls reject with the signal's reason", async () => {
      const { runId } = await loader().run(accounts([{ Name: 'First' }]));
      const reason = new Error('Enough.');
      void org.when('describe').then(() => controller.abort(reason));
      expect(await errorOf(abortable().analyze(inFile(5)))).to.equal(reason);
      expect(await errorOf(abortable().plan(inFile(5)))).to.equal(reason);
      expect(await errorOf(Array.fromAsync(abortable().results(runId)))).to.equal(reason);
    });
  });

  it('asks before a delete and before cleaning, and does neither without a yes', async () => {
    const load = accounts(
      addAccounts(org, 2).map((Id) => ({ Id })),
      { operation: 'delete' },
    );
    const [no, yes] = [sinon.fake.resolves(false), sinon.fake.resolves(true)];
    for (const confirm of [undefined, no]) await errorOf(loader({ confirm }).run(load));
    expect(org.count('Account')).to.equal(2);
    const { runId } = await loader({ confirm: yes }).run(load);
    expect([org.count('Account'), yes.firstArg.type, yes.firstArg.steps[0].rows]).to.deep.equal([0, 'delete', 2]);

    for (const confirm of [undefined, no]) await errorOf(loader({ confirm }).clean());
    expect((await loader({ confirm: yes }).clean()).cleaned).to.deep.equal([runId]);
  });

  it('plans and analyzes without changing the org or keeping a run', async () => {
    const [outline, analysis] = await Promise.all([loader().plan(inFile(30)), loader().analyze(accounts(named(30)))]);
    expect([outline.steps[0].rows, analysis.steps[0].rows]).to.deep.equal([30, 30]);
    expect([writesTo(org), (await loader().runs()).runs]).to.deep.equal([[], []]);
  });

  it('keeps apart two loaders that work at once, each with its own org and state folder', async () => {
    const [other, otherConnection] = await startOrg();
    const folders = [stateDir, `${stateDir}-other`];
    const loaders = [loader(), loader({ connection: otherConnection, stateDir: folders[1] })];
    const reports = await Promise.all(loaders.map((each, place) => each.run(accounts(named(20 + place)))));
    expect([names().length, names(other).length]).to.deep.equal([20, 21]);
    expect(folders.map((folder) => readdirSync(`${folder}/runs`))).to.deep.equal(reports.map(({ runId }) => [runId]));
    expect((await errorOf(loaders[1].status(reports[0].runId))).name).to.equal('UnknownRunError');
    expect((await errorOf(loader({ connection: otherConnection }).retry())).name).to.equal('OtherOrgError');
  });

  it('says which org it lacks', async () => {
    expect((await errorOf(loader({ connection: undefined }).run(inFile(1)))).name).to.equal('NoConnectionError');
    const migration = { root: { object: 'Account' }, children: [] };
    expect((await errorOf(loader().run({ migration }))).name).to.equal('NoSourceError');
  });
});
