import { once } from 'node:events';
import { globSync, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { exportQuery } from '../../../src/export/exportQuery.js';
import { OrgClient } from '../../../src/salesforce/client.js';
import { useHome } from '../../support/harness.js';

const QUERY = 'SELECT Id, Name, Description FROM Account';
const AWKWARD = ['=1+1', "'=1+1", '-5', '00123', 'say "hi", twice', 'one\ntwo\r\nthree', 'a;b|c', 'Café 日本 😀', ''];
const onPosix = process.platform === 'win32' ? it.skip : it;

describe('bulkload export', () => {
  const home = useHome();
  let org, rows, deletedId;

  before(async () => {
    org = await home.startOrg({ allowances: { bulkQueryPageRows: 40 } });
    const accounts = Array.from({ length: 301 }, (_, n) => ({ Name: `Account ${n}`, Description: AWKWARD[n % 9] }));
    deletedId = org.insert('Account', accounts).at(-1);
    org.delete('Account', [deletedId]);
    rows = org.records('Account').map(({ Id, Name, Description }) => [Id, Name, Description ?? '']);
  });
  beforeEach(() => org.configure({ clock: 'instant', faults: [], quirks: { gzipReplies: false } }));

  const exporting = (file, flags = '', { query = QUERY, alias = 'org', env } = {}) =>
    home.bulkload(['export', '-q', query, ...`-o ${alias} --output-file ${file} --json ${flags}`.trim().split(' ')], {
      env,
    });
  const withHeader = (records) => [['Id', 'Name', 'Description'], ...records];
  const jobOf = (result) => org.jobs().find(({ id }) => id === result.jobId);

  it('writes the same bytes as sf data export bulk, and deletes its job', async () => {
    home.write('accounts.soql', `\uFEFF${QUERY}\n`);
    const [ours] = await Promise.all([
      home.bulkload('export -o org --query-file accounts.soql --output-file new/ours.csv'),
      home.sf(['data', 'export', 'bulk', '-o', 'org', '-q', QUERY, '--output-file', 'theirs.csv', '-w', '1', '--json']),
    ]);
    expect(ours.code, ours.stderr).to.equal(0);
    expect(ours.stdout).to.equal('Wrote 300 records to new/ours.csv\n');
    expect(parse(home.read('new/ours.csv'))).to.deep.equal(withHeader(rows));
    expect(home.read('new/ours.csv')).to.equal(home.read('theirs.csv'));
    expect(org.jobs()).to.have.length(1);
  });

  it('reads a query file in UTF-16, and refuses one whose letters would be lost', async () => {
    const query = `${QUERY} WHERE Name != 'Köln'`;
    const exportWith = (bytes) =>
      home.bulkload([
        'export',
        '-o',
        'org',
        '--query-file',
        home.write('q.soql', bytes),
        '--output-file',
        'q.csv',
        '--json',
      ]);
    expect((await exportWith(Buffer.from(`\uFEFF${query}`, 'utf16le'))).result.totalSize).to.equal(300);
    expect((await exportWith(Buffer.from(query, 'latin1'))).json.name).to.equal('UnreadableQueryError');
  });

  it('writes the delimiter and line ending asked for, alike through either API', async () => {
    const flags = '--column-delimiter SEMICOLON --line-ending CRLF';
    const [, { result }] = await Promise.all([
      exporting('two.csv', flags),
      exporting('one.csv', `${flags} --api bulk1 --chunk-size 100`),
    ]);
    expect(parse(home.read('two.csv'), { delimiter: ';', record_delimiter: '\r\n' })).to.deep.equal(withHeader(rows));
    expect(home.read('one.csv')).to.equal(home.read('two.csv'));
    expect(jobOf(result).state).to.equal('Closed');
    expect(jobOf(result).batches.map(({ processed }) => processed)).to.deep.equal([0, 100, 100, 100, 0]);
  });

  it('writes a file that loads back unchanged', async () => {
    const [Account__c] = rows[0];
    const numbers = ['12345678901234', '1.125', '1200', '-0.5'];
    const memos = AWKWARD.map((text, n) => ({
      ...{ Name: `Memo ${n}`, Account__c, Code__c: text.replace(/\s/g, ' '), Body__c: text, Done__c: n % 2 === 0 },
      ...{
        Amount__c: numbers[n % 4],
        Day__c: '2024-03-04',
        Moment__c: '2024-01-02T23:04:05Z',
        Time__c: '03:04:05.000Z',
      },
    }));
    org.insert('Memo__c', memos);
    const fields = Object.keys(memos[0]);
    const valuesOf = (records) => records.map((record) => fields.map((field) => record[field]));
    const originals = valuesOf(org.records('Memo__c'));

    await exporting('memos.csv', '--column-delimiter PIPE', { query: `SELECT ${fields} FROM Memo__c` });
    const load = await home.bulkload('run -o org -f memos.csv -s Memo__c --json', { env: { TZ: 'Asia/Tokyo' } });
    expect(load.code, load.stdout).to.equal(0);
    expect(valuesOf(org.records('Memo__c').slice(memos.length))).to.have.deep.members(originals);
  });

  it('writes JSON, with deleted records on request', async () => {
    const { result } = await exporting('all.json', '--all-rows --result-format json');
    const records = JSON.parse(home.read('all.json'));
    expect(result).to.include({ totalSize: 301, filePath: 'all.json' });
    expect(records.pop().Id).to.equal(deletedId);
    expect(records).to.deep.equal(rows.map(([Id, Name, Description]) => ({ Id, Name, Description })));
  });

  it('writes only a header, or an empty array, for a query that finds nothing', async () => {
    const query = `${QUERY} WHERE Name = 'None'`;
    await Promise.all([
      exporting('none.csv', '--api bulk1 --line-ending LF', { query }),
      exporting('none.json', '-r json', { query }),
    ]);
    expect(home.read('none.csv')).to.equal('"Id","Name","Description"\n');
    expect(JSON.parse(home.read('none.json'))).to.deep.equal([]);
  });

  it('takes a query that ends in a semicolon, and writes a byte-order mark on request', async () => {
    const query = `${QUERY} WHERE Name != ';' ;\n`;
    const ends = await Promise.all([
      exporting('marked2.csv', '--bom', { query }),
      exporting('marked1.csv', '--bom --api bulk1 --chunk-size 100', { query }),
      exporting('marked.json', '--bom -r json'),
    ]);
    expect(ends.map(({ code }) => code)).to.deep.equal([0, 0, 2]);
    for (const file of ['marked1.csv', 'marked2.csv']) {
      expect(home.read(file)).to.match(/^\uFEFF"Id","Name"/);
      expect(parse(home.read(file), { bom: true })).to.deep.equal(withHeader(rows));
    }
  });

  it('does not chunk a query with a limit', async () => {
    await exporting('few.csv', '--api bulk1 --chunk-size 100 --all-rows', { query: `${QUERY} ORDER BY Id LIMIT 5` });
    expect(parse(home.read('few.csv'))).to.deep.equal(withHeader(rows.slice(0, 5)));
  });

  for (const flags of ['--api bulk2', '--api bulk1 --chunk-size 100']) {
    it(`writes each record once through lost replies, broken downloads and an expired session, with ${flags}`, async () => {
      const matching = 'results|result/';
      const downloads = ['shortFile', 'cutOff', 'maintenancePage', 'expireSession', 'stall', 'shortFile', 'outage'];
      const faults = [
        ...['createJob', 'addBatch', 'poll'].map((on) => ({ kind: 'dropAfter', on, nth: 1 })),
        ...downloads.map((kind, n) => ({ kind, matching, nth: 2 * n + 1, seconds: 0.2 })),
      ];
      org.configure({ faults, quirks: { gzipReplies: true } });
      const { code, stdout } = await exporting('faults.csv', flags);
      expect(code, stdout).to.equal(0);
      expect(parse(home.read('faults.csv'))).to.have.deep.members(withHeader(rows));
    });

    it(`keeps the earlier file when results stay short, with ${flags}`, async () => {
      home.write('short/out.csv', 'earlier');
      org.configure({ faults: [{ kind: 'shortFile', matching: 'results|result/', nth: 2, rate: 1 }] });
      const { code, json } = await exporting('short/out.csv', flags, { env: { SF_BULKLOAD_PATIENCE: '1' } });
      expect(code).to.equal(69);
      expect(json.message).to.contain('ends early');
      expect(readdirSync(home.path('short'))).to.deep.equal(['out.csv']);
      expect(home.read('short/out.csv')).to.equal('earlier');
    });

    it(`does not take an aborted job for an empty result, with ${flags}`, async () => {
      org.configure({ clock: 'virtual', faults: [{ kind: 'abortJobs', on: 'poll' }] });
      const { code, json } = await exporting('aborted/out.csv', flags);
      expect(code).to.equal(1);
      expect(json.message).to.contain('Aborted');
      expect(readdirSync(home.path('aborted'))).to.deep.equal([]);
    });
  }

  // Not through the command, whose shortest wait is a minute.
  it('gives up its job when the wait runs out', async () => {
    org.configure({ clock: 'virtual' });
    const jobsBefore = org.jobs().length;
    const token = org.logIn();
    const client = new OrgClient({ instanceUrl: org.url, apiVersion: org.apiVersion, token: () => token });
    const options = { soql: QUERY, filePath: home.path('late/out.json'), api: 'bulk2', format: 'json' };
    const waiting = { waitMinutes: 0.002, interruption: new Promise(() => {}) };
    const error = await exportQuery(client, { ...options, ...waiting }).catch((thrown) => thrown);
    expect(error).to.include({ name: 'WaitRanOutError', exitCode: 69 });
    expect(readdirSync(home.path('late'))).to.deep.equal([]);
    expect(org.jobs()).to.have.length(jobsBefore);
  });

  onPosix('leaves neither a file nor a job after Ctrl-C before the first page', async () => {
    org.configure({ faults: [{ kind: 'stallAfter', on: 'results', rate: 1 }] });
    const jobsBefore = org.jobs().length;
    const running = exporting('stopped/out.csv');
    await org.when('results');
    running.child.kill('SIGINT');
    const { code, json } = await running;
    expect([code, json.status]).to.deep.equal([130, 130]);
    expect(readdirSync(home.path('stopped'))).to.deep.equal([]);
    expect(org.jobs()).to.have.length(jobsBefore);
  });

  for (const signal of ['SIGINT', 'SIGKILL']) {
    onPosix(`goes on from its pages after ${signal}, and says how old they are`, async () => {
      org.configure({ faults: [{ kind: 'stall', on: 'results', nth: 8, rate: 1 }] });
      const jobsBefore = org.jobs().length;
      const running = exporting(`${signal}/out.csv`);
      const exports = join(home.stateDir, 'exports');
      const pages = () => globSync('*/*.page', { cwd: exports });
      const pagesBefore = pages().length;
      while (pages().length < pagesBefore + 7) await sleep(20);
      running.child.kill(signal);
      const stopped = await running;
      if (signal === 'SIGINT') expect(stopped.json.actions.join()).to.contain('run the same command');

      org.configure({ faults: [] });
      const asked = org.requests.length;
      const { result, json } = await exporting(`${signal}/out.csv`);
      expect(parse(home.read(`${signal}/out.csv`))).to.deep.equal(withHeader(rows));
      expect(org.requests.slice(asked).filter(({ kind }) => kind === 'results')).to.have.length(1);
      expect(json.warnings.join()).to.contain(result.resumedFrom).and.contain('--restart');
      expect(readdirSync(home.path(signal))).to.deep.equal(['out.csv']);
      expect(pages()).to.have.length(pagesBefore);
      expect(org.jobs()).to.have.length(jobsBefore);
    });
  }

  onPosix('keeps a private file private', async () => {
    home.write('private.csv', 'earlier', { mode: 0o600 });
    await exporting('private.csv');
    expect(parse(home.read('private.csv'))).to.have.length(301);
    expect(statSync(home.path('private.csv')).mode & 0o777).to.equal(0o600);
  });

  it('says what is wrong with a query, a path or a flag', async () => {
    const [query, path, wait, chunks] = await Promise.all([
      exporting('bad/out.csv', '', { query: 'SELECT Nme FROM Account' }),
      exporting('.'),
      exporting('out.csv', '--wait 0'),
      exporting('out.csv', '--chunk-size 10'),
    ]);
    expect([query, path, wait, chunks].map(({ code }) => code)).to.deep.equal([1, 1, 2, 2]);
    expect(query.json.message).to.contain('Nme');
    expect(path.json.message).to.contain("isn't an ordinary file");
    expect(wait.json.actions.join()).to.contain('Leave out --wait');
    expect(chunks.json.actions.join()).to.contain('--api bulk1');
  });

  it('puts a page that its heap could not hold on disk as it arrives', async () => {
    const [header, line] = ['"Id","Description"\n', `"001000000000abcAAA","${'x'.repeat(176)}"\n`];
    const exports = join(home.stateDir, 'exports');
    const bytesOnDisk = () =>
      globSync('*/*', { cwd: exports }).reduce(
        (sum, name) => sum + (statSync(join(exports, name), { throwIfNoEntry: false })?.size ?? 0),
        0,
      );
    const tenth = Buffer.from(line.repeat(200_000));
    // An export that held the page back would wait here for good.
    async function* page() {
      yield header;
      for (let sent = 0; sent < 10; sent++) {
        while (bytesOnDisk() < sent * tenth.length) await sleep(20);
        yield tenth;
      }
    }
    const server = await serveOnePage(page, 2_000_000);
    const url = `http://127.0.0.1:${server.address().port}`;
    const huge = { username: 'huge@example.com', orgId: org.orgId, apiVersion: org.apiVersion, url };
    home.logIn(huge, { alias: 'huge', refreshable: false, token: 'token' });
    const env = { NODE_OPTIONS: '--max-old-space-size=256' };

    const { result } = await exporting('huge.csv', '', { alias: 'huge', env }).finally(() => server.close());
    expect(result.totalSize).to.equal(2_000_000);
    expect(statSync(home.path('huge.csv')).size).to.equal(header.length + 400_000_000);
  });
});

/** An org whose every query job is complete, and has one page that is made up as it is sent. */
async function serveOnePage(page, count) {
  const server = createServer((request, response) => {
    if (!request.url.includes('/results')) {
      response.end(JSON.stringify({ id: '750000000000001AAA', state: 'JobComplete', numberRecordsProcessed: count }));
      return;
    }
    response.writeHead(200, { 'content-type': 'text/csv', 'sforce-locator': 'null', 'sforce-numberofrecords': count });
    Readable.from(page()).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
