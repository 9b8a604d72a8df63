import { globSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { streamQuery } from '../../src/salesforce/query/streamQuery.js';
import { connectTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { relayTo } from '../support/relay.js';

const QUERY = 'SELECT Name FROM Account';
const NAMES = Array.from({ length: 250 }, (_, n) => `Account ${n}`);

describe("an export's pages", () => {
  const home = useHome();
  let org;

  before(async () => {
    org = await home.startOrg({ allowances: { bulkQueryPageRows: 20 } });
    org.insert(
      'Account',
      NAMES.map((Name) => ({ Name })),
    );
  });
  beforeEach(() => org.configure({ faults: [], quirks: { resultPages: 'clients', maxRecordsPassesPageEnd: true } }));

  const exporting = async (from, { signal, ...options } = {}) => {
    const asked = { soql: QUERY, filePath: home.path('out.csv'), lineEnding: 'LF', ...options };
    const start = org.requests.length;
    const result = await loaderFor(home, from, { signal }).export(asked);
    const downloads = org.requests.slice(start).filter(({ kind }) => kind === 'results').length;
    return { ...result, downloads, names: parse(readFileSync(asked.filePath)).flat().slice(1) };
  };
  const rowAt = (locator) => Number(Buffer.from(locator ?? '', 'base64url').toString());
  const withPages = (change) =>
    relayTo(home, org, async (asked, ask, { url }) => {
      if (!asked.includes('/results')) return undefined;
      return change(await ask(), rowAt(new URL(url, org.url).searchParams.get('locator')));
    });

  for (const resultPages of ['clients', 'guide', 'guideTable']) {
    it(`come side by side and keep their order, listed as "${resultPages}"`, async () => {
      org.configure({ quirks: { resultPages } });
      const seventh = Promise.withResolvers();
      const firstLast = await withPages(async (reply, row) => {
        if (row === 120) seventh.resolve();
        if (row === 0) await seventh.promise;
        return reply;
      });
      expect(await exporting(firstLast)).to.deep.include({ names: NAMES, downloads: 13 });
    });
  }

  it('are followed from reply to reply where the org lists none', async () => {
    org.configure({ quirks: { resultPages: 'absent', maxRecordsPassesPageEnd: false } });
    expect(await exporting(org)).to.deep.include({ names: NAMES, downloads: 13 });
  });

  const NEXT = {
    'has another name than in the list': (locator) => (locator === 'null' ? locator : `${locator}==`),
    'is not named by a listed page': () => 'null',
  };
  for (const [name, rename] of Object.entries(NEXT)) {
    it(`are each fetched once when the next ${name}`, async () => {
      const relay = await withPages((reply) => {
        reply.headers['sforce-locator'] = rename(reply.headers['sforce-locator']);
        return reply;
      });
      expect(await exporting(relay)).to.deep.include({ names: NAMES, downloads: 13 });
    });
  }

  for (const rows of [7, 33, 40]) {
    it(`give each record once when a reply has ${rows} records and a listed page 20`, async () => {
      const relay = await relayTo(home, org, async (asked, _, { url, headers }) => {
        if (!asked.includes('/results')) return undefined;
        const reply = await fetch(`${org.url}${url}${url.includes('?') ? '&' : '?'}maxRecords=${rows}`, { headers });
        return { status: reply.status, headers: Object.fromEntries(reply.headers), body: await reply.text() };
      });
      expect((await exporting(relay)).names).to.deep.equal(NAMES);
    });
  }

  it('are asked for again at their turn, where the org refused them before it', async () => {
    const limit = [{ errorCode: 'REQUEST_LIMIT_EXCEEDED', message: 'Limit exceeded.' }];
    const lastAsked = Promise.withResolvers();
    let isRefusing = true;
    const strict = await withPages(async (reply, row) => {
      if (row === 0) await lastAsked.promise;
      if (row === 240) lastAsked.resolve();
      if (row !== 240 || !isRefusing) return reply;
      isRefusing = false;
      return { status: 403, body: JSON.stringify(limit) };
    });
    expect(await exporting(strict)).to.deep.include({ names: NAMES, downloads: 14 });
  });

  it('need no state folder', async () => {
    const stateDir = join(home.write('a-file', ''), 'state');
    const options = { soql: QUERY, filePath: home.path('bare.json'), api: 'bulk2', format: 'json' };
    expect(await loaderFor(home, org, { stateDir }).export(options)).to.include({ totalSize: 250 });
  });

  it('are not shared by two of the same export at once', async () => {
    const [one, other] = await Promise.all([exporting(org), exporting(org)]);
    expect([one.names, other.names]).to.deep.equal([NAMES, NAMES]);
    expect(one.jobId).not.to.equal(other.jobId);
  });

  describe('on Bulk API v1', () => {
    const chunked = { api: 'bulk1', chunkSize: 50 };
    const isFile = (asked) => /\/result\/\w+/.test(asked);

    it('come side by side and keep their order', async () => {
      const third = Promise.withResolvers();
      const firstLast = await relayTo(home, org, async (asked, ask) => {
        if (!isFile(asked)) return undefined;
        const reply = await ask();
        if (reply.body.includes('"Account 100"')) third.resolve();
        if (reply.body.includes('"Account 0"')) await third.promise;
        return reply;
      });
      expect((await exporting(firstLast, chunked)).names).to.deep.equal(NAMES);
    });

    for (const isDropped of [false, true]) {
      it(isDropped ? 'are not used once the org has dropped the job' : 'are used again after a stop', async () => {
        const [stopper, fetched] = [new AbortController(), []];
        const relay = await relayTo(home, org, async (asked, ask) => {
          if (!isFile(asked)) return undefined;
          const reply = await ask();
          fetched.push(...parse(reply.body).flat().slice(1));
          return !stopper.signal.aborted && reply.body.includes('"Account 200"') ? new Promise(() => {}) : reply;
        });
        const stopped = exporting(relay, { ...chunked, signal: stopper.signal }).catch((error) => error);
        while (globSync('exports/*/*.page', { cwd: home.stateDir }).length < 4 || !fetched.includes('Account 200'))
          await sleep(5);
        stopper.abort(new Error('stop'));
        expect((await stopped).message).to.equal('stop');

        fetched.length = 0;
        if (isDropped) org.configure({ faults: [{ kind: 'purgeJobs', on: 'poll', nth: 1 }] });
        const result = await exporting(relay, chunked);
        expect(result.names).to.deep.equal(NAMES);
        expect(fetched).to.have.members(NAMES.slice(isDropped ? 0 : 200));
        expect('resumedFrom' in result).to.equal(!isDropped);
      });
    }
  });

  describe('after a stop', () => {
    const exports = () => join(home.stateDir, 'exports');
    const kept = (pattern) => globSync(pattern, { cwd: exports() }).map((name) => join(exports(), name));

    beforeEach(async () => {
      org.configure({ faults: [{ kind: 'stall', on: 'results', nth: 11, rate: 1 }] });
      const stopper = new AbortController();
      const stopped = exporting(org, { signal: stopper.signal, restart: true }).catch((error) => error);
      const start = org.requests.length;
      while (org.requests.slice(start).filter(({ fault }) => fault).length < 3 || kept('*/*.page').length < 10)
        await sleep(5);
      stopper.abort(new Error('stop'));
      expect((await stopped).message).to.equal('stop');
      org.configure({ faults: [] });
    });

    const expectAfresh = (result) => {
      expect(result).to.deep.include({ names: NAMES, downloads: 13 });
      expect(result).not.to.have.property('resumedFrom');
    };

    it('are used by the same export, but for one that is damaged', async () => {
      const [page] = kept('*/*.csv');
      writeFileSync(page, readFileSync(page, 'utf8').replace('Account', 'Acxount'));
      const result = await exporting(org);
      expect(result).to.deep.include({ names: NAMES, downloads: 4 });
      expect(Date.parse(result.resumedFrom)).to.be.at.most(Date.now());
      expect(readdirSync(exports())).to.deep.equal([]);
    });

    it('are not used for another query, user, org or file', async () => {
      expectAfresh(await exporting(org, { soql: `${QUERY} WHERE Name != null` }));
      expectAfresh(await exporting(org, { allRows: true }));
      expectAfresh(await exporting(org, { filePath: home.path('other.csv') }));
      expectAfresh(await exporting(Object.create(org, { username: { value: 'other@example.com' } })));
      expectAfresh(await exporting(Object.create(org, { orgId: { value: '00D000000000999AAA' } })));
      expect(await exporting(org)).to.include({ downloads: 3 });
    });

    it('are not used with restart', async () => expectAfresh(await exporting(org, { restart: true })));

    it('are not used once the org has dropped the job', async () => {
      org.configure({ faults: [{ kind: 'purgeJobs', on: 'poll', nth: 1 }] });
      expectAfresh(await exporting(org));
    });

    const age = () => kept('*').forEach((folder) => utimesSync(folder, 0, Date.now() / 1000 - 3700));

    it('are not used after an hour', async () => {
      age();
      expectAfresh(await exporting(org));
    });

    it('are deleted by clean after an hour, and no sooner', async () => {
      await loaderFor(home).clean({ noPrompt: true });
      expect(kept('*/*.page')).to.have.length(10);
      age();
      await loaderFor(home).clean({ noPrompt: true });
      expect(readdirSync(exports())).to.deep.equal([]);
    });
  });

  it('reach other readers in order too, even with no room to wait in', async () => {
    const large = await home.startOrg({ allowances: { bulkQueryPageRows: 1000 } }, { alias: 'large' });
    const names = Array.from({ length: 10_500 }, (_, n) => `Account ${n}`);
    large.insert(
      'Account',
      names.map((Name) => ({ Name })),
    );
    const read = async () => {
      const found = [];
      const selection = { object: 'Account', fields: ['Name'], clauses: '' };
      await streamQuery(await connectTo(large), selection, ([name]) => found.push(name));
      return found;
    };
    expect(await read()).to.deep.equal(names);
    expect(large.requests.some(({ url }) => url.includes('resultPages'))).to.equal(true);

    const { TMPDIR } = process.env;
    process.env.TMPDIR = home.path('missing');
    const found = await read().finally(() => (TMPDIR ? (process.env.TMPDIR = TMPDIR) : delete process.env.TMPDIR));
    expect(found).to.deep.equal(names);
  });
});
