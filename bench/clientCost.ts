import { randomFillSync } from 'node:crypto';
import { createReadStream, statSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { HashIndex } from '../src/run/repeats/hashIndex.js';
import type { PracticeOrg } from '../src/simulator/practiceOrg.js';
import { seededRandom, shuffle } from '../src/simulator/random.js';
import { InsertedRows } from '../src/store/insertedRows.js';
import { StateFolder } from '../src/store/stateFolder.js';
import { CostTable, type Interface, SHORT, type Task } from './costTable.ts';
import { extraColumns } from './extraColumns.ts';
import { jsonLine, typedMemo, workbookOf } from './formats.ts';
import { MEMO_HEADER, memoLine, named } from './loads.ts';
import { range, whole, Workbench } from './workbench.ts';

export type CostOptions = {
  rows: number;
  columns: number;
  seed: number;
  via: Interface;
  withPeers: boolean;
  isChosen: (scenario: string) => boolean;
};

type Scene = {
  bench: Workbench;
  org: PracticeOrg;
  table: CostTable;
  options: CostOptions;
  header: string[];
  /** The file's lines, without its header. */
  lineOf: (row: number) => string;
  measure: (name: string, task: Task) => Promise<void>;
};

const LOAD = '-o org -f load.csv -s Memo__c';
const QUERY = 'SELECT Id, Name, Account__c, Ext__c, Amount__c, Day__c, Done__c, Body__c FROM Memo__c';
const EXPORT = ['-o', 'org', '-q', QUERY, '--output-file', 'export.csv'];

const OUR_EXPORT: Task = {
  command: ['bulkload', 'export', ...EXPORT],
  call: ['export', { soql: QUERY, filePath: 'export.csv' }],
};
const PEER_EXPORT: Task = { command: ['data', 'export', 'bulk', '-w', '60', ...EXPORT] };
const UPSERT = { operation: 'upsert', externalId: 'Ext__c' };

/** A command that works on the newest run. */
const plain = (verb: string): Task => ({ command: `bulkload ${verb}`, call: [verb] });
const unasked = (verb: string): Task => ({ command: `bulkload ${verb} --no-prompt`, call: [verb, { noPrompt: true }] });

/** A command that takes the memos' file. `flags` and `settings` say the same. */
const loading = (verb: string, { file = 'load.csv', flags = '', settings = {}, options = {} } = {}): Task => ({
  command: `bulkload ${verb} -o org -f ${file} -s Memo__c ${flags}`.trim(),
  call: [verb, { steps: [{ object: 'Memo__c', file, ...settings }] }, options],
});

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
    await measure('bulkload analyze', loading('analyze'));
    await measure('bulkload plan', {
      ...loading('plan'),
      call: ['draft', { files: ['load.csv'], settings: { object: 'Memo__c' }, planFile: 'bulkload.json' }],
    });
    await measure('bulkload run (insert)', loading('run'));
    await measure('bulkload status', { ...plain('status'), ...SHORT });
    await measure('org display', { command: 'org display -o org', ...SHORT });
    await measure('bulkload results', {
      command: 'bulkload results --output-dir out',
      call: ['writeResults', { folder: 'out' }],
    });
    const times = options.rows > 1_000_000 ? 1 : 5;
    await measure('bulkload export', { ...OUR_EXPORT, times });
    if (options.withPeers) await measure('data export bulk', { ...PEER_EXPORT, times });
    await measure('bulkload verify', plain('verify'));
    await measure('bulkload undo (of the insert)', unasked('undo'));
    await measure('bulkload clean', unasked('clean'));
  },
  async 'slow export'({ bench, org, options, measure }) {
    await bench.sf(`bulkload run ${LOAD}`);
    org.configure({ network: SLOW_LINK });
    const link = '(2 MB/s a connection, 0.1 s a request)';
    await measure(`bulkload export ${link}`, OUR_EXPORT);
    if (options.withPeers) await measure(`data export bulk ${link}`, PEER_EXPORT);
    await measure(`bulkload verify ${link}`, plain('verify'));
    org.configure({ quirks: { resultPages: 'absent' } });
    await measure('bulkload export (the same, from an org that lists no pages)', OUR_EXPORT);
  },
  async 'timed queries'({ bench, org, measure }) {
    await bench.sf(`bulkload run ${LOAD}`);
    org.configure({ clock: 'real', speed: 1 });
    await measure("bulkload export (the query takes the model's time)", OUR_EXPORT);
    await measure("bulkload verify (the query takes the model's time)", plain('verify'));
  },
  async upsert({ measure }) {
    const upsert = { flags: '-i Ext__c', settings: UPSERT };
    await measure('bulkload run (upsert, all records new)', loading('run', upsert));
    const again = { flags: '-i Ext__c --force', settings: UPSERT, options: { force: true } };
    await measure('bulkload run (upsert, all records exist)', loading('run', again));
    await measure('bulkload diff', loading('diff', upsert));
    const skipping = { flags: '-i Ext__c --skip-unchanged', settings: { ...UPSERT, skipUnchanged: true } };
    await measure('bulkload run --skip-unchanged (nothing changed)', loading('run', skipping));
    const job = { object: 'Memo__c', where: 'Name != null', constants: { Code__c: 'x' } };
    await measure('bulkload run --where --set', {
      command: [...'bulkload run -o org -s Memo__c --set Code__c=x --no-prompt --where'.split(' '), job.where],
      call: ['run', { steps: [job] }, { noPrompt: true }],
    });
  },
  async history({ bench, org, options: { rows }, measure }) {
    const inserted = new InsertedRows(new StateFolder(bench.home.stateDir), org.orgId, 'Memo__c');
    for (const run of range(EARLIER_RUNS)) {
      const hashes = { hashes: randomFillSync(new Int32Array(rows * 2)), isNew: new Uint8Array(rows).fill(1) };
      inserted.saveHashes({ runId: `earlier-${run}`, step: 0 }, new HashIndex(hashes).entries);
    }
    await measure(`bulkload run (after ${EARLIER_RUNS} inserts as large)`, loading('run'));
  },
  async xlsx({ bench, options, header, lineOf, measure }) {
    const table = range(options.rows + 1)
      .values()
      .map((row) => (row === 0 ? header : typedMemo(lineOf(row - 1))));
    writeFileSync(bench.home.path('load.xlsx'), workbookOf(table));
    await measure('bulkload run (.xlsx)', loading('run', { file: 'load.xlsx' }));
  },
  async json({ bench, options, header, lineOf, measure }) {
    bench.writeCsv('load.jsonl', '', range(options.rows), (row) => jsonLine(header, typedMemo(lineOf(row))));
    await measure('bulkload run (JSON Lines)', loading('run', { file: 'load.jsonl' }));
  },
  async formulas({ bench, measure }) {
    const step = { object: 'Memo__c', file: 'load.csv', formulas: FORMULAS };
    bench.home.write('bulkload.json', JSON.stringify({ steps: [step] }));
    await measure('bulkload run (three formulas)', {
      command: 'bulkload run -o org',
      call: ['run', { planFile: 'bulkload.json' }],
    });
  },
  async resume(scene) {
    await stopBeforeSending(scene);
    await scene.measure('bulkload resume (every row)', plain('resume'));
  },
  async retry(scene) {
    await stopBeforeSending(scene);
    await scene.measure('bulkload cancel', plain('cancel'));
    await scene.measure('bulkload retry (every row)', plain('retry'));
  },
  async bulk2({ measure }) {
    const settings = { api: 'bulk2' };
    await measure('bulkload run --api bulk2 (insert)', loading('run', { flags: '--api bulk2', settings }));
    const again = {
      flags: '--api bulk2 -i Ext__c --force',
      settings: { ...settings, ...UPSERT },
      options: { force: true },
    };
    await measure('bulkload run --api bulk2 (upsert, all records exist)', loading('run', again));
  },
};

const PEER_SCENARIOS: typeof SCENARIOS = {
  'peer upsert': async ({ measure }) =>
    measure('force data bulk upsert', { command: `force data bulk upsert ${LOAD} -i Ext__c --wait 10` }),
  'peer import': async ({ measure }) =>
    measure('data import bulk', { command: `data import bulk ${LOAD} --line-ending LF --wait 10` }),
};

/** Times every command against an org that answers at once, so that only the client's own work shows. */
export async function measureClientCost(options: CostOptions): Promise<void> {
  const table = new CostTable(options.via);
  let megabytes = 0;
  for (const [name, play] of Object.entries({ ...SCENARIOS, ...(options.withPeers && PEER_SCENARIOS) })) {
    if (!options.isChosen(name)) continue;
    await Workbench.use(async (bench) => {
      const prepared = await setUp(bench, options);
      megabytes = statSync(bench.home.path('load.csv')).size / 1e6;
      await play({ bench, ...prepared, table, options, measure: async (...what) => table.measure(bench, ...what) });
    });
  }
  console.log(`\n${whole(options.rows)} rows, ${options.columns} columns, ${whole(megabytes)} MB`);
  table.print();
}

async function setUp(
  bench: Workbench,
  { rows, columns, seed }: CostOptions,
): Promise<Pick<Scene, 'org' | 'header' | 'lineOf'>> {
  const { fields, cellsOf } = extraColumns(columns);
  const org = await bench.home.startOrg({ seed, objects: { Memo__c: { fields } } });
  const accounts = named(org, 'Account', Math.ceil(rows / 200));
  const parentOf = shuffle(
    range(rows).map((row) => row / 200),
    seededRandom(seed),
  );
  const header = [...MEMO_HEADER.split(','), ...fields.map(({ name }) => name)];
  const lineOf = (row: number): string => [memoLine(row, accounts[parentOf[row]]), ...cellsOf(row)].join();
  bench.writeCsv('load.csv', header.join(), range(rows), lineOf);
  return { org, header, lineOf };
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
