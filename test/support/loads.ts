// Small loads for the tests, and the one invariant that judges them all.
import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const csv = (header, rows) => [header, ...rows].join('\n') + '\n';

/** Accounts keyed A0 and up. Gives their Ids. */
export const addAccounts = (org, count, more = () => ({})) =>
  org.insert(
    'Account',
    times(count, (index) => ({ Name: `Account ${index}`, Ext__c: `A${index}`, ...more(index) })),
  );

/** Memos named M0 and up, dealt round the Accounts so that neighbours have different parents. */
export const memoFile = (count, accounts) =>
  csv(
    'Name,Account__c',
    times(count, (row) => `M${row},${accounts[row % accounts.length]}`),
  );

/** The org's load jobs and its calls that save, whatever came of them. */
export const writesTo = (org) => [
  ...org.jobs().filter(({ operation }) => !operation.startsWith('query')),
  ...org.requests.filter(({ kind }) => kind === 'save'),
];

/** The rows of a step's result files. */
export function readResults(home, step, folder = 'out') {
  const read = (suffix) => {
    const name = `${folder}/${step}-${suffix}.csv`;
    return existsSync(home.path(name)) ? parse(home.read(name), { columns: true, bom: true }) : [];
  };
  return {
    succeeded: read('success'),
    failed: read('failed'),
    unprocessed: read('unprocessed'),
    unknown: read('unknown'),
    skipped: read('skipped'),
  };
}

/** Writes and reads the newest run's results. */
export async function resultsOf(home, step = 'Memo__c') {
  const { code, result, stderr } = await home.bulkload('results --output-dir out --json');
  expect(code, stderr).to.equal(0);
  const files = readResults(home, step);
  const { total, ...counts } = result.steps.find(({ name }) => name === step).rows;
  expect(Object.fromEntries(Object.entries(files).map(([outcome, rows]) => [outcome, rows.length]))).to.deep.equal(
    counts,
  );
  expect(
    new Set(
      Object.values(files)
        .flat()
        .map((row) => row.sf__Line),
    ).size,
  ).to.equal(total);
  return files;
}

/** The org holds exactly the inserted rows reported as saved, once each, and of the others at most the unknown ones. */
export function expectOrgToAgree(org, files, object = 'Memo__c') {
  const records = new Map(org.records(object).map((record) => [record.Id, record.Name]));
  for (const { sf__Id: id, Name: name } of files.succeeded) {
    expect(records.get(id), `record ${id}`).to.equal(name);
    records.delete(id);
  }
  const unknown = files.unknown.map(({ Name: name }) => name);
  for (const name of records.values()) {
    expect(unknown, `${name} is in the org, but not reported as saved`).to.include(name);
    unknown.splice(unknown.indexOf(name), 1);
  }
}

/** What `promise` rejects with. */
export const errorOf = (promise) =>
  promise.then(
    (result) => expect.fail(`It was not refused: ${JSON.stringify(result)}`),
    (error) => error,
  );

/** The org waits for so many batches. On a busy computer it would finish each before the next one came. */
export function startTogether(org, batches) {
  const { workers } = org.settings.model;
  org.configure({ model: { workers: 0 } });
  void org.when('addBatch', batches).then(() => org.configure({ model: { workers } }));
}
