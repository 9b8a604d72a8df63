import type { RunReport } from '../src/index.js';
import type { PracticeOrg } from '../src/simulator/practiceOrg.js';
import { seededRandom } from '../src/simulator/random.js';
import { type Contender, PEERS, speedFor } from './contenders.ts';
import { boundOf, type Load, type LoadData, MAIN_LOADS, rowsOf } from './loads.ts';
import { printTable, range, whole, Workbench } from './workbench.ts';

type Options = { seed: number; scale: number };

const CHANGED_SHARE = 0.01;

const loadNamed = (name: string): Load => MAIN_LOADS.find((load) => load.name === name) as Load;

const sizeOf = (org: PracticeOrg, { object }: LoadData): number => org.eachRecord(object).reduce((sum) => sum + 1, 0);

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
  const peer = PEERS.find(({ name }) => name === 'sf force data bulk, sorted') as Contender;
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
    const isStale = ({ Name, Ext__c }: Record<string, unknown>): boolean =>
      !lineOf(Number(String(Ext__c).slice(2))).startsWith(`${String(Name)},`);
    const changed = isChanged.reduce((sum, each) => sum + each, 0);
    if (data.rows !== sizeOf(org, data) || org.eachRecord(data.object).some(isStale))
      throw new Error('The run exited 0, but the org does not agree with the file.');
    const figures = [rows.succeeded, changed, org.statistics().rowsSaved].map(whole);
    const times = [seconds.toFixed(1), whole(peerSeconds), (peerSeconds / seconds).toFixed(1)];
    return [...figures, ...times, cpuSeconds.toFixed(1), whole(peakMb)];
  });
  printTable(['Rows', 'Changed', 'Sent', 'Seconds', "Sorted peer's", 'Speed against it', 'CPU s', 'Peak MB'], [row]);
}

/**
 * Makes each load at once, and then times its undo from the command's start to its end. The clock is sped up only from
 * the first batch on, so the queries and the computer's own work before it count second for second.
 */
export async function compareUndo(options: Options): Promise<void> {
  const table = [];
  for (const load of ['shuffled', 'update by Id'].map(loadNamed)) {
    const row = await withLoad(load, options, async (bench, org, data) => {
      bench.writeCsv('load.csv', data.header, range(data.rows), (each) => data.lineOf(each));
      const sizeBefore = sizeOf(org, data);
      await bench.sf(`bulkload run -o org -f load.csv -s ${data.object} --operation ${data.operation}`);
      org.resetStatistics();
      const speed = speedFor(org, data);
      org.configure({ clock: 'real', speed: 1 });
      void org.when('addBatch').then(() => org.configure({ speed }));
      const startedAt = org.now;
      const undo = await bench.sf('bulkload undo --no-prompt --json');
      const endedAt = org.now;
      const { firstBatchAt = 0, lastSaveAt = 0, lockFailures } = org.statistics();
      const parts = [firstBatchAt - startedAt, lastSaveAt - firstBatchAt, (endedAt - lastSaveAt) / speed];
      const seconds = parts[0] + parts[1] + parts[2];
      if (data.missingRows().length < data.rows || sizeOf(org, data) !== sizeBefore)
        throw new Error('The undo exited 0, but the org is not as it was.');
      return [
        `undo of ${load.name} (${whole(data.rows)})`,
        whole(seconds),
        parts.map((part) => part.toFixed(1)).join(' + '),
        (seconds / boundOf(org, data)).toFixed(2),
        whole(lockFailures),
        undo.cpuSeconds.toFixed(1),
        whole(undo.peakMb),
      ];
    });
    table.push(row);
  }
  printTable(['Work', 'Seconds', 'Reading + saving + ending', 'x bound', 'Lock failures', 'CPU s', 'Peak MB'], table);
}
