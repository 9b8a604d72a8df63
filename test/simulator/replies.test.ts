import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { addAccounts, csvOf, times, useOrgs } from './client.js';

const keys = (object) => Object.keys(object).join(' ');
const HEAD =
  'id operation object createdById createdDate systemModstamp state externalIdFieldName concurrencyMode contentType';
const TIMES = 'totalProcessingTime apiActiveProcessingTime apexProcessingTime';

describe("the practice org's replies", () => {
  const start = useOrgs();

  it('needs its token, and says so as each API does', async () => {
    const { api } = await start();
    api.token = 'other';
    const rest = await api.rest('limits');
    expect([rest.status, rest.json]).to.eql([
      401,
      [{ message: 'Session expired or invalid', errorCode: 'INVALID_SESSION_ID' }],
    ]);
    const v1 = await api.v1('job/750');
    expect([v1.status, v1.error]).to.eql([
      400,
      { exceptionCode: 'InvalidSessionId', exceptionMessage: 'Invalid session id' },
    ]);
  });

  it('describes Bulk v1 jobs, batches and results', async () => {
    const { org, api } = await start();
    const request = { operation: 'upsert', object: 'account', externalIdFieldName: 'ext__c', contentType: 'CSV' };
    const { status, jobInfo } = await api.jobInfo('job', request);
    const counts =
      'numberBatchesQueued numberBatchesInProgress numberBatchesCompleted numberBatchesFailed numberBatchesTotal';
    expect(status).to.equal(201);
    expect(keys(jobInfo)).to.equal(
      `${HEAD} ${counts} numberRecordsProcessed numberRetries apiVersion numberRecordsFailed ${TIMES}`,
    );
    expect(jobInfo.createdDate).to.match(/^\d{4}-\d\d-\d\dT[\d:]{8}\.000Z$/);

    const { batchInfo } = await api.add(jobInfo.id, 'Name,Ext__c\nx,K');
    expect(keys(batchInfo)).to.equal(
      `id jobId state createdDate systemModstamp numberRecordsProcessed numberRecordsFailed ${TIMES}`,
    );
    expect(batchInfo.state).to.equal('Queued');
    const batch = `job/${jobInfo.id}/batch/${batchInfo.id}`;
    expect((await api.v1(`${batch}/request`)).text).to.equal('Name,Ext__c\nx,K');
    const [{ Id }] = org.records('Account');
    expect((await api.v1(`${batch}/result`)).text).to.equal(
      `"Id","Success","Created","Error"\n"${Id}","true","true",""\n`,
    );
  });

  it('refuses what Bulk v1 refuses', async () => {
    const { org, api } = await start({ allowances: { batches: 1 } });
    const code = async (call) => (await call).error.exceptionCode;
    expect(await api.open('Video__c').catch(String)).to.include('InvalidJob: Unable to find object: Video__c');
    expect(await code(api.jobInfo('job', { object: 'Account', operation: 'insert', contentType: 'CSV' }))).to.equal(
      'InvalidXml',
    );
    const job = await api.open('Account');
    expect(await code(api.add(job, 'Name\nx', 'text/plain'))).to.equal('UnsupportedContentType');
    expect(await code(api.add(job, 'é'.repeat(5_000_001)))).to.equal('ClientInputError');
    org.advance(25 * 3600);
    expect(await code(api.add(job, 'Name\nx'))).to.equal('InvalidJobState');
    expect(await code(api.add(await api.open('Account'), 'Name\nx'))).to.equal('ExceededQuota');
    org.advance(7 * 24 * 3600);
    expect(await code(api.v1(`job/${job}`))).to.equal('InvalidJob');
  });

  it('describes Bulk 2.0 jobs at each step', async () => {
    const { api } = await start();
    const { json: job } = await api.rest('jobs/ingest', 'POST', {
      object: 'Account',
      operation: 'upsert',
      externalIdFieldName: 'Ext__c',
    });
    const path = `jobs/ingest/${job.id}`;
    expect(keys(job)).to.equal(`${HEAD} apiVersion contentUrl lineEnding columnDelimiter`);
    expect(job).to.include({ apiVersion: 66, contentUrl: `services/data/v66.0/${path}/batches` });
    expect((await api.rest(`${path}/batches`, 'PUT', 'Name,Nope\nx,y')).status).to.equal(201);
    expect((await api.rest(`${path}/batches`, 'PUT', 'Name\nx')).text).to.include('Found multiple contents for job');
    expect(keys((await api.rest(path, 'PATCH', { state: 'UploadComplete' })).json)).to.equal(`${HEAD} apiVersion`);
    const { json: done } = await api.rest(path);
    const counts = 'numberRecordsProcessed numberRecordsFailed retries';
    expect(keys(done)).to.equal(
      `${HEAD} apiVersion jobType lineEnding columnDelimiter ${counts} ${TIMES} errorMessage`,
    );
    expect(done).to.include({ state: 'Failed', errorMessage: 'InvalidBatch : Field name not found : Nope' });
    expect((await api.rest(`${path}/unprocessedrecords`)).text).to.equal('Name,Nope\n"x","y"\n');

    await api.open('Account');
    expect((await api.rest('jobs/ingest')).json.records.map(({ jobType }) => jobType)).to.have.members([
      'Classic',
      'V2Ingest',
    ]);
    expect([(await api.rest(path, 'DELETE')).status, (await api.rest(path)).status]).to.eql([204, 404]);
  });

  it('shuffles Bulk 2.0 results and rewrites their values', async () => {
    const { org, api } = await start();
    addAccounts(org, 1);
    const lines = times(20, (at) => `${at},A0,71664061,640,1,2024-01-02T05:04:05+02:00,#N/A`);
    const path = await api.ingest(
      { object: 'Memo__c' },
      csvOf('name,Account__r.Ext__c,Amount__c,Rate__c,Done__c,Moment__c,Code__c', lines),
    );
    const { text } = await api.rest(`${path}/successfulResults`);
    expect(text).to.match(/^"sf__Id","sf__Created",name,Account__r/);
    const rows = parse(text, { from: 2 });
    expect(rows[0].slice(3)).to.eql(['A0', '7.1664061E7', '640.0', 'true', '2024-01-02T03:04:05.000Z', '']);
    expect(rows.map((row) => row[2]))
      .to.have.members(times(20, String))
      .but.not.ordered.members(times(20, String));
    for (const [id, , name] of rows) expect(org.record(id).Name).to.equal(name);
  });

  it('fails a Bulk 2.0 job on its line endings, and lists no row that was past the allowance', async () => {
    const { api } = await start({ model: { bulk2BatchRows: 2 }, allowances: { batches: 1 } });
    const wrong = await api.ingest({ object: 'Account' }, 'Name\r\nx\r\n');
    expect((await api.rest(wrong)).json.errorMessage).to.include('LineEnding is invalid on user data');
    const path = await api.ingest({ object: 'Account' }, 'Name\na\nb\nc\n');
    expect((await api.rest(path)).json).to.include({ state: 'Failed', numberRecordsProcessed: 2 });
    expect((await api.rest(`${path}/unprocessedrecords`)).text).to.equal('Name\n');
  });

  it('cuts a v1 query into PK chunks', async () => {
    const { org, api } = await start();
    addAccounts(org, 5);
    const job = await api.open('Account', 'query', { headers: { 'Sforce-Enable-PKChunking': 'chunkSize=2' } });
    await api.add(job, "SELECT Ext__c FROM Account WHERE Ext__c != 'A2'");
    const [first, ...chunks] = await api.batches(job);
    expect([first.state, ...chunks.map((chunk) => chunk.numberRecordsProcessed)]).to.eql(['NotProcessed', 2, 1, 1]);
    const path = `job/${job}/batch/${chunks[1].id}/result`;
    const [file] = (await api.v1(path))['result-list'].result;
    expect((await api.v1(`${path}/${file}`)).text).to.equal('"Ext__c"\n"A3"\n');
  });

  it('describes custom locks, but hides the standard ones', async () => {
    const { api } = await start({
      objects: {
        Video__c: { fields: [{ name: 'Case__c', type: 'reference', referenceTo: ['Case'], required: true }] },
      },
    });
    const describe = async (object) => (await api.rest(`sobjects/${object}/describe`)).json;
    const field = async (object, name) => (await describe(object)).fields.find((one) => one.name === name);
    expect(await field('Assignment__c', 'Project__c')).to.include({
      relationshipOrder: 1,
      cascadeDelete: true,
      nillable: false,
    });
    expect(await field('Video__c', 'Case__c')).to.include({
      relationshipOrder: null,
      restrictedDelete: true,
      relationshipName: 'Case__r',
    });
    const standard = await field('Contact', 'AccountId');
    expect(standard).to.include({
      relationshipOrder: null,
      cascadeDelete: false,
      restrictedDelete: false,
      nillable: true,
    });
    expect(Object.keys(standard)).to.have.lengthOf(57);
    const cases = (await describe('Account')).childRelationships.find(({ childSObject }) => childSObject === 'Case');
    expect(cases).to.include({ field: 'AccountId', relationshipName: 'Cases', restrictedDelete: true });
  });

  it('counts API calls against the allowance', async () => {
    const { org, api } = await start({ allowances: { apiCalls: 2 } });
    addAccounts(org, 2);
    const { json, headers } = await api.rest('limits');
    expect([json.DailyApiRequests.Remaining, headers.get('sforce-limit-info')]).to.eql([1, 'api-usage=1/2']);
    expect((await api.rest('limits/recordCount?sObjects=Account,Case,Nope')).json).to.eql({
      sObjects: [{ count: 2, name: 'Account' }],
    });
    expect(await api.rest('limits')).to.nested.include({ status: 403, 'json[0].errorCode': 'REQUEST_LIMIT_EXCEEDED' });
  });

  it('reads sharing rules through the Metadata API', async () => {
    const { org, api } = await start({ sharingRules: { Account: 2 } });
    const call = '<readMetadata><type>SharingRules</type><fullNames>Account</fullNames></readMetadata>';
    const envelope = `<Envelope><Header><SessionHeader><sessionId>${org.token}</sessionId></SessionHeader></Header><Body>${call}</Body></Envelope>`;
    const { text } = await api.send('/services/Soap/m/66.0', 'POST', { 'content-type': 'text/xml' }, envelope);
    expect(text.match(/<sharingCriteriaRules>/g)).to.have.lengthOf(2);
  });
});
