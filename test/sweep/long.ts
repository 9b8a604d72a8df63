// npm run sweep -- [--runs N] [--seed FIRST] [--kill-every N]
import { parseArgs } from 'node:util';
import { createHome } from '../support/harness.js';
import { runChangingFileTrial } from './changingFileTrial.js';
import { runFilesTrial } from './filesTrial.js';
import { runTrial } from './trial.js';
import { runUndoTrial } from './undoTrial.js';

const option = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({ options: { runs: option('1000'), seed: option('1000'), 'kill-every': option('10') } });
const [runs, firstSeed, killEvery] = [values.runs, values.seed, values['kill-every']].map(Number);

const totals = { runs: 0, 'runs with kills': 0, rows: 0, faults: 0, stops: 0, unknown: 0, violations: 0 };
for (let seed = firstSeed; seed < firstSeed + runs; seed++) {
  const home = createHome();
  const kills = seed % killEvery === 0;
  try {
    for (const [name, figure] of Object.entries(await runTrial(home, seed, { kills }))) totals[name] += figure;
    if (seed % 5 === 1) await runChangingFileTrial(home, seed);
    if (seed % 5 === 0) await runUndoTrial(home, seed, { kills });
    if (kills) await runFilesTrial(home, seed);
  } catch (error) {
    totals.violations++;
    console.error(error.message.slice(0, 1000));
  }
  await home.close();
  totals.runs++;
  totals['runs with kills'] += Number(kills);
}
console.table(totals);
process.exitCode = totals.violations > 0 ? 1 : 0;
