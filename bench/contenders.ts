import type { PracticeOrg } from '../src/simulator/practiceOrg.js';
import { boundOf, type LoadData } from './loads.ts';
import { range, type Workbench } from './workbench.ts';

/** `modelSeconds` runs from the first batch's arrival to the last save. `before` and `after` are real seconds around it. */
export type Outcome = { modelSeconds: number; cpuSeconds: number; peakMb: number; before?: number; after?: number };

export type Contender = {
  name: string;
  canLoad(data: Pick<LoadData, 'sortKey'>): boolean;
  load(bench: Workbench, org: PracticeOrg, data: LoadData): Promise<Outcome>;
};

/** About this long in real time: any faster, and the computer's own delays would count as minutes of the model's. */
const REAL_SECONDS = 30;

export const speedFor = (org: PracticeOrg, data: LoadData): number => Math.max(boundOf(org, data) / REAL_SECONDS, 2);

export const OURS: Contender = {
  name: 'sf bulkload run',
  canLoad: () => true,
  async load(bench, org, data) {
    bench.writeCsv('load.csv', data.header, range(data.rows), (row) => data.lineOf(row));
    const command = `bulkload run -o org -f load.csv -s ${data.object} --operation ${data.operation} --no-prompt --json`;
    const outcome = await timedInOrg(bench, org, data, command);
    if (data.missingRows().length > 0) throw new Error('The run exited 0, but the org lacks rows.');
    return outcome;
  },
};

async function timedInOrg(bench: Workbench, org: PracticeOrg, data: LoadData, command: string): Promise<Outcome> {
  const speed = speedFor(org, data);
  org.configure({ clock: 'real', speed });
  const startedAt = org.now;
  const run = await bench.sf(command);
  const endedAt = org.now;
  const { firstBatchAt = 0, lastSaveAt = 0 } = org.statistics();
  return {
    ...run,
    modelSeconds: lastSaveAt - firstBatchAt,
    before: (firstBatchAt - startedAt) / speed,
    after: (endedAt - lastSaveAt) / speed,
  };
}

/** The clock stands still while a peer uploads, and its unsaved rows are sent again at once. Both flatter it. */
const peer = (name: string, commandFor: (data: LoadData) => string, isSorted = false): Contender => ({
  name,
  canLoad: ({ sortKey }) => !isSorted || sortKey !== undefined,
  async load(bench, org, data) {
    org.configure({ clock: 'virtual' });
    const outcome = { cpuSeconds: 0, peakMb: 0 };
    for (let rows = range(data.rows); rows.length > 0; rows = data.missingRows()) {
      if (isSorted) rows.sort((one, other) => (data.sortKey?.(one) ?? 0) - (data.sortKey?.(other) ?? 0));
      bench.writeCsv('load.csv', data.header, rows, (row) => data.lineOf(row));
      const { cpuSeconds, peakMb } = await bench.sf(`${commandFor(data)} -o org -f load.csv -s ${data.object}`);
      outcome.cpuSeconds += cpuSeconds;
      outcome.peakMb = Math.max(outcome.peakMb, peakMb);
      org.advance();
    }
    const { firstBatchAt = 0, lastSaveAt = 0 } = org.statistics();
    return { ...outcome, modelSeconds: lastSaveAt - firstBatchAt };
  },
});

const bulk2 = ({ operation }: LoadData): string =>
  `data ${operation === 'insert' ? 'import' : operation} bulk --line-ending LF`;
const bulk1 = ({ operation }: LoadData): string =>
  `force data bulk upsert -i ${operation === 'insert' ? 'Ext__c' : 'Id'}`;

export const PEERS: Contender[] = [
  peer('sf data ... bulk', bulk2),
  peer('sf data ... bulk, sorted', bulk2, true),
  peer('sf force data bulk', bulk1),
  peer('sf force data bulk --serial', (data) => `${bulk1(data)} --serial`),
  peer('sf force data bulk, sorted', bulk1, true),
];
