import type { RunReport } from '../src/index.js';
import type { PracticeOrg } from '../src/simulator/practiceOrg.js';
import { seededRandom } from '../src/simulator/random.js';
import { OURS, PEERS, timedInOrg } from './contenders.ts';
import { boundOf, type Load, type LoadData, MAIN_LOADS, rowsOf } from './loads.ts';
import { printTable, range, whole, Workbench } from './workbench.ts';

type Options = { seed: number; scale: number };

const CHANGED_SHARE = 0.01;

const loadNamed = (name: string): Load => MAIN_LOADS.find((load) => load.name === name) as Load;

async function withLoad<T>(
  load: Load,
  { seed, scale }: Options,
  work: (bench: Workbench, org: PracticeOrg, data: LoadData) => Promise<T>,
): Promise<T> {
  return Workbench.use(async (bench) => {
    const org = await bench.home.startOrg({ seed });
    return work(bench, org, load.make(org, rowsOf(load, scale), seededRandom(seed)));
  });
}

/** Yesterday's file again with a few rows changed, from the command's start to its end, on a clock that is not sped up. */
export async function compareSync(options: Options): Promise<void> {
  const load = loadNamed('shuffled');
  const peer = PEERS.find(({ name }) => name === 'sf force data bulk, sorted') ?? OURS;
  const peerSeconds = await withLoad(load, options, async (...scene) => (await peer.load(...scene)).modelSeconds);

  const row = await withLoad(load, options, async (bench, org, data) => {
    const upsert = 'bulkload run -o org -f load.csv -s Memo__c -i Ext__c --json';
    bench.writeCsv('load.csv', data.header, range(data.rows), (each) => data.lineOf(each));
    await bench.sf(upsert);
    const random = seededRandom(options.seed + 1);
    const isChanged = range(data.rows).map(() => Number(random() < CHANGED_SHARE));
    const lineOf = (each: number): string => (isChanged[each] ? `New ${data.lineOf(each)}` : data.lineOf(each));
    bench.writeCsv('load.csv', data.header, range(data.rows), lineOf);
    org.configure({ clock: 'real', speed: 1 });
    org.resetStatistics();
    const { seconds, cpuSeconds, peakMb, stdout } = await bench.sf(`${upsert} --skip-unchanged`);
    const { rows } = (JSON.parse(stdout) as { result: RunReport }).result;
    const changed = isChanged.reduce((sum, each) => sum + each, 0);
    const figures = [rows.succeeded, changed, org.statistics().rowsSaved].map(whole);
    const times = [seconds.toFixed(1), whole(peerSeconds), (peerSeconds / seconds).toFixed(1)];
    return [...figures, ...times, cpuSeconds.toFixed(1), whole(peakMb)];
  });
  printTable(['Rows', 'Changed', 'Sent', 'Seconds', "Sorted peer's", 'Speed against it', 'CPU s', 'Peak MB'], [row]);
}

/** Makes each load at once, and then times its undo as the loads themselves are timed. */
export async function compareUndo(options: Options): Promise<void> {
  const table = [];
  for (const load of ['shuffled', 'update by Id'].map(loadNamed)) {
    const row = await withLoad(load, options, async (bench, org, data) => {
      bench.writeCsv('load.csv', data.header, range(data.rows), (each) => data.lineOf(each));
      await bench.sf(`bulkload run -o org -f load.csv -s ${data.object} --operation ${data.operation}`);
      org.resetStatistics();
      const undo = await timedInOrg(bench, org, data, 'bulkload undo --no-prompt --json');
      if (data.missingRows().length < data.rows) throw new Error('The undo exited 0, but the org still has rows.');
      return [
        `undo of ${load.name} (${whole(data.rows)})`,
        whole(undo.modelSeconds),
        (undo.modelSeconds / boundOf(org, data)).toFixed(2),
        whole(org.statistics().lockFailures),
        undo.cpuSeconds.toFixed(1),
        whole(undo.peakMb),
        `${undo.before?.toFixed(1)} + ${undo.after?.toFixed(1)}`,
      ];
    });
    table.push(row);
  }
  printTable(['Work', 'Model s', 'x bound', 'Lock failures', 'CPU s', 'Peak MB', 'Real s before + after'], table);
}
