import assert from 'node:assert/strict';
import { expect } from 'chai';
import { OrgClient } from '../../../src/salesforce/client.js';
import { fieldNamed, OrgSchema } from '../../../src/salesforce/describe.js';
import { fetchRecords } from '../../../src/salesforce/query/fetchRecords.js';
import { streamQuery } from '../../../src/salesforce/query/streamQuery.js';
import { startPracticeOrg } from '../../../src/simulator/practiceOrg.js';
import { connectTo } from '../../support/engine.js';

describe('reading records from an org', () => {
  let org, accountIds, memoId;

  before(async () => {
    org = await startPracticeOrg({ clock: 'instant', allowances: { bulkQueryPageRows: 2000, queryPageRows: 300 } });
    const accounts = Array.from({ length: 60_000 }, (_, n) => ({ Name: `Account ${n}`, Ext__c: `O'${n}\\é` }));
    accountIds = org.insert('Account', accounts);
    org.update('Account', [{ Id: accountIds[1], ParentId: accountIds[0], AnnualRevenue: '912260031.50' }]);
    [memoId] = org.insert('Memo__c', [
      {
        Name: '"Quoted",\nbroken',
        Account__c: accountIds[1],
        Code__c: '00123',
        Quantity__c: '12345678901234',
        Day__c: '2024-03-25',
        Moment__c: '2024-01-02T04:04:05+01:00',
        Time__c: '03:04:05.000Z',
      },
    ]);
  });
  beforeEach(() => org.configure({ clock: 'instant', faults: [] }));
  after(() => org.close());

  function connected() {
    let token = org.logIn();
    const renew = async (expired) => void (token = expired === token ? org.logIn() : token);
    const client = new OrgClient({ instanceUrl: org.url, apiVersion: org.apiVersion, token: () => token, renew });
    org.resetStatistics();
    return { client, schema: new OrgSchema(client) };
  }

  async function fetched(object, by, values, more = {}) {
    const connection = connected();
    const field = fieldNamed(await connection.schema.describe(object), by);
    const request = { object, by: field, fields: ['Id'], count: values.length, values: () => values, ...more };
    const rows = [];
    await fetchRecords(connection, request, (cells) => rows.push(cells));
    return rows;
  }

  async function streamed(object, fields, options) {
    const rows = [];
    await streamQuery(connected(), { object, fields: fields.split(', '), clauses: '', ...options }, (cells) =>
      rows.push(cells),
    );
    return rows;
  }

  const calls = (kind) => org.requests.filter((request) => request.kind === kind).length;
  const expectEachOnce = (rows, ids) => assert.deepEqual(rows.flat().sort(), ids.toSorted());

  it('asks only for the few records that are referred to, however often', async () => {
    const two = [accountIds[7], accountIds[59_000]];
    expectEachOnce(await fetched('Account', 'Id', Array(20_000).fill(two).flat()), two);
    expect([calls('query'), calls('createJob')]).to.deep.equal([1, 0]);
  });

  it('asks nothing for no values', async () => {
    expect(await fetched('Account', 'Id', [])).to.deep.equal([]);
    expect(calls('query')).to.equal(0);
  });

  it('finds thousands of records by text with quotes and backslashes, in any case', async () => {
    const keys = Array.from({ length: 3000 }, (_, n) => `o'${n}\\é`);
    expectEachOnce(await fetched('Account', 'Ext__c', keys), accountIds.slice(0, 3000));
    expect(calls('createJob')).to.equal(0);
  });

  it('finds records by number, date and datetime', async () => {
    const keys = { Quantity__c: '12345678901234', Day__c: '2024-03-25', Moment__c: '2024-01-02T03:04:05.000Z' };
    for (const [by, key] of Object.entries(keys)) expect(await fetched('Memo__c', by, [key])).to.deep.equal([[memoId]]);
  });

  it('adds a further condition, and gives a field as often as it is asked for', async () => {
    const more = { fields: ['Id', 'name', 'id'], where: "Name = 'Account 1' OR Name = 'Account 5'" };
    const rows = await fetched('Account', 'Id', accountIds.slice(0, 3), more);
    expect(rows).to.deep.equal([[accountIds[1], 'Account 1', accountIds[1]]]);
  });

  it('reads a small part of an object through lists in query jobs, and deletes the jobs', async () => {
    const ids = accountIds.slice(0, 11_000);
    expectEachOnce(await fetched('Account', 'Id', ids), ids);
    expect([calls('createJob'), calls('query'), org.jobs().length]).to.deep.equal([3, 0, 0]);
  });

  it('reads the whole object in one job when much of it is referred to', async () => {
    expectEachOnce(await fetched('Account', 'Id', accountIds.slice(0, 20_000)), accountIds);
    expect([calls('createJob'), org.jobs().length]).to.deep.equal([1, 0]);
  });

  for (const kind of ['abortJobs', 'purgeJobs'])
    it(`turns to REST when a job ends without results, after ${kind}`, async () => {
      org.configure({ clock: 'virtual', faults: [{ kind, on: 'poll' }] });
      const ids = accountIds.slice(0, 13_000);
      expectEachOnce(await fetched('Account', 'Id', ids), ids);
      expect(calls('createJob')).to.equal(1);
    });

  it('reads an object so wide that its fields fill a URI', async () => {
    const names = Array.from({ length: 500 }, (_, n) => `A_field_with_quite_a_long_name_${n}__c`);
    const fields = names.map((name) => ({ name, type: 'string', length: 10 }));
    const wide = await startPracticeOrg({ clock: 'instant', objects: { Account: { fields } } });
    try {
      const ids = wide.insert(
        'Account',
        accountIds.slice(0, 20).map((_, n) => ({ Name: 'Wide', [names[499]]: `v${n}` })),
      );
      const connection = connectTo(wide);
      const by = fieldNamed(await connection.schema.describe('Account'), 'Id');
      const rows = [];
      const request = { object: 'Account', by, fields: ['Id', ...names], count: 1, values: () => [ids[7]] };
      await fetchRecords(connection, request, (cells) => rows.push([cells[0], cells[500]]));
      expect(rows).to.deep.equal([[ids[7], 'v7']]);
    } finally {
      await wide.close();
    }
  });

  it('spells values alike through either API', async () => {
    const fields = 'Name, Code__c, Quantity__c, Amount__c, Day__c, Moment__c, Time__c, Done__c';
    const parents = 'Account__r.ParentId, account__r.annualRevenue, Parent__r.Moment__c';
    const own = ['00123', '12345678901234', '', '2024-03-25', '2024-01-02T03:04:05.000Z', '03:04:05.000Z', 'false'];
    const expected = [[org.record(memoId).Name, ...own, accountIds[0], '912260031.5', '']];
    expect(await streamed('Memo__c', `${fields}, ${parents}`)).to.deep.equal(expected);
    expect([calls('createJob'), calls('query')]).to.deep.equal([1, 0]);
    expect(await streamed('Memo__c', `${fields}, ${parents}`, { count: 1 })).to.deep.equal(expected);
    expect([calls('createJob'), calls('query')]).to.deep.equal([0, 1]);
  });

  it('streams through REST a query that Bulk refuses', async () => {
    const rows = await streamed('Account', 'Id', { clauses: 'ORDER BY Id LIMIT 700 OFFSET 2' });
    expect(rows.flat()).to.deep.equal(accountIds.slice(2, 702));
  });

  for (const count of [2000, 11_000, 20_000]) {
    it(`gives no record twice and misses none when calls fail, for ${count} values`, async () => {
      const kinds = ['cutOff', 'shortFile', 'dropAfter', 'serverError', 'maintenancePage', 'expireSession'];
      const on = ['query', 'results'];
      org.configure({ faults: kinds.map((kind, n) => ({ kind, on, nth: n + 2 })) });
      const ids = accountIds.slice(0, count);
      expectEachOnce(await fetched('Account', 'Id', ids), count === 20_000 ? accountIds : ids);
    });
  }
});
