import { seededRandom } from '../src/simulator/random.js';
import type { Contender } from './contenders.ts';
import { boundOf, type Load, rowsOf } from './loads.ts';
import { printTable, whole, Workbench } from './workbench.ts';

/** Gives each contender each load in a fresh org, and prints how long the org took. The first contender is ours. */
export async function compareSchedules(
  loads: Load[],
  contenders: Contender[],
  { seed, scale }: { seed: number; scale: number },
): Promise<void> {
  const table: string[][] = [];
  for (const load of loads) {
    const results = [];
    for (const contender of contenders) {
      const result = await Workbench.use(async (bench) => {
        const org = await bench.home.startOrg({ ...load.settings, seed });
        const data = load.make(org, rowsOf(load, scale), seededRandom(seed));
        if (!contender.canLoad(data)) return undefined;
        org.resetStatistics();
        const outcome = await contender.load(bench, org, data);
        return { name: contender.name, rows: data.rows, bound: boundOf(org, data), ...outcome, ...org.statistics() };
      });
      if (result) results.push(result);
      if (result) console.error(`${load.name}, ${result.name}: ${whole(result.modelSeconds)} model seconds`);
    }
    const bestPeer = Math.min(...results.slice(1).map(({ modelSeconds }) => modelSeconds));
    for (const [place, result] of results.entries()) {
      const { modelSeconds, before = 0, after = 0 } = result;
      const ratio = modelSeconds / result.bound;
      table.push([
        place === 0 ? `${load.name} (${whole(result.rows)})` : '',
        result.name,
        whole(modelSeconds),
        ratio.toFixed(2) + (place === 0 ? ` (${ratio > load.target ? 'MISSES' : 'target'} ${load.target})` : ''),
        bestPeer < Infinity ? (bestPeer / modelSeconds).toFixed(2) : '',
        ...[result.lockFailures, result.batches, result.apiCalls].map(whole),
        result.cpuSeconds.toFixed(1),
        whole(result.peakMb),
        place === 0 ? `${before.toFixed(1)} + ${after.toFixed(1)}` : '',
      ]);
    }
  }
  printTable(
    [
      'Load (rows)',
      'Command',
      'Model s',
      'x bound',
      'Speed against best peer',
      'Lock failures',
      'Batches',
      'API calls',
      'CPU s',
      'Peak MB',
      'Real s before + after',
    ],
    table,
  );
}
