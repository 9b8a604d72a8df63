import type { PracticeOrg } from '../src/simulator/practiceOrg.js';
import type { FieldSpec } from '../src/simulator/schema/spec.js';
import { printTable, range, whole, Workbench } from './workbench.ts';

/** Each level's rows name their parents by `Ext__c`. */
const LEVELS = [
  { object: 'Account', field: 'Name' },
  { object: 'Contact', field: 'LastName', parent: { relationship: 'Account', lookup: 'AccountId' } },
  { object: 'Case', field: 'Subject', parent: { relationship: 'Contact', lookup: 'ContactId' } },
  { object: 'Note__c', field: 'Name', parent: { relationship: 'Case__r', lookup: 'Case__c' } },
];
const NOTE_FIELDS: FieldSpec[] = [
  { name: 'Ext__c', type: 'string', length: 40, externalId: true, unique: true },
  { name: 'Case__c', type: 'reference', referenceTo: ['Case'] },
];
const ROUND_TRIP_SECONDS = 0.1;
const TRIES = 3;

/** Writes a contender's files, and gives its command. No two loads share a `tag`, so every row is new. */
type Prepare = (bench: Workbench, rows: number, tag: string, org: PracticeOrg) => string;

const keyOf = (tag: string, level: number, row: number): string => `${tag}-${level}-${row}`;

function writeTables(bench: Workbench, rows: number, tag: string): string[] {
  return LEVELS.map(({ object, field, parent }, level) => {
    const header = ['Ext__c', field, ...(parent ? [`${parent.relationship}.Ext__c`] : [])];
    const lineOf = (row: number): string[] => [keyOf(tag, level, row), `Row ${row}`, keyOf(tag, level - 1, row)];
    bench.writeCsv(`${object}.csv`, header.join(), range(rows), (row) => lineOf(row).slice(0, header.length).join());
    return `${object}.csv`;
  });
}

const ours =
  (flags = ''): Prepare =>
  (bench, rows, tag) => {
    const steps = writeTables(bench, rows, tag).map((file, level) => ({ object: LEVELS[level].object, file }));
    bench.home.write('bulkload.json', JSON.stringify({ steps }));
    return `bulkload run -o org${flags}`;
  };

const tree: Prepare = (bench, rows, tag) => {
  const referenceOf = (level: number, row: number): string => `${LEVELS[level].object.replace('__c', '')}Ref${row}`;
  const plan = LEVELS.map(({ object, field, parent }, level) => {
    const records = Array.from(range(rows), (row) => ({
      attributes: { type: object, referenceId: referenceOf(level, row) },
      Ext__c: keyOf(tag, level, row),
      [field]: `Row ${row}`,
      ...(parent && { [parent.lookup]: `@${referenceOf(level - 1, row)}` }),
    }));
    bench.home.write(`${object}.json`, JSON.stringify({ records }));
    return { sobject: object, files: [`${object}.json`] };
  });
  bench.home.write('plan.json', JSON.stringify(plan));
  return 'data import tree -o org -p plan.json';
};

const sfdmu: Prepare = (bench, rows, tag, org) => {
  writeTables(bench, rows, tag);
  const objects = LEVELS.map(({ object, field, parent }) => ({
    query: `SELECT Id, Ext__c, ${field}${parent ? `, ${parent.lookup}` : ''} FROM ${object}`,
    operation: 'Upsert',
    externalId: 'Ext__c',
  }));
  const orgs = [{ name: org.username, instanceUrl: org.url, accessToken: org.token }];
  bench.home.write('export.json', JSON.stringify({ orgs, objects, promptOnIssuesInCSVFiles: false }));
  return `sfdmu run --sourceusername csvfile --targetusername ${org.username} --noprompt`;
};

/** Loads a plan of four small levels by each contender into one org, which runs in real time behind a slow link. */
export async function compareSmallPlan({
  seed,
  rows,
  withPeers,
}: {
  seed: number;
  rows: number;
  withPeers: boolean;
}): Promise<void> {
  await Workbench.use(async (bench) => {
    const org = await bench.home.startOrg({
      seed,
      speed: 1,
      network: { delaySeconds: ROUND_TRIP_SECONDS },
      objects: { Note__c: { fields: NOTE_FIELDS } },
    });
    const contenders = new Map([
      ['sf bulkload run', ours()],
      ['sf bulkload run --api bulk1', ours(' --api bulk1')],
    ]);
    if (withPeers) contenders.set('sf data import tree', tree);
    if (withPeers && bench.addPlugin('sfdmu')) contenders.set('sf sfdmu run', sfdmu);

    const { chunkSeconds, rowSeconds } = org.settings.model;
    const savesSeconds = LEVELS.length * (chunkSeconds + rows * rowSeconds);
    const table = [];
    for (const [place, [name, prepare]] of [...contenders].entries()) {
      const tries = [];
      for (let attempt = 0; attempt < TRIES; attempt++)
        tries.push(await timed(bench, org, prepare(bench, rows, `t${place}${attempt}`, org), rows));
      const { inOrg, seconds, batches, apiCalls } = tries.sort((one, other) => one.seconds - other.seconds)[TRIES >> 1];
      console.error(`${name}: ${seconds.toFixed(1)} s`);
      table.push([
        name,
        inOrg.toFixed(2),
        (inOrg / savesSeconds).toFixed(2),
        seconds.toFixed(2),
        whole(batches),
        whole(apiCalls),
      ]);
    }
    const header = ['First write to last, s', "x the saves' time", 'Whole command, s', 'Bulk batches', 'API calls'];
    printTable([`${LEVELS.length} levels of ${rows} rows`, ...header], table);
  });
}

async function timed(
  bench: Workbench,
  org: PracticeOrg,
  command: string,
  rows: number,
): Promise<Record<'inOrg' | 'seconds' | 'batches' | 'apiCalls', number>> {
  const linked = (): number[] =>
    LEVELS.map(({ object, parent }) => org.records(object).filter((record) => record[parent?.lookup ?? 'Id']).length);
  const before = linked();
  org.resetStatistics();
  const { seconds } = await bench.sf(command);
  if (linked().some((count, level) => count !== before[level] + rows))
    throw new Error(`sf ${command} exited 0, but the org lacks rows or links.`);
  const { firstBatchAt = 0, lastSaveAt = 0, batches, apiCalls } = org.statistics();
  return { inOrg: lastSaveAt - firstBatchAt, seconds, batches, apiCalls };
}
