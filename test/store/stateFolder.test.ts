import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'chai';
import sinon from 'sinon';
import { RunIndex } from '../../src/store/runIndex.js';
import { cancel, clean, loaderFor, loadPlan, resume } from '../support/engine.js';
import { withFullDisk } from '../support/fullDisk.js';
import { useHome } from '../support/harness.js';
import { csv, errorOf, times, writesTo } from '../support/loads.js';

describe('the state folder', () => {
  const home = useHome({ perTest: true });
  let org;
  beforeEach(async () => (org = await home.startOrg()));

  const accounts = (prefix) => ({
    object: 'Account',
    content: csv(
      'Name',
      times(30, (row) => `${prefix}${row}`),
    ),
  });
  const insert = (prefix, step) => loadPlan(home, org, [{ ...accounts(prefix), ...step }]);
  const load = () =>
    loaderFor(home, org).run({ steps: [{ object: 'Account', file: home.write('a.csv', accounts('A').content) }] });

  describe('on a full disk', () => {
    for (const [what, call, pattern] of [
      ["the run's folder", 'mkdirSync', /runs.\d/],
      ["the run's database", 'openSync', /run\.db$/],
      ["the run's lock", 'openSync', /driver\.lock$/],
    ]) {
      it(`is named, and keeps nothing, when there is no room for ${what}`, async () => {
        const { name, message } = await errorOf(withFullDisk(call, (path) => pattern.test(path), load));
        expect([name, message.includes(home.stateDir)]).to.deep.equal(['StateFolderFullError', true]);
        expect(readdirSync(home.stateDir, { recursive: true }).filter((path) => /^runs./.test(path))).to.deep.equal([]);
        expect([(await loaderFor(home).runs()).runs, writesTo(org)]).to.deep.equal([[], []]);
      });
    }

    for (const [what, isHit] of [
      ['its copy of the rows', (_, data) => data instanceof Uint8Array && data.includes('A29')],
      ['their hashes', (path) => /\.hashes/.test(path)],
    ]) {
      it(`lets a run go on later, when there is no room for ${what}`, async () => {
        const stopped = await withFullDisk('writeFileSync', isHit, load);
        expect([stopped.stop.reason, writesTo(org)]).to.deep.equal(['DiskFull', []]);
        expect([(await resume(home, org, stopped)).state, org.count('Account')]).to.deep.equal(['succeeded', 30]);
      });
    }

    it('loses no run to a clean that has no room for its Ids', async () => {
      const run = await insert('A');
      const { name } = await errorOf(
        withFullDisk(
          'writeFileSync',
          (path) => /\.ids/.test(path),
          () => clean(home, run),
        ),
      );
      expect([name, (await loaderFor(home).status()).runId]).to.deep.equal(['StateFolderFullError', run.runId]);
    });
  });

  it("counts all rows of a run whose folder is lost, and knows a cleaned run's file when its hashes are lost", async () => {
    const [lost, cleaned] = [await insert('A'), await insert('B')];
    rmSync(home.path('state/runs', lost.runId), { recursive: true });
    expect((await errorOf(insert('A'))).message).to.include(`30 from run ${lost.runId}`);
    await clean(home, cleaned);
    rmSync(home.path('state/inserted'), { recursive: true });
    expect((await errorOf(insert('B'))).message).to.include(`30 from run ${cleaned.runId}`);
  });

  it('keeps apart two runs of one second that draw the same Id', async () => {
    const first = await insert('A');
    const draw = sinon.stub(RunIndex, 'newRunId').callThrough();
    draw.onFirstCall().returns(first.runId);
    const second = await insert('B').finally(() => draw.restore());
    expect([second.runId === first.runId, org.count('Account')]).to.deep.equal([false, 60]);
  });

  describe('with a damaged run', () => {
    const PAGE_BYTES = 4096;
    function inDatabase(path, sql) {
      const database = new DatabaseSync(path);
      try {
        return database.prepare(sql).get();
      } finally {
        database.close();
      }
    }
    const garbling = (table) => (path) => {
      const { rootpage } = inDatabase(path, `SELECT rootpage FROM sqlite_schema WHERE name = '${table}'`);
      writeFileSync(path, readFileSync(path).fill(0xa5, (rootpage - 1) * PAGE_BYTES, rootpage * PAGE_BYTES));
    };
    const DAMAGE = {
      'is cut short': (path) => truncateSync(path, 2 * PAGE_BYTES),
      'is empty': (path) => truncateSync(path),
      'has garbage for its record': garbling('run'),
      'has garbage for its batches': garbling('attempt'),
      'has garbage for its tally': garbling('tally'),
      'has a record that is no JSON': (path) =>
        inDatabase(path, "UPDATE run SET json = substr(json, 1, 50) WHERE name = 'record'"),
      'has a tally that is no JSON': (path) => inDatabase(path, 'UPDATE tally SET json = substr(json, 1, 20)'),
    };

    for (const [name, damage] of Object.entries(DAMAGE)) {
      it(`serves the other runs, and still refuses its rows, when its database ${name}`, async () => {
        const [damaged, sound] = [await insert('A'), await insert('B')];
        damage(home.path('state/runs', damaged.runId, 'run.db'));

        const list = await loaderFor(home).runs();
        expect([list.runs, list.damaged].map((runs) => runs.map(({ runId }) => runId))).to.deep.equal([
          [sound.runId],
          [damaged.runId],
        ]);
        expect((await errorOf(loaderFor(home).status(damaged.runId))).name).to.equal('DamagedRunError');
        expect((await cancel(home, org, {})).runId).to.equal(sound.runId);
        expect((await errorOf(insert('A'))).name).to.equal('RepeatedInsertError');
        expect((await clean(home, {})).cleaned).to.deep.equal([sound.runId]);
        expect((await clean(home, damaged)).cleaned).to.deep.equal([damaged.runId]);
        expect(readdirSync(home.path('state/runs'))).to.deep.equal([]);
        expect((await errorOf(insert('A'))).name).to.equal('RepeatedInsertError');
      });
    }

    for (const [name, damage] of Object.entries({
      'outcomes are garbage': (folder) => garbling('outcome')(`${folder}/run.db`),
      'copy of the rows is gone': (folder) => rmSync(`${folder}/step-0.rows`),
    })) {
      it(`can clean a run, and still refuses its rows, when only its ${name}`, async () => {
        const [damaged, sound] = [await insert('A'), await insert('B')];
        damage(home.path('state/runs', damaged.runId));
        expect((await clean(home, damaged)).cleaned).to.deep.equal([damaged.runId]);
        expect((await loaderFor(home).runs()).runs.map(({ runId }) => runId)).to.deep.equal([sound.runId]);
        expect((await errorOf(insert('A'))).name).to.equal('RepeatedInsertError');
      });
    }
  });
});
