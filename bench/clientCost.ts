import { createReadStream, statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { seededRandom, shuffle } from '../lib/simulator/random.js';
import type { SettingsInput } from '../lib/simulator/settings.js';
import { MEMO_HEADER, memoLine, named } from './loads.ts';
import { printTable, range, whole, Workbench } from './workbench.ts';

export type Shape = { rows: number; columns: number; withPeers: boolean };

const MEMO_COLUMNS = 7;
const LOAD = '-o org -f load.csv -s Memo__c';
const EXPORT = [
  '-o',
  'org',
  '-q',
  'SELECT Id, Name, Account__c, Ext__c, Amount__c, Day__c, Body__c FROM Memo__c',
  '--output-file',
  'export.csv',
];

/** Times every command against an org that answers at once, so that only the client's own work shows. */
export async function measureClientCost({ rows, columns, withPeers }: Shape, seed: number): Promise<void> {
  const extraFields = Array.from({ length: columns - MEMO_COLUMNS }, (_, index) => ({
    name: `Extra${index}__c`,
    type: 'string' as const,
    length: 40,
  }));
  const settings: SettingsInput = { seed, objects: { Memo__c: { fields: extraFields } } };
  const table: string[][] = [];

  await Workbench.use(async (bench) => {
    const measure = async (name: string, command: string | string[]): Promise<void> => {
      const { seconds, cpuSeconds, peakMb } = await bench.sf(command);
      table.push([`\`sf ${name}\``, seconds.toFixed(1), cpuSeconds.toFixed(1), whole(peakMb)]);
      console.error(table.at(-1)?.join('  '));
    };
    const parentOf = shuffle(
      range(rows).map((row) => row / 200),
      seededRandom(seed),
    );
    const inFreshOrg = async (work: () => Promise<void>): Promise<void> => {
      const org = await bench.home.startOrg(settings);
      const accounts = named(org, 'Account', Math.ceil(rows / 200));
      const header = [MEMO_HEADER, ...extraFields.map(({ name }) => name)].join(',');
      const extras = (row: number): string =>
        extraFields.map((_, column) => `,value ${(row + column) % 1000}`).join('');
      bench.writeCsv('load.csv', header, range(rows), (row) => memoLine(row, accounts[parentOf[row]]) + extras(row));
      await work();
      await org.close();
    };

    await inFreshOrg(async () => {
      table.push(['one bare pass of csv-parse', (await timeBareParse(bench.home.path('load.csv'))).toFixed(1), '', '']);
      await measure('bulkload analyze', `bulkload analyze ${LOAD}`);
      await measure('bulkload plan', `bulkload plan ${LOAD}`);
      await measure('bulkload run (insert)', `bulkload run ${LOAD}`);
      await measure('bulkload status', 'bulkload status');
      await measure('bulkload status --json', 'bulkload status --json');
      await measure('org display', 'org display -o org');
      await measure('bulkload results', 'bulkload results --output-dir out');
      await measure('bulkload export', ['bulkload', 'export', ...EXPORT]);
      if (withPeers) await measure('data export bulk', ['data', 'export', 'bulk', '--wait', '10', ...EXPORT]);
      await measure('bulkload run --json (upsert, all records exist)', `bulkload run ${LOAD} -i Ext__c --json`);
      await measure('bulkload clean', 'bulkload clean --no-prompt');
    });
    if (withPeers) {
      await inFreshOrg(async () => measure('bulkload run (upsert, all records new)', `bulkload run ${LOAD} -i Ext__c`));
      await inFreshOrg(async () => measure('bulkload run --api bulk2 (insert)', `bulkload run ${LOAD} --api bulk2`));
      await inFreshOrg(async () =>
        measure('force data bulk upsert', `force data bulk upsert ${LOAD} -i Ext__c --wait 10`),
      );
      await inFreshOrg(async () => measure('data import bulk', `data import bulk ${LOAD} --line-ending LF --wait 10`));
    }
    console.log(
      `\n${whole(rows)} rows, ${columns} columns, ${whole(statSync(bench.home.path('load.csv')).size / 1e6)} MB`,
    );
  });
  printTable(['Command', 'Seconds', 'CPU s', 'Peak MB'], table);
}

async function timeBareParse(path: string): Promise<number> {
  const startedAt = performance.now();
  await pipeline(createReadStream(path), parse().resume());
  return (performance.now() - startedAt) / 1000;
}
