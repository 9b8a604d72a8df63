// Confirms, in a real scratch org, the facts about Salesforce that the loader leans on and that its guides leave open.
// It makes a few thousand Accounts and Contacts, and deletes them again.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

describe('Salesforce', () => {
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
    return {
      ...result,
      saved: parse(readFileSync(join(folder, 'out', `${object}-success.csv`)), { columns: true, bom: true }),
    };
  }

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

  it('answers the questions about automation and sharing', async () => {
    expect(await activeTriggers(client, 'Account')).to.be.an('array');
    expect(await activeFlows(client, 'Account')).to.be.an('array');
    expect(await sharingModel(client, 'Account')).to.match(/^(Private|Read|ReadWrite|None|Edit)$/);
  });
});
