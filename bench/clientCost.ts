import { randomFillSync } from 'node:crypto';
import { createReadStream, statSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { HashIndex } from '../src/run/repeats/hashIndex.js';
import type { PracticeOrg } from '../src/simulator/practiceOrg.js';
import { seededRandom, shuffle } from '../src/simulator/random.js';
import { InsertedRows } from '../src/store/insertedRows.js';
import { StateFolder } from '../src/store/stateFolder.js';
import { CostTable, SHORT } from './costTable.ts';
import { jsonLine, typedMemo, workbookOf } from './formats.ts';
import { MEMO_HEADER, memoLine, named } from './loads.ts';
import { range, whole, Workbench } from './workbench.ts';

export type CostOptions = {
  rows: number;
  columns: number;
  seed: number;
  json: boolean;
  withPeers: boolean;
  isChosen: (scenario: string) => boolean;
};

type Scene = {
  bench: Workbench;
  org: PracticeOrg;
  table: CostTable;
  options: CostOptions;
  /** The file's lines, without its header. */
  lineOf: (row: number) => string;
  measure: (name: string, command: string | string[], options?: { times: number }) => Promise<void>;
};

const MEMO_COLUMNS = 7;
/** Later rows are blank in their extra columns, since the org keeps every value in memory. */
const MOST_EXTRA_VALUES = 300_000_000;
const LOAD = '-o org -f load.csv -s Memo__c';
const QUERY = 'SELECT Id, Name, Account__c, Ext__c, Amount__c, Day__c, Done__c, Body__c FROM Memo__c';
const EXPORT = ['-o', 'org', '-q', QUERY, '--output-file', 'export.csv'];

const SLOW_LINK = { bytesPerSecond: 2_000_000, delaySeconds: 0.1 };
const EARLIER_RUNS = 100;
const FORMULAS = {
  Name: "UPPER(TRIM(Name)) & ' / ' & Ext__c",
  Code__c: "IF(VALUE(Amount__c) > 1000, 'A', 'B')",
  Quantity__c: 'ROUND(VALUE(Amount__c) * 3, 0)',
};

/** Each gets a fresh org. */
const SCENARIOS: Record<string, (scene: Scene) => Promise<void>> = {
  async insert({ bench, table, options, measure }) {
    table.add('one bare pass of csv-parse', (await timeBareParse(bench.home.path('load.csv'))).toFixed(2), '', '');
    await measure('bulkload analyze', `bulkload analyze ${LOAD}`);
    await measure('bulkload plan', `bulkload plan ${LOAD}`);
    await measure('bulkload run (insert)', `bulkload run ${LOAD}`);
    await measure('bulkload status', 'bulkload status', SHORT);
    await measure('org display', 'org display -o org', SHORT);
    await measure('bulkload results', 'bulkload results --output-dir out');
    const exports = { times: options.rows > 1_000_000 ? 1 : 5 };
    await measure('bulkload export', ['bulkload', 'export', ...EXPORT], exports);
    if (options.withPeers)
      await measure('data export bulk', ['data', 'export', 'bulk', '-w', '10', ...EXPORT], exports);
    await measure('bulkload verify', 'bulkload verify');
    await measure('bulkload undo (of the insert)', 'bulkload undo --no-prompt');
    await measure('bulkload clean', 'bulkload clean --no-prompt');
  },
  async 'slow export'({ bench, org, options, measure }) {
    await bench.sf(`bulkload run ${LOAD}`);
    org.configure({ network: SLOW_LINK });
    const link = '(2 MB/s a connection, 0.1 s a request)';
    await measure(`bulkload export ${link}`, ['bulkload', 'export', ...EXPORT]);
    if (options.withPeers) await measure(`data export bulk ${link}`, ['data', 'export', 'bulk', '-w', '60', ...EXPORT]);
    await measure(`bulkload verify ${link}`, 'bulkload verify');
    org.configure({ quirks: { resultPages: 'absent' } });
    await measure('bulkload export (the same, from an org that lists no pages)', ['bulkload', 'export', ...EXPORT]);
  },
  async upsert({ measure }) {
    await measure('bulkload run (upsert, all records new)', `bulkload run ${LOAD} -i Ext__c`);
    await measure('bulkload run (upsert, all records exist)', `bulkload run ${LOAD} -i Ext__c --force`);
    await measure('bulkload diff', `bulkload diff ${LOAD} -i Ext__c`);
    await measure('bulkload run --skip-unchanged (nothing changed)', `bulkload run ${LOAD} -i Ext__c --skip-unchanged`);
    const job = ['--where', 'Name != null', '--set', 'Code__c=x', '--no-prompt'];
    await measure('bulkload run --where --set', ['bulkload', 'run', '-o', 'org', '-s', 'Memo__c', ...job]);
  },
  async api({ bench, table }) {
    const load = { steps: [{ object: 'Memo__c', file: 'load.csv' }] };
    const calls = {
      analyze: load,
      plan: load,
      run: load,
      writeResults: { folder: 'out' },
      export: { soql: QUERY, filePath: 'export.csv' },
      verify: {},
      undo: { noPrompt: true },
    };
    for (const [method, argument] of Object.entries(calls))
      table.addRuns(`loader.${method}()`, [await bench.api(method, argument)]);
  },
  async 'api upsert'({ bench, table }) {
    const step = { object: 'Memo__c', file: 'load.csv', operation: 'upsert', externalId: 'Ext__c' };
    table.addRuns('loader.run() (upsert, all records new)', [await bench.api('run', { steps: [step] })]);
    table.addRuns('loader.diff()', [await bench.api('diff', { steps: [step] })]);
    const skipping = { steps: [{ ...step, skipUnchanged: true }] };
    table.addRuns('loader.run() (skipUnchanged, nothing changed)', [await bench.api('run', skipping)]);
  },
  async history({ bench, org, options: { rows }, measure }) {
    const inserted = new InsertedRows(new StateFolder(bench.home.stateDir), org.orgId, 'Memo__c');
    for (const run of range(EARLIER_RUNS)) {
      const hashes = { hashes: randomFillSync(new Int32Array(rows * 2)), isNew: new Uint8Array(rows).fill(1) };
      inserted.saveHashes({ runId: `earlier-${run}`, step: 0 }, new HashIndex(hashes).entries);
    }
    await measure(`bulkload run (after ${EARLIER_RUNS} inserts as large)`, `bulkload run ${LOAD}`);
  },
  async xlsx({ bench, options: { rows }, lineOf, measure }) {
    const table = range(rows + 1)
      .values()
      .map((row) => (row === 0 ? MEMO_HEADER.split(',') : typedMemo(lineOf(row - 1))));
    writeFileSync(bench.home.path('load.xlsx'), workbookOf(table));
    await measure('bulkload run (.xlsx)', 'bulkload run -o org -f load.xlsx -s Memo__c');
  },
  async json({ bench, options: { rows }, lineOf, measure }) {
    const header = MEMO_HEADER.split(',');
    bench.writeCsv('load.jsonl', '', range(rows), (row) => jsonLine(header, typedMemo(lineOf(row))));
    await measure('bulkload run (JSON Lines)', 'bulkload run -o org -f load.jsonl -s Memo__c');
  },
  async formulas({ bench, measure }) {
    const step = { object: 'Memo__c', file: 'load.csv', formulas: FORMULAS };
    bench.home.write('bulkload.json', JSON.stringify({ steps: [step] }));
    await measure('bulkload run (three formulas)', 'bulkload run -o org');
  },
  async resume(scene) {
    await stopBeforeSending(scene);
    await scene.measure('bulkload resume (every row)', 'bulkload resume');
  },
  async retry(scene) {
    await stopBeforeSending(scene);
    await scene.measure('bulkload cancel', 'bulkload cancel');
    await scene.measure('bulkload retry (every row)', 'bulkload retry');
  },
  async bulk2({ measure }) {
    const run = `bulkload run ${LOAD} --api bulk2`;
    await measure('bulkload run --api bulk2 (insert)', run);
    await measure('bulkload run --api bulk2 (upsert, all records exist)', `${run} -i Ext__c --force`);
  },
};

const PEER_SCENARIOS: typeof SCENARIOS = {
  'peer upsert': async ({ measure }) =>
    measure('force data bulk upsert', `force data bulk upsert ${LOAD} -i Ext__c --wait 10`),
  'peer import': async ({ measure }) =>
    measure('data import bulk', `data import bulk ${LOAD} --line-ending LF --wait 10`),
};

/** Times every command against an org that answers at once, so that only the client's own work shows. */
export async function measureClientCost(options: CostOptions): Promise<void> {
  const table = new CostTable(options);
  let megabytes = 0;
  for (const [name, play] of Object.entries({ ...SCENARIOS, ...(options.withPeers && PEER_SCENARIOS) })) {
    if (!options.isChosen(name)) continue;
    await Workbench.use(async (bench) => {
      const { org, lineOf } = await setUp(bench, options);
      megabytes = statSync(bench.home.path('load.csv')).size / 1e6;
      await play({ bench, org, lineOf, table, options, measure: async (...what) => table.measure(bench, ...what) });
    });
  }
  console.log(`\n${whole(options.rows)} rows, ${options.columns} columns, ${whole(megabytes)} MB`);
  table.print();
}

async function setUp(bench: Workbench, { rows, columns, seed }: CostOptions): Promise<Pick<Scene, 'org' | 'lineOf'>> {
  const extras = Array.from({ length: columns - MEMO_COLUMNS }, (_, index) => `Extra${index}__c`);
  const fields = extras.map((name) => ({ name, type: 'string' as const, length: 40 }));
  const org = await bench.home.startOrg({ seed, objects: { Memo__c: { fields } } });
  const accounts = named(org, 'Account', Math.ceil(rows / 200));
  const parentOf = shuffle(
    range(rows).map((row) => row / 200),
    seededRandom(seed),
  );
  const extraCells = (row: number): string =>
    row * extras.length < MOST_EXTRA_VALUES
      ? extras.map((_, column) => `,value ${(row + column) % 1000}`).join('')
      : ','.repeat(extras.length);
  const lineOf = (row: number): string => memoLine(row, accounts[parentOf[row]]) + extraCells(row);
  bench.writeCsv('load.csv', [MEMO_HEADER, ...extras].join(','), range(rows), lineOf);
  return { org, lineOf };
}

/** Leaves a run that has read its file and sent nothing. */
async function stopBeforeSending({ bench, org }: Scene): Promise<void> {
  const { batches } = org.settings.allowances;
  org.configure({ allowances: { batches: 0 } });
  await bench.sf(`bulkload run ${LOAD} --api bulk1`, [69]);
  org.configure({ allowances: { batches } });
}

async function timeBareParse(path: string): Promise<number> {
  const startedAt = performance.now();
  await pipeline(createReadStream(path), parse().resume());
  return (performance.now() - startedAt) / 1000;
}
