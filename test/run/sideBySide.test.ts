import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { clean, load, loaderFor, loadPlan } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, errorOf, memoFile, startTogether } from '../support/loads.js';

describe('commands side by side', () => {
  const home = useHome({ perTest: true });

  it("name each other when two runs fail each other's locks, and blame no automation", async () => {
    const org = await home.startOrg({ speed: 100, model: { lockTimeoutSeconds: 0.5 } });
    const memos = memoFile(2000, addAccounts(org, 1));
    const start = (name) =>
      loaderFor(home, org).run({
        steps: [{ object: 'Memo__c', file: home.write(name, memos.replaceAll('\nM', `\n${name}`)) }],
      });
    startTogether(org, 2);
    const reports = await Promise.all([start('one.csv'), start('other.csv')]);
    const collided = reports.filter(({ steps }) => steps[0].lockFailures > 0);
    expect(collided).to.not.deep.equal([]);
    for (const report of collided) {
      const other = reports.find((each) => each !== report);
      expect(report.notes).to.have.length(1);
      expect(report.notes[0]).to.include(`while run ${other.runId} was loading`);
    }
    expect(org.count('Memo__c')).to.equal(4000);
  });

  it('do not blame a run that had ended before the locks failed', async () => {
    const org = await home.startOrg({ speed: 300, model: { lockTimeoutSeconds: 0.5 } });
    const accounts = addAccounts(org, 1);
    const earlier = await load(home, org, memoFile(10, accounts));
    org.holdLock(accounts[0]);
    void org.when('results').then(() => org.holdLock(accounts[0], 0));
    const { steps, notes } = await load(home, org, memoFile(10, accounts), { api: 'bulk1' });
    expect(steps[0].lockFailures).to.be.above(0);
    expect(notes.join()).to.not.include(earlier.runId);
  });

  it('say that a run is unknown when it is cleaned under them, and write nothing', async () => {
    const org = await home.startOrg();
    const run = await loadPlan(home, org, [{ object: 'Account', content: 'Name\nA\n' }]);
    const alongside = async () => void (await clean(home, run));
    const { name } = await errorOf(loaderFor(home).writeResults({ folder: home.path('late'), alongside }));
    expect([name, existsSync(home.path('late/Account-success.csv'))]).to.deep.equal(['UnknownRunError', false]);
  });

  it('clean each run once, however many clean at once, while a list is made', async () => {
    const org = await home.startOrg();
    const runIds = [];
    for (const name of ['A', 'B', 'C'])
      runIds.push((await load(home, org, `Name\n${name}\n`, { object: 'Account', api: 'bulk2' })).runId);
    const listed = org.when('deleteJob').then(() => loaderFor(home).runs());
    const cleanings = await Promise.all([1, 2].map(() => loaderFor(home, org).clean({ noPrompt: true })));
    expect(cleanings.flatMap(({ cleaned }) => cleaned)).to.have.members(runIds);
    expect((await listed).damaged).to.deep.equal([]);
  });
});
