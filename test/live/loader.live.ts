// Runs the loader itself in a real scratch org, to confirm what it leans on and Salesforce's guides leave open.
// It makes a few thousand Accounts and Contacts, and deletes them again.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execCmd } from '@salesforce/cli-plugins-testkit';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { Bulk1 } from '../../src/transport/bulk1/bulk1Api.js';
import { Bulk2 } from '../../src/transport/bulk2/bulk2Api.js';
import { connect } from '../../src/salesforce/connect.js';
import { query, queryCount } from '../../src/salesforce/query.js';
import { activeFlows, activeTriggers, sharingModel } from '../../src/salesforce/setup.js';
import { csv, times } from '../support/loads.js';
import { alias, liveOrg } from './liveOrg.js';

describe('The loader', () => {
  const mark = `bulkload-${Date.now()}`;
  const folder = mkdtempSync(join(tmpdir(), 'bulkload-live-'));
  let client, bulk1, bulk2;

  before(async () => {
    ({ client } = connect((await liveOrg()).getConnection()));
    [bulk1, bulk2] = [new Bulk1(client), new Bulk2(client)];
    process.env.TESTKIT_EXECUTABLE_PATH = fileURLToPath(new URL('../../bin/run.js', import.meta.url));
  });

  after(async () => {
    const accounts = bulk1 ? await query(client, `SELECT Id FROM Account WHERE Name LIKE '${mark}%'`) : [];
    if (accounts.length > 0)
      await load(
        'Account',
        'Id',
        accounts.map(({ Id }) => Id),
        '--operation delete --no-prompt',
      );
    rmSync(folder, { recursive: true, force: true });
  });

  const bulkload = async (command) => {
    const env = { ...process.env, SF_BULKLOAD_DIR: join(folder, 'state') };
    return (await execCmd(`bulkload ${command} --json`, { async: true, cli: 'inherit', cwd: folder, env })).jsonOutput;
  };

  async function load(object, header, rows, flags = '') {
    writeFileSync(join(folder, 'rows.csv'), csv(header, rows));
    const { result, message } = await bulkload(`run -o ${alias} -f rows.csv -s ${object} ${flags}`);
    expect(result, message).to.be.an('object');
    await bulkload('results --output-dir out');
    return { ...result, saved: rowsIn(`out/${object}-success.csv`), failed: rowsIn(`out/${object}-failed.csv`) };
  }

  function rowsIn(name) {
    const path = join(folder, name);
    return existsSync(path) ? parse(readFileSync(path), { columns: true, bom: true }) : [];
  }

  async function succeeds(command) {
    const { status, result, message } = await bulkload(command);
    expect(status, message ?? JSON.stringify(result)).to.equal(0);
    return result;
  }

  const newAccount = async (name) =>
    (await load('Account', 'Name,BillingCity', [`${mark} ${name},Oslo`])).saved[0].sf__Id;
  const citiesOf = async (id) =>
    (await query(client, `SELECT BillingCity FROM Account WHERE Id = '${id}'`)).map((each) => each.BillingCity);

  const newJob = (api) => api.createJob({ object: 'Account', operation: 'insert', serial: false, hasFiles: false });
  const bodyOf = (...names) =>
    Buffer.from(
      csv(
        'Name',
        names.map((name) => `${mark} ${name}`),
      ),
    );

  async function untilEnded(api, jobId, batchId) {
    for (;;) {
      const status = (await api.poll([{ jobId, batchId }])).get(batchId);
      if (status && status.state !== 'queued' && status.state !== 'running') return status;
      await sleep(1000);
    }
  }

  it('finishes a v1 batch while its job is still open, and reports its time', async () => {
    const jobId = await newJob(bulk1);
    const status = await untilEnded(bulk1, jobId, await bulk1.send(jobId, bodyOf('open')));
    expect(status).to.include({ state: 'completed', rowsProcessed: 1 });
    expect(status.processingMs).to.be.above(0);
    await bulk1.close(jobId);
  });

  it('gives back a v1 batch as it was sent, and takes none once the job is closed', async () => {
    const jobId = await newJob(bulk1);
    const [sent, lost] = [bodyOf('sent é'), bodyOf('lost')];
    const batchId = await bulk1.send(jobId, sent);
    const doubted = [lost, sent].map((body) => ({ lines: 1, evidence: () => bulk1.evidenceOf(body) }));
    expect(await bulk1.fence(jobId, doubted, new Set())).to.deep.equal([undefined, batchId]);
    const refusal = await bulk1.send(jobId, lost).catch((error) => error);
    expect(refusal.errorCode).to.equal('InvalidJobState');
    await untilEnded(bulk1, jobId, batchId);
  });

  it('starts no Bulk 2.0 job that was aborted while it was open', async () => {
    const jobId = await newJob(bulk2);
    await bulk2.close(jobId);
    expect(await bulk2.send(jobId, bodyOf('late')).catch((error) => error)).to.be.an('error');
    expect(await untilEnded(bulk2, jobId, jobId)).to.include({ state: 'aborted', rowsProcessed: 0 });
  });

  it('echoes Bulk 2.0 values in ways that still match each row', async () => {
    const rows = ['1.50,', '1.50,', '912260031,', ', padded ', ',#N/A', ','].map((cells) => `${mark} echo,${cells}`);
    const { rows: counts, saved } = await load('Account', 'Name,AnnualRevenue,BillingCity', rows, '--api bulk2');
    expect(counts).to.include({ succeeded: 6, unknown: 0 });
    const [large] = await query(client, `SELECT AnnualRevenue FROM Account WHERE Id = '${saved[2].sf__Id}'`);
    expect(large.AnnualRevenue).to.equal(912_260_031);
  });

  it('fails no row on a lock when children are inserted, updated by Id and deleted', async () => {
    const { saved: accounts } = await load(
      'Account',
      'Name',
      times(10, (index) => `${mark} parent ${index}`),
    );
    const inserted = await load(
      'Contact',
      'LastName,AccountId',
      times(1500, (row) => `${mark} ${row},${accounts[row % 10].sf__Id}`),
    );
    const ids = inserted.saved.map((row) => row.sf__Id);
    const updated = await load(
      'Contact',
      'Id,Title',
      ids.map((id) => `${id},Tested`),
      '--operation update',
    );
    expect(
      await queryCount(client, `SELECT COUNT() FROM Contact WHERE LastName LIKE '${mark}%' AND Title = 'Tested'`),
    ).to.equal(1500);
    const deleted = await load('Contact', 'Id', ids, '--operation delete --no-prompt');
    for (const { state, steps } of [inserted, updated, deleted])
      expect([state, steps[0].lockFailures]).to.deep.equal(['succeeded', 0]);
  });

  it('gets the same values and the same error texts by REST as by Bulk', async () => {
    const outcomeBy = async (api) => {
      const { saved } = await load(
        'Account',
        'Name,Site',
        times(2, (row) => `${mark} ${api} ${row},Here`),
        `--api ${api}`,
      );
      const [changed, refused] = saved.map((row) => row.sf__Id);
      const rows = [`${changed},#N/A,1500.50,"a, é",`, `${refused},,,,${refused}`];
      const { steps, failed } = await load(
        'Account',
        'Id,Site,AnnualRevenue,Description,ParentId',
        rows,
        `--operation update --api ${api}`,
      );
      expect([steps[0].api, failed.length]).to.eql([api, 1]);
      const [record] = await query(
        client,
        `SELECT Site, AnnualRevenue, Description FROM Account WHERE Id = '${changed}'`,
      );
      return [
        record.Site,
        record.AnnualRevenue,
        record.Description,
        failed[0].sf__Error.replaceAll(new RegExp(`${refused.slice(0, 15)}\\w*`, 'g'), 'ID'),
      ];
    };
    expect(await outcomeBy('rest')).to.eql(await outcomeBy('bulk1'));
  });

  it('knows the values that the org has rewritten for those that it sent', async () => {
    const email = `Same-${mark}@Example.com`;
    const cells = `${mark} same,${email},"a\r\nb","a\r\nb",${await newAccount('same')}`;
    const { saved } = await load('Contact', 'LastName,Email,Title,Description,AccountId', [cells]);
    await succeeds('verify');
    const { effects } = await load(
      'Contact',
      'Id,Email',
      [`${saved[0].sf__Id},${email}`],
      '--operation update --skip-unchanged',
    );
    expect(effects.unchanged).to.equal(1);
  });

  it('undoes an update, a delete and an insert', async () => {
    const { runId, saved } = await load('Account', 'Name,BillingCity', [`${mark} undone,Oslo`]);
    const id = saved[0].sf__Id;
    await load('Account', 'Id,BillingCity', [`${id},Bergen`], '--operation update');
    await succeeds('undo --no-prompt');
    expect(await citiesOf(id)).to.eql(['Oslo']);
    await load('Account', 'Id', [id], '--operation delete --no-prompt');
    await succeeds('undo --no-prompt');
    expect(await citiesOf(id)).to.eql(['Oslo']);
    await succeeds(`undo --run-id ${runId} --force --no-prompt`);
    expect(await citiesOf(id)).to.eql([]);
  });

  it('saves a duplicate with --allow-duplicates', async function () {
    const [header, cells] = [
      'FirstName,LastName,Email,AccountId',
      `Twin,${mark} twin,twin-${mark}@example.com,${await newAccount('twin')}`,
    ];
    await load('Contact', header, [cells]);
    const { failed } = await load('Contact', header, [cells], '--force --api bulk1');
    if (failed.length === 0) this.skip();
    expect((await succeeds('retry --allow-duplicates --force')).rows).to.include({ succeeded: 1, failed: 0 });
  });

  it('loads a small file in a zip and a large one alone', async () => {
    const id = await newAccount('files');
    const sizes = [1000, 11_000_000];
    for (const size of sizes) writeFileSync(join(folder, `${size}.bin`), randomBytes(size));
    await load(
      'Attachment',
      'Name,ParentId,Body',
      sizes.map((size) => `${size}.bin,${id},${size}.bin`),
    );
    const stored = await query(client, `SELECT BodyLength FROM Attachment WHERE ParentId = '${id}'`);
    expect(stored.map((file) => file.BodyLength)).to.have.members(sizes);
  });

  it('exports each record once by either Bulk API', async () => {
    const { saved } = await load(
      'Account',
      'Name',
      times(3, (row) => `${mark} exported ${row}`),
    );
    writeFileSync(join(folder, 'query.soql'), `SELECT Id FROM Account WHERE Name LIKE '${mark} exported%'`);
    for (const api of ['bulk1', 'bulk2']) {
      await succeeds(`export -o ${alias} --query-file query.soql --output-file ${api}.csv --api ${api}`);
      expect(rowsIn(`${api}.csv`).map(({ Id }) => Id)).to.have.members(saved.map((row) => row.sf__Id));
    }
  });

  it('answers the questions about automation and sharing', async () => {
    expect(await activeTriggers(client, 'Account')).to.be.an('array');
    expect(await activeFlows(client, 'Account')).to.be.an('array');
    expect(await sharingModel(client, 'Account')).to.match(/^(Private|Read|ReadWrite|None|Edit)$/);
  });
});
