import type { Estimate } from '../src/analysis/estimate.js';
import { seededRandom } from '../src/simulator/random.js';
import { type Load, rowsOf } from './loads.ts';
import { printTable, range, Workbench } from './workbench.ts';

/** A trial load, from which the plugin learns the org's speed. */
const TRIAL_ROWS = 50_000;
const SPEED = 20;

const compared = (estimated: number, actual: number): string[] => [
  estimated.toFixed(1),
  actual.toFixed(1),
  (estimated / actual - 1).toLocaleString('en-US', { style: 'percent', signDisplay: 'exceptZero' }),
];

/** Prints what `analyze` foretold of each load beside what `run` then took, in real seconds. */
export async function compareEstimates(loads: Load[], { seed, scale }: { seed: number; scale: number }): Promise<void> {
  const table: string[][] = [];
  for (const load of loads) {
    await Workbench.use(async (bench) => {
      const org = await bench.home.startOrg({ ...load.settings, seed });
      const data = load.make(org, TRIAL_ROWS + rowsOf(load, scale), seededRandom(seed));
      const rows = range(data.rows);
      bench.writeCsv('trial.csv', data.header, rows.subarray(0, TRIAL_ROWS), (row) => data.lineOf(row));
      bench.writeCsv('load.csv', data.header, rows.subarray(TRIAL_ROWS), (row) => data.lineOf(row));
      const flags = `-o org -s ${data.object} --operation ${data.operation} --json`;

      org.configure({ clock: 'real', speed: SPEED });
      await bench.sf(`bulkload run -f trial.csv ${flags}`);
      const analysis = await bench.sf(`bulkload analyze -f load.csv ${flags}`);
      const { estimate } = (JSON.parse(analysis.stdout) as { result: { estimate: Estimate } }).result;
      org.resetStatistics();
      const run = await bench.sf(`bulkload run -f load.csv ${flags}`);
      const { firstBatchAt = 0, lastSaveAt = 0 } = org.statistics();
      table.push([
        load.name,
        ...compared(estimate.seconds, run.seconds),
        ...compared(estimate.loadSeconds, (lastSaveAt - firstBatchAt) / SPEED),
      ]);
    });
  }
  printTable(['Load', 'Estimated', 'Whole run', 'Error', 'Estimated in the org', 'In the org', 'Error'], table);
}
