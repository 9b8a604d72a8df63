import { CostTable, type Interface } from './costTable.ts';
import { extraColumns } from './extraColumns.ts';
import { named } from './loads.ts';
import { range, whole, Workbench } from './workbench.ts';

/** Each child object, with its share of an account's 99 children, and the fields of one. */
const CHILDREN: Array<[string, number, (account: string, number: number) => Record<string, string>]> = [
  [
    'Contact',
    30,
    (AccountId, number) => ({ AccountId, LastName: `Contact ${number}`, Email: `c${number}@example.com` }),
  ],
  ['Case', 20, (AccountId, number) => ({ AccountId, Subject: `Case ${number}` })],
  ['Memo__c', 49, (Account__c, number) => ({ Account__c, Name: `Memo ${number}`, Ext__c: `M-${number}` })],
];

/** Copies related records between two orgs that answer at once, and then does it again. */
export async function measureMigration({
  rows,
  columns,
  via,
}: {
  rows: number;
  columns: number;
  via: Interface;
}): Promise<void> {
  const table = new CostTable(via);
  const { fields, cellsOf } = extraColumns(columns);
  const objects = Object.fromEntries(CHILDREN.map(([object]) => [object, { fields }]));
  const extrasOf = (number: number): Record<string, string> =>
    Object.fromEntries(cellsOf(number).map((cell, column) => [fields[column].name, cell]));
  await Workbench.use(async (bench) => {
    const source = await bench.home.startOrg({ objects, sandbox: false }, { alias: 'prod' });
    const target = await bench.home.startOrg({ objects });
    const accounts = named(source, 'Account', Math.ceil(rows / 100));
    for (const [object, each, fieldsOf] of CHILDREN) {
      const numbers = range(accounts.length * each).values();
      source.insert(
        object,
        numbers.map((number) => ({ ...fieldsOf(accounts[number % accounts.length], number), ...extrasOf(number) })),
      );
    }

    const children = CHILDREN.map(([object]) => `--child ${object}`).join(' ');
    const migration = { root: { object: 'Account' }, children: CHILDREN.map(([object]) => ({ object })) };
    const planned = { planFile: 'bulkload.json', source: 'prod' };
    await table.measure(bench, 'bulkload plan (migration)', {
      command: `bulkload plan -o org --source-org prod --root Account ${children}`,
      call: ['draft', { ...planned, migration }],
    });
    for (const effect of ['all new', 'nothing changed']) {
      await table.measure(bench, `bulkload run (migration, ${effect})`, {
        command: 'bulkload run -o org --source-org prod',
        call: ['run', planned],
      });
      table.add('rows that it sent', whole(target.statistics().rowsSaved), '', '');
      target.resetStatistics();
      for (const [object, each] of CHILDREN) {
        const count = target.eachRecord(object).reduce((sum) => sum + 1, 0);
        if (count !== accounts.length * each) throw new Error(`The target has ${count} records of ${object}.`);
      }
    }
  });
  console.log(`\n${whole(rows)} related records`);
  table.print();
}
