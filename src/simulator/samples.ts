import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { csvFormat, csvFormatRows } from 'd3-dsv';
import type { PracticeOrg } from './practiceOrg.js';
import { seededRandom } from './random.js';

type Row = Record<string, string | number>;
export type SampleOptions = { accounts: number; rows: number; seed: number };
export type SampleFile = { path: string; written: boolean };

const ACCOUNTS_IN_A_HIERARCHY = 20;
const ACCOUNTS_WITH_CHILDREN = 200;
const HEAVY_PARENTS = { count: 4, share: 0.06 };
const NEW_ACCOUNTS = 50;
const ROWS_A_WRITE = 5000;

const numbered = (count: number, make: (number: number) => Row): Row[] =>
  Array.from({ length: count }, (_, at) => make(at + 1));

const day = (number: number): string => new Date(Date.UTC(2026, 0, 1 + (number % 365))).toISOString().slice(0, 10);

/** Accounts keyed `<prefix>A1` and up, the first of them with related records; parents come before children. */
function relatedRecords(prefix: string, accounts: number): Record<string, Row[]> {
  const parents = Math.min(accounts, ACCOUNTS_WITH_CHILDREN);
  const child = (letter: string, number: number): Row => ({
    Ext__c: `${prefix}${letter}${number}`,
    'Account.Ext__c': `${prefix}A${((number - 1) % parents) + 1}`,
  });
  return {
    Account: numbered(accounts, (number) => {
      const head = number - ((number - 1) % ACCOUNTS_IN_A_HIERARCHY);
      return {
        Name: `Account ${prefix}${number}`,
        Ext__c: `${prefix}A${number}`,
        'Parent.Ext__c': head === number ? '' : `${prefix}A${head}`,
        Industry: ['Banking', 'Energy', 'Retail', 'Technology'][number % 4],
      };
    }),
    Contact: numbered(parents * 3, (number) => ({
      LastName: `Contact ${prefix}${number}`,
      Email: `contact${number}@example.com`,
      ...child('C', number),
    })),
    Opportunity: numbered(parents * 2, (number) => ({
      Name: `Opportunity ${prefix}${number}`,
      StageName: 'Prospecting',
      CloseDate: day(number),
      Amount: number * 250,
      ...child('O', number),
    })),
    Case: numbered(parents, (number) => ({
      Subject: `Case ${prefix}${number}`,
      'Contact.Ext__c': `${prefix}C${number}`,
      ...child('K', number),
    })),
  };
}

export function addSampleRecords(org: PracticeOrg, accounts: number): void {
  for (const [object, records] of Object.entries(relatedRecords('', accounts))) org.insert(object, records);
  org.insert(
    'Project__c',
    numbered(Math.min(accounts, ACCOUNTS_WITH_CHILDREN), (number) => ({
      Name: `Project ${number}`,
      Ext__c: `P${number}`,
    })),
  );
}

/** Writes files that fit the sample records. A file that is already there is left as it is. */
export async function writeSampleFiles(folder: string, options: SampleOptions): Promise<SampleFile[]> {
  const files = [await writeNew(join(folder, 'memos.csv'), memos(options))];
  for (const [object, rows] of Object.entries(relatedRecords('N', NEW_ACCOUNTS))) {
    files.push(await writeNew(join(folder, 'related', `${object}.csv`), [`${csvFormat(rows)}\n`]));
  }
  return files;
}

/** In no order, and with a few parents that have far more rows than the rest. */
function* memos({ accounts, rows, seed }: SampleOptions): Generator<string> {
  const random = seededRandom(seed);
  const upTo = (most: number): number => Math.floor(random() * most) + 1;
  const heavy = Math.min(HEAVY_PARENTS.count, accounts);
  yield 'Name,Ext__c,Account__r.Ext__c,Amount__c,Day__c,Status__c,Body__c\n';
  for (let done = 0; done < rows; done += ROWS_A_WRITE) {
    const memo = (_: unknown, at: number): string[] => [
      `Memo ${done + at + 1}`,
      `M${done + at + 1}`,
      `A${upTo(random() < heavy * HEAVY_PARENTS.share ? heavy : accounts)}`,
      (upTo(1_000_000) / 100).toFixed(2),
      day(upTo(365)),
      ['new', 'wip', 'done'][upTo(3) - 1],
      `Sample text, made for practice: note ${upTo(1_000_000)}`,
    ];
    yield `${csvFormatRows(Array.from({ length: Math.min(ROWS_A_WRITE, rows - done) }, memo))}\n`;
  }
}

async function writeNew(path: string, content: Iterable<string>): Promise<SampleFile> {
  await mkdir(dirname(path), { recursive: true });
  try {
    await pipeline(content, createWriteStream(path, { flags: 'wx' }));
    return { path, written: true };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    return { path, written: false };
  }
}
