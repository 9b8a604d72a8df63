import { rmSync, utimesSync } from 'node:fs';
import { expect } from 'chai';
import { load, loaderFor, resume, retry } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { errorOf } from '../support/loads.js';

const ROWS = 'Name,NumberOfEmployees\na,1\nb,2\nc,many';

describe('files that are edited after a run has read them', () => {
  const home = useHome({ perTest: true });
  let org;
  let warnings;
  beforeEach(async () => ([org, warnings] = [await home.startOrg(), []]));

  const onEvent = ({ type, message }) => type === 'warning' && warnings.push(message);
  const start = (options) => load(home, org, ROWS, { object: 'Account' }, options);
  const names = () => org.records('Account').map(({ Name }) => Name);
  function edit(name, content) {
    const soon = new Date(Date.now() + 2000);
    utimesSync(home.write(name, content), soon, soon);
  }

  it('are asked about after a trial, and a no sends nothing', async () => {
    const trial = await start({ first: 1 });
    edit('load.csv', 'Name\nother');
    const questions = [];
    const confirm = async (question) => questions.push(question) > 1;
    const { actions } = await errorOf(resume(home, org, trial, { confirm }));
    expect(questions).to.deep.equal([{ type: 'edited', paths: [home.path('load.csv')] }]);
    expect(actions.join()).to.include(`undo --run-id ${trial.runId}`);
    expect(names()).to.deep.equal(['a']);
    await resume(home, org, trial, { confirm });
    expect(names()).to.deep.equal(['a', 'b']);
  });

  it('are named where nobody can answer, the plan among them', async () => {
    home.write('accounts.csv', ROWS);
    const steps = [{ object: 'Account', file: 'accounts.csv' }];
    const planFile = home.write('bulkload.json', JSON.stringify({ steps }));
    const trial = await loaderFor(home, org).run({ planFile }, { first: 1 });
    edit('bulkload.json', '{}');
    await resume(home, org, trial, { onEvent });
    expect(warnings.join()).to.include('bulkload.json').and.not.include('accounts.csv');
    expect(names()).to.deep.equal(['a', 'b']);
  });

  it('are named by a retry, which tells where corrections belong', async () => {
    const report = await start();
    edit('load.csv', ROWS.replace('many', '3'));
    expect((await retry(home, org, report, { onEvent })).rows.failed).to.equal(1);
    expect(warnings.join()).to.include('load.csv').and.include('--fixed');
  });

  it('are not confused with files that are untouched or gone', async () => {
    const trial = await start({ first: 1 });
    await resume(home, org, trial, { onEvent, first: 1 });
    rmSync(home.path('load.csv'));
    await retry(home, org, await resume(home, org, trial, { onEvent }), { onEvent });
    expect(warnings).to.deep.equal([]);
  });
});
