import type { PracticeOrg } from '../src/simulator/practiceOrg.js';
import { shuffle } from '../src/simulator/random.js';
import { externalKey, lookup } from '../src/simulator/schema/spec.js';
import type { SettingsInput } from '../src/simulator/settings.js';
import { range } from './workbench.ts';

/** A file and the org that it goes into. Rows are numbered in file order. */
export type LoadData = {
  object: string;
  operation: 'insert' | 'update' | 'delete';
  rows: number;
  header: string;
  lineOf(row: number): string;
  /** The parents that a user could sort the file by. Absent when it names none. */
  sortKey?(row: number): number;
  /** Rows under the record that most rows lock. */
  busiestLock: number;
  /** The rows that are not in the org yet. It throws when one is there twice or with a wrong parent. */
  missingRows(): Uint32Array;
};

export type Load = {
  name: string;
  rows: number;
  /** The most that its time may be, as a multiple of the bound. */
  target: number;
  settings?: SettingsInput;
  make(org: PracticeOrg, rows: number, random: () => number): LoadData;
};

/** Whole thousands, which every load can share out among its parents. */
export const rowsOf = ({ rows }: Load, scale: number): number => Math.round((rows * scale) / 1000) * 1000;

export const MEMO_HEADER = 'Name,Account__c,Ext__c,Amount__c,Day__c,Done__c,Body__c';

/** Seven columns and about 100 bytes. */
export const memoLine = (row: number, accountId: string): string =>
  `Memo ${row},${accountId},M-${row},${(row % 99_991) + 1}.${(row % 9) + 1}5,2026-${String((row % 12) + 1).padStart(2, '0')}-${(row % 19) + 10},${row % 3 === 0},"Notes, in brief, on memo ${row}"`;

export const named = (
  org: PracticeOrg,
  object: string,
  count: number,
  more: (index: number) => object = () => ({}),
): string[] =>
  org.insert(
    object,
    Array.from({ length: count }, (_, index) => ({ Name: `${object} ${index}`, ...more(index) })),
  );

function mostOfOne<T>(values: Iterable<T>): number {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts.values().reduce((most, count) => Math.max(most, count));
}

function missingOf(
  org: PracticeOrg,
  object: string,
  rows: number,
  isSaved: (record: Record<string, unknown>, row: number) => boolean,
): Uint32Array {
  const seen = new Uint8Array(rows);
  for (const record of org.eachRecord(object)) {
    const row = Number(String(record.Ext__c).slice(2));
    if (isSaved(record, row) && ++seen[row] > 1) throw new Error(`Row ${row} is in the org twice.`);
  }
  return range(rows).filter((row) => seen[row] === 0);
}

function mustBe(actual: unknown, expected: unknown): true {
  if (actual !== expected) throw new Error(`The org holds ${String(actual)} where the file has ${String(expected)}.`);
  return true;
}

function memos(org: PracticeOrg, parentOf: Uint32Array, accountOf?: (index: number) => object): LoadData {
  const accounts = named(org, 'Account', parentOf.reduce((most, parent) => Math.max(most, parent)) + 1, accountOf);
  const lineOf = (row: number): string => memoLine(row, accounts[parentOf[row]]);
  const asLine = ({ Name, Account__c, Ext__c, Amount__c, Day__c, Done__c, Body__c }: Record<string, unknown>): string =>
    `${[Name, Account__c, Ext__c, Amount__c, Day__c, Done__c].join(',')},"${String(Body__c)}"`;
  return {
    object: 'Memo__c',
    operation: 'insert',
    rows: parentOf.length,
    header: MEMO_HEADER,
    lineOf,
    sortKey: (row) => parentOf[row],
    busiestLock: mostOfOne(parentOf),
    missingRows: () => missingOf(org, 'Memo__c', parentOf.length, (record, row) => mustBe(asLine(record), lineOf(row))),
  };
}

const families = (rows: number, size: number): Uint32Array => range(rows).map((row) => row / size);

const shuffledMemos: Load['make'] = (org, rows, random) => memos(org, shuffle(families(rows, 200), random));

const skewed: Load['make'] = (org, rows, random) => {
  const heavy = rows * 0.06;
  return memos(
    org,
    shuffle(
      range(rows).map((row) => (row < heavy * 4 ? row / heavy : 4 + (row - heavy * 4) / 200)),
      random,
    ),
  );
};

const junction: Load['make'] = (org, rows, random) => {
  const [accounts, projects] = [named(org, 'Account', rows / 100), named(org, 'Project__c', rows / 250)];
  const [accountOf, projectOf] = [accounts, projects].map(({ length }) => range(rows).map(() => random() * length));
  return {
    object: 'Assignment__c',
    operation: 'insert',
    rows,
    header: 'Name,Account__c,Project__c,Ext__c',
    lineOf: (row) => `Assignment ${row},${accounts[accountOf[row]]},${projects[projectOf[row]]},J-${row}`,
    sortKey: (row) => accountOf[row] * projects.length + projectOf[row],
    busiestLock: Math.max(mostOfOne(accountOf), mostOfOne(projectOf)),
    missingRows: () =>
      missingOf(
        org,
        'Assignment__c',
        rows,
        (record, row) =>
          mustBe(record.Account__c, accounts[accountOf[row]]) && mustBe(record.Project__c, projects[projectOf[row]]),
      ),
  };
};

/** Rows that lock a record through each of `lookups`. Each names the lookup's object, and how many rows there are to one of those. */
function links(name: string, rows: number, target: number, lookups: Array<[object: string, rowsToOne: number]>): Load {
  const fieldOf = (column: number): string => `Lookup${column + 1}__c`;
  const fields = lookups.map(([object], column) =>
    lookup(fieldOf(column), object, { required: true, onDelete: 'restrict' }),
  );
  const make: Load['make'] = (org, count, random) => {
    const parents = new Map(
      [...new Map(lookups)].map(([object, rowsToOne]) => [object, named(org, object, count / rowsToOne)]),
    );
    const columns = lookups
      .map(([object]) => parents.get(object) as string[])
      .map((ids) => Array.from({ length: count }, () => ids[Math.floor(random() * ids.length)]));
    const idsOf = (row: number): string[] => columns.map((ids) => ids[row]);
    return {
      object: 'Link__c',
      operation: 'insert',
      rows: count,
      header: `Name,${fields.map((field) => field.name).join(',')},Ext__c`,
      lineOf: (row) => `Link ${row},${idsOf(row).join(',')},L-${row}`,
      busiestLock: mostOfOne(Array.from(range(count), (row) => [...new Set(idsOf(row))]).flat()),
      missingRows: () =>
        missingOf(org, 'Link__c', count, (record, row) =>
          idsOf(row).every((id, column) => mustBe(record[fieldOf(column)], id)),
        ),
    };
  };
  return {
    name,
    rows,
    target,
    make,
    settings: { objects: { Link__c: { fields: [...fields, externalKey] }, Site__c: {} } },
  };
}

const byId =
  (operation: 'update' | 'delete'): Load['make'] =>
  (org, rows, random) => {
    const parentOf = shuffle(families(rows, 200), random);
    const accounts = named(org, 'Account', Math.ceil(rows / 200));
    const ids = named(org, 'Memo__c', rows, (row) => ({ Account__c: accounts[parentOf[row]], Ext__c: `M-${row}` }));
    const untouched = (): Uint32Array => missingOf(org, 'Memo__c', rows, (record) => record.Code__c === 'changed');
    const undeleted = (): Uint32Array =>
      Uint32Array.from(org.eachRecord('Memo__c'), ({ Ext__c }) => Number(String(Ext__c).slice(2)));
    return {
      object: 'Memo__c',
      operation,
      rows,
      header: operation === 'update' ? 'Id,Code__c' : 'Id',
      lineOf: (row) => (operation === 'update' ? `${ids[row]},changed` : ids[row]),
      busiestLock: 200,
      missingRows: operation === 'update' ? untouched : undeleted,
    };
  };

const grandparents: Load['make'] = (org, rows, random) => {
  const tops = named(org, 'Account', 250);
  const parentOf = shuffle(families(rows, 20), random);
  const topOf = shuffle(range(rows / 20), random).map((parent) => parent % 250);
  return { ...memos(org, parentOf, (parent) => ({ ParentId: tops[topOf[parent]] })), busiestLock: rows / 250 };
};

const MILLION = 1_000_000;

/** Run beside the peers. */
export const MAIN_LOADS: Load[] = [
  { name: 'grouped', rows: MILLION, target: 1.05, make: (org, rows) => memos(org, families(rows, 200)) },
  { name: 'shuffled', rows: MILLION, target: 1.05, make: shuffledMemos },
  { name: 'small', rows: 50_000, target: 1.3, make: shuffledMemos },
  { name: 'skewed', rows: MILLION, target: 1.25, make: skewed },
  { name: 'junction', rows: 500_000, target: 1.3, make: junction },
  { name: 'update by Id', rows: MILLION, target: 1.1, make: byId('update') },
];

const otherOrg = (name: string, model: SettingsInput['model']): Load => ({
  name,
  rows: MILLION,
  target: 1.2,
  settings: { model },
  make: shuffledMemos,
});

/** Run alone, with no flag that would help. */
export const HARD_LOADS: Load[] = [
  { name: 'delete by Id', rows: MILLION, target: 1.1, make: byId('delete') },
  {
    name: 'grandparent trigger',
    rows: 500_000,
    target: 1.25,
    settings: { triggers: [{ object: 'Memo__c', locks: 'grandparent' }] },
    make: grandparents,
  },
  {
    name: 'one shared record',
    rows: 200_000,
    target: 1.15,
    settings: { triggers: [{ object: 'Memo__c', locks: 'shared' }] },
    make: (org, rows, random) => ({ ...shuffledMemos(org, rows, random), busiestLock: rows }),
  },
  { name: 'small junction', rows: 50_000, target: 2, make: junction },
  links('three locking columns', 500_000, 2, [
    ['Account', 100],
    ['Project__c', 250],
    ['Site__c', 500],
  ]),
  links('two lookups to one object', 500_000, 1.2, [
    ['Account', 100],
    ['Account', 100],
  ]),
  otherOrg('5 workers', { workers: 5 }),
  otherOrg('60 workers', { workers: 60 }),
  otherOrg('rows 5 times cheaper', { rowSeconds: 0.0121 / 5 }),
  otherOrg('rows 10 times dearer', { rowSeconds: 0.121 }),
  otherOrg('30 s pick-up', { pickUpSeconds: 30 }),
  otherOrg('60 workers, cheap rows', { workers: 60, rowSeconds: 0.0121 / 5 }),
];

/** No schedule beats the pick-up plus the larger of all work over all workers, and the busiest lock's rows in a row. */
export function boundOf({ settings: { model } }: PracticeOrg, { rows, busiestLock }: LoadData): number {
  const rowSeconds = model.rowSeconds + model.chunkSeconds / 200;
  const spread = (rows * rowSeconds * (1 + model.crowding * (model.workers - 1))) / model.workers;
  return model.pickUpSeconds + Math.max(spread, busiestLock * rowSeconds);
}
