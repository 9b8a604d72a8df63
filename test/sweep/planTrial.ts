// A plan under seeded faults, stopped, cancelled and retried:
// Accounts that the file names several times, in a hierarchy, and Contacts in another,
// each naming the other object's rows. The org must end as if the rows reported as saved had been loaded one by one.
import { expect } from 'chai';
import { seededRandom } from '../../src/simulator/random.js';
import { cancel, loadPlan, resume, retry } from '../support/engine.js';
import { csv, readResults, times } from '../support/loads.js';
import { FAULTS } from './trial.js';

const [ACCOUNTS, CONTACTS] = [30, 40];

export async function runPlanTrial(home, seed) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const key = (prefix, count, share = 1) =>
    count > 0 && random() < share ? prefix + Math.floor(random() * count) : '';
  const owners = times(ACCOUNTS * 2, (row) => (row < ACCOUNTS ? row : Math.floor(random() * ACCOUNTS)));
  const accountRows = owners.map((account, row) => [
    `A${account}`,
    `Name ${row}`,
    pick(['', '#N/A', `site ${row}`, row >= ACCOUNTS && random() < 0.3 ? 'bad' : '']),
    key('A', account, 0.6),
    key('C', CONTACTS, 0.3),
  ]);
  const contactRows = times(CONTACTS, (row) => [`C${row}`, `C${row}`, key('A', ACCOUNTS), key('C', row, 0.8)]);
  home.write('accounts.csv', csv('Ext__c,Name,Site,Parent.Ext__c,Primary_Contact__r.Ext__c', accountRows));
  home.write('contacts.csv', csv('Ext__c,LastName,Account.Ext__c,ReportsTo.Ext__c', contactRows));
  const tuning = { api: pick(['bulk1', 'bulk2']), batchSize: 10 };
  const steps = [
    { object: 'Account', file: home.path('accounts.csv'), externalId: 'Ext__c', ...tuning },
    { object: 'Contact', file: home.path('contacts.csv'), ...tuning },
  ];
  const faults = times(2, () => pick(FAULTS.filter(({ kind }) => !/abort|expireSession/.test(kind))));
  const org = await home.startOrg({
    seed,
    speed: 600,
    faults,
    passingErrors: [{ rate: pick([0, 0.03]) }],
    validationRules: [{ object: 'Account', field: 'Site', pattern: '^bad', message: 'Bad site.' }],
  });

  const options = () => ({ patienceSeconds: 1, waitMs: random() < 0.7 ? 20 + random() * 200 : undefined });
  try {
    let report = await loadPlan(home, org, steps, options());
    for (let stops = 0; report.state === 'stopped' || report.state === 'cancelled'; stops++) {
      expect(stops, JSON.stringify(report.stop)).to.be.below(60);
      const mayCancel = report.batches > 0 && random() < 0.3;
      const command = report.state === 'cancelled' ? retry : mayCancel ? cancel : resume;
      report = await command(home, org, report, options());
    }
    expectAsOneByOne(org, 'Account', readResults(home, 'Account'), ['Name', 'Site'], {
      'Parent.Ext__c': 'ParentId',
      'Primary_Contact__r.Ext__c': 'Primary_Contact__c',
    });
    expectAsOneByOne(org, 'Contact', readResults(home, 'Contact'), ['LastName'], {
      'Account.Ext__c': 'AccountId',
      'ReportsTo.Ext__c': 'ReportsToId',
    });
  } catch (error) {
    throw Object.assign(error, {
      message: `seed ${seed}: ${tuning.api} with ${JSON.stringify(faults)}\n${error.message}`,
    });
  } finally {
    await org.close();
  }
}

function expectAsOneByOne(org, object, { succeeded, failed, unprocessed, unknown }, fields, lookups) {
  expect([...unprocessed, ...unknown]).to.deep.equal([]);
  expect(failed.filter(({ Site }) => Site !== 'bad')).to.deep.equal([]);
  const columns = [...fields, ...Object.keys(lookups)];
  const expected = {};
  for (const row of succeeded) {
    const record = (expected[row.Ext__c] ??= Object.fromEntries(columns.map((column) => [column, null])));
    for (const column of columns) if (row[column]) record[column] = row[column] === '#N/A' ? null : row[column];
  }
  const valueOf = (record, column) =>
    lookups[column] ? record[lookups[column]] && org.record(record[lookups[column]]).Ext__c : record[column];
  const held = org
    .records(object)
    .map((record) => [record.Ext__c, Object.fromEntries(columns.map((column) => [column, valueOf(record, column)]))]);
  expect(held).to.have.deep.members(Object.entries(expected));
}
