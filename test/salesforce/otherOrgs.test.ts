// What Salesforce does, or may do, where the practice org does otherwise.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { csvLine, parseCsv } from '../../src/salesforce/csv.js';
import { streamQuery } from '../../src/salesforce/query/streamQuery.js';
import { connectionTo, connectTo, load, loaderFor, loadPlan } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts, csv, errorOf, memoFile, times } from '../support/loads.js';
import { relayTo } from '../support/relay.js';
import { undo } from '../undo/support.js';

const refusal = (errorCode, message, status = 400) => ({ status, body: JSON.stringify([{ errorCode, message }]) });
const GACK = refusal('UNKNOWN_EXCEPTION', 'An unexpected error occurred.', 500);
const QUERY_RESULTS = /^GET \S+(jobs\/query\/\w+\/results|\/result\/\w)/;

describe('an org that', () => {
  const home = useHome();
  const impatient = { patienceSeconds: 1 };

  /** The org, but for what `change` does to its replies to some requests. */
  const rewriting = (org, pattern, change) =>
    relayTo(home, org, async (asked, ask) => {
      if (!pattern.test(asked)) return undefined;
      const reply = await ask();
      delete reply.headers['content-length'];
      return { ...reply, ...change(reply) };
    });
  const exported = async (org, request) => {
    await loaderFor(home, org, impatient).export({ filePath: home.path('out.csv'), lineEnding: 'LF', ...request });
    return home.read('out.csv');
  };
  const streamed = async (org, selection) => {
    const rows = [];
    await streamQuery(connectTo(org), { object: 'Account', clauses: '', ...selection }, (cells) => rows.push(cells));
    return rows;
  };

  describe('refuses a semi-join in a group beside other conditions', () => {
    const HAS_MEMO = 'Id IN (SELECT Account__c FROM Memo__c)';
    const isNested = (soql) => {
      const [before, ...after] = soql.replace(/'[^']*'/g, '').split('(SELECT');
      const depth = before.split('(').length - before.split(')').length;
      return after.length > 0 && depth > 0;
    };
    let org, strict;
    beforeEach(async () => {
      org = await home.startOrg();
      const [Account__c] = addAccounts(org, 2);
      org.insert('Memo__c', [{ Name: 'M', Account__c }]);
      org.insert('Task', [{ Subject: 'T', WhatId: Account__c }]);
      org.insert('Contact', [{ LastName: 'C', AccountId: Account__c }]);
      strict = await relayTo(home, org, (_, __, { url }) =>
        isNested(new URL(url, org.url).searchParams.get('q') ?? '')
          ? refusal('MALFORMED_QUERY', 'Semi join sub-selects are only allowed at the top level WHERE expressions')
          : undefined,
      );
    });

    it('takes one in the filters of a migration, also the second time', async () => {
      const dev = await home.startOrg();
      const migration = {
        roots: [{ object: 'Account', where: `Name != ') OR (' AND ${HAS_MEMO}`, limit: 5 }],
        children: [{ object: 'Contact', where: `(LastName = 'C' OR LastName = 'D') AND Account${HAS_MEMO}` }],
      };
      for (let runs = 0; runs < 2; runs++)
        await loaderFor(home, dev).run({ migration, source: connectionTo(strict) }, { noPrompt: true });
      expect([dev.count('Account'), dev.count('Contact')]).to.deep.equal([1, 1]);
    });

    it('takes one in a condition on activities', async () => {
      const where = "Subject = 'T' AND WhatId IN (SELECT Id FROM Account)";
      await loadPlan(home, strict, [{ object: 'Task', operation: 'delete', where }]);
      expect(org.count('Task')).to.equal(0);
    });
  });

  it('dates a reply by when its request came lets a slow delete by REST be undone', async () => {
    const org = await home.startOrg();
    const ids = addAccounts(org, 1);
    const early = await relayTo(home, org, async (asked, ask) => {
      if (!/^DELETE \S+composite\/sobjects/.test(asked)) return undefined;
      const date = new Date().toUTCString();
      await sleep(1000);
      const reply = await ask();
      await sleep(1000);
      return { ...reply, headers: { ...reply.headers, date } };
    });
    await load(home, early, csv('Id', ids), { object: 'Account', operation: 'delete', api: 'rest' });
    await undo(home, org);
    expect(org.count('Account')).to.equal(1);
  });

  it("sorts a query job's columns by name, as before API version 50, has no values mixed up", async () => {
    const org = await home.startOrg();
    addAccounts(org, 1);
    const sorting = await rewriting(org, QUERY_RESULTS, ({ body }) => ({
      body: parseCsv(body)
        .map((cells) => csvLine(cells.toReversed()))
        .join(''),
    }));
    const old = Object.create(sorting, { apiVersion: { value: '49.0' } });
    expect(await streamed(old, { fields: ['Name', 'Ext__c'] })).to.deep.equal([['Account 0', 'A0']]);
  });

  for (const [api, lineEnding, end] of [
    ['bulk1', 'LF', '\n'],
    ['bulk2', 'CRLF', '\r\n'],
  ]) {
    it(`ends a file of query results without a line break exports it whole, on ${api}`, async () => {
      const org = await home.startOrg({ allowances: { bulkQueryPageRows: 2 } });
      addAccounts(org, 3);
      const bare = await rewriting(org, QUERY_RESULTS, ({ body }) => ({ body: body.trimEnd() }));
      const file = await exported(bare, { soql: 'SELECT Ext__c FROM Account', api, lineEnding });
      expect(file.split(end)).to.deep.equal(['"Ext__c"', '"A0"', '"A1"', '"A2"', '']);
    });
  }

  it('cuts the last record of query results every time has no part of it exported', async () => {
    const org = await home.startOrg();
    addAccounts(org, 1);
    for (const cut of [2, 5, 6]) {
      const short = await rewriting(org, QUERY_RESULTS, ({ body }) => ({ body: body.slice(0, -cut) }));
      const { message } = await errorOf(exported(short, { soql: 'SELECT Name, Ext__c FROM Account' }));
      expect(message).to.include('ends early');
    }
  });

  it('answers for no records with neither a file nor a locator exports the header', async () => {
    const silent = await rewriting(await home.startOrg(), QUERY_RESULTS, () => ({
      status: 204,
      headers: {},
      body: '',
    }));
    expect(await exported(silent, { soql: 'SELECT Name FROM Account' })).to.equal('"Name"\n');
  });

  for (const [what, reply] of [
    ['an internal error', GACK],
    ['a bare 403', { status: 403, body: 'Forbidden' }],
  ]) {
    it(`answers for its limits and its list of jobs with ${what} is loaded`, async () => {
      const org = await home.startOrg();
      const other = await relayTo(home, org, (asked) => (/^GET \S+\/(limits|ingest) /.test(asked) ? reply : undefined));
      const file = memoFile(200, addAccounts(org, 200));
      org.configure({ speed: 20, clock: 'real' });
      const { state } = await load(home, other, file, { api: 'bulk2', batchSize: 20 }, { patienceSeconds: 2 });
      expect(state).to.equal('succeeded');
    });
  }

  it('fails inside at every record count and query job is read by REST', async () => {
    const org = await home.startOrg();
    const other = await relayTo(home, org, (asked) =>
      /^\w+ \S+(recordCount|jobs\/query)/.test(asked) ? GACK : undefined,
    );
    const rows = times(10_001, (row) => `A${row},N`);
    const step = { object: 'Account', externalId: 'Ext__c' };
    const { state } = await load(home, other, csv('Ext__c,Name', rows), step, { patienceSeconds: 2 });
    expect(state).to.equal('succeeded');
  });

  it('leaves empty lists out of a describe is loaded, and the load undone', async () => {
    const org = await home.startOrg();
    const lean = await rewriting(org, /^GET \S+\/describe /, ({ body }) => ({
      body: JSON.stringify(JSON.parse(body), (_, value) =>
        Array.isArray(value) && value.length === 0 ? undefined : value,
      ),
    }));
    const { state } = await load(home, lean, memoFile(2, addAccounts(org, 1)));
    await undo(home, lean);
    expect([state, org.count('Memo__c')]).to.deep.equal(['succeeded', 0]);
  });

  it('labels an empty reply as a web page is loaded', async () => {
    const org = await home.startOrg();
    const other = await rewriting(org, /^PUT /, () => ({ headers: { 'content-type': 'text/html' } }));
    const { state } = await load(home, other, 'Name\nA', { object: 'Account', api: 'bulk2' }, impatient);
    expect(state).to.equal('succeeded');
  });

  for (const isAbsolute of [false, true]) {
    it(`links to the next page ${isAbsolute ? 'with its host' : 'without a slash'} is asked for it`, async () => {
      const org = await home.startOrg({ allowances: { queryPageRows: 2 } });
      addAccounts(org, 3);
      const start = isAbsolute ? `${org.url}/` : '';
      const other = await rewriting(org, /query/, ({ body }) => ({ body: body.replace('Url":"/', `Url":"${start}`) }));
      expect(await streamed(other, { fields: ['Id'], count: 3 })).to.have.length(3);
    });
  }

  it('refuses a query for one mistyped Id fails that row alone', async () => {
    const org = await home.startOrg();
    const [good, other] = addAccounts(org, 2);
    const file = csv('Id,Name', [`${good},A`, `${other.slice(0, 15)}ZZ5,B`]);
    const { rows, files } = await load(home, org, file, { object: 'Account', operation: 'update' });
    expect([rows.succeeded, rows.failed]).to.deep.equal([1, 1]);
    expect(files.failed[0].sf__Error).to.include('MALFORMED_ID');
  });

  it('has more fields than fit in a URI gives even a few records', async () => {
    const fields = times(500, (field) => `A_field_with_quite_a_long_name_${field}__c`);
    const added = fields.map((name) => ({ name, type: 'string', length: 10 }));
    const org = await home.startOrg({ objects: { Account: { fields: added } } });
    addAccounts(org, 1);
    expect(await streamed(org, { fields, count: 1 })).to.have.length(1);
  });
});
