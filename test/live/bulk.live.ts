import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { times } from '../support/loads.js';
import {
  account,
  bulk,
  insert,
  mark,
  one,
  postJobInfo,
  read,
  request,
  rest,
  untilEnded,
  usePlainRequests,
} from './plainRequests.js';

describe('The Bulk APIs', () => {
  usePlainRequests();

  it('runs no assignment rule in Bulk unless one is named (bulkRunsAssignmentRules)', async function () {
    const ownerOf = (id) => read('Case', id, 'OwnerId');
    const [{ id }] = await insert('Case', [{ Subject: mark }], { 'Sforce-Auto-Assign': 'FALSE' });
    if ((await ownerOf(id)) === (await ownerOf(await one('Case', { Subject: mark })))) this.skip();
    expect(await ownerOf((await bulk('Case', `Subject\n${mark}\n`)).saved[0].sf__Id)).to.equal(await ownerOf(id));
  });

  it('fails a row in Bulk on a duplicate rule that alerts (bulkSavesAlertedDuplicates)', async function () {
    const twin = { FirstName: 'Twin', LastName: mark, Email: `twin-${mark}@example.com` };
    await one('Contact', twin);
    if ((await insert('Contact', [twin], {}))[0].success) this.skip();
    const { failed } = await bulk('Contact', `${Object.keys(twin)}\n${Object.values(twin)}\n`);
    expect(failed[0]?.sf__Error).to.match(/^DUPLICATES_DETECTED:/);
  });

  it('takes a gzipped upload (gzipBulk2Uploads)', async () => {
    const { saved } = await bulk('Product2', gzipSync(`Name\n${mark}\n`), {}, { 'content-encoding': 'gzip' });
    expect(saved).to.have.length(1);
  });

  it('makes a job with status 200 (bulk2CreatedStatus), which takes one upload', async () => {
    const reply = await request('jobs/ingest', 'POST', { object: 'Product2', operation: 'insert' });
    const path = `jobs/ingest/${(await reply.json()).id}`;
    const upload = () => request(`${path}/batches`, 'PUT', `Name\n${mark}\n`);
    const [, second] = [await upload(), await upload()];
    await rest(path, 'PATCH', { state: 'Aborted' });
    expect([reply.status, second.status]).to.eql([200, 400]);
    expect(await second.text()).to.include('Found multiple contents');
  });

  it('refuses a v1 job whose elements are out of order (bulk1ElementOrder) with status 400 (bulk1ErrorStatus)', async () => {
    const { status, jobInfo } = await postJobInfo('job', {
      contentType: 'CSV',
      object: 'Account',
      operation: 'insert',
    });
    if (jobInfo) await postJobInfo(`job/${jobInfo.id}`, { state: 'Aborted' });
    expect(status).to.equal(400);
  });

  it('gives a blank cell the default (blankTakesDefault)', async () => {
    const { saved } = await bulk('Case', `Subject,Priority\n${mark},\n`);
    expect(await read('Case', saved[0].sf__Id, 'Priority')).to.equal('Medium');
  });

  it('takes 1 for true (digitBooleans), and echoes it as true (rewriteBulk2Others)', async () => {
    const { saved } = await bulk('Product2', `Name,IsActive\n${mark},1\n`);
    expect(saved.map((row) => row.IsActive)).to.eql(['true']);
  });

  it('gives no Id for a failed update (bulk2FailuresHaveIds)', async () => {
    const { failed } = await bulk('Account', `Id,Name\n${await account()},#N/A\n`, { operation: 'update' });
    expect(failed.map((row) => row.sf__Id)).to.eql(['']);
  });

  it('deletes nothing for a file with more than Ids (deleteTakesOnlyId)', async () => {
    const { saved } = await bulk('Account', `Id,Name\n${await account()},${mark}\n`, { operation: 'delete' });
    expect(saved).to.eql([]);
  });

  it('finds no parent in the same chunk (parentFoundInSameChunk)', async () => {
    const boss = `boss-${mark}@example.com`;
    const { failed } = await bulk(
      'Contact',
      `LastName,Email,ReportsTo.Email\nBoss ${mark},${boss},\nHand ${mark},,${boss}\n`,
    );
    expect(failed.map((row) => row.LastName)).to.eql([`Hand ${mark}`]);
  });

  it('fails both rows of a chunk that share a key (repeatedKeysInChunkFail)', async () => {
    const rows = ['One', 'Two'].map((name) => `${name} ${mark},key-${mark}@example.com\n`).join('');
    const { failed } = await bulk('Contact', `LastName,Email\n${rows}`, {
      operation: 'upsert',
      externalIdFieldName: 'Email',
    });
    expect(failed).to.have.length(2);
  });

  it('words its refusal of an object as the loader reads it', async function () {
    if ((await request('sobjects/CaseStatus/describe')).status === 404) this.skip();
    const [refusal] = await rest('jobs/query', 'POST', { operation: 'query', query: 'SELECT Id FROM CaseStatus' });
    expect(refusal.message).to.include('is not supported by the Bulk API');
  });

  async function queryOfFive() {
    const Name = `${mark} page`;
    await insert(
      'Account',
      times(5, () => ({ Name })),
    );
    const soql = `SELECT Id FROM Account WHERE Name = '${Name}' LIMIT 5`;
    const path = `jobs/query/${(await rest('jobs/query', 'POST', { operation: 'query', query: soql })).id}`;
    await untilEnded(path);
    return path;
  }

  const recordsOf = (reply) => Number(reply.headers.get('sforce-numberofrecords'));

  it("lists a query's pages as working clients read them (resultPages), with each record once", async () => {
    const pages = await rest(`${await queryOfFive()}/resultPages`);
    expect(pages.resultChunks?.[0].resultLink, JSON.stringify(pages)).to.match(/^\/jobs\/query\//);
    let records = 0;
    for (const { resultLink } of pages.resultChunks) records += recordsOf(await request(resultLink.slice(1)));
    expect(records).to.equal(5);
  });

  it('serves a page again for its locator', async () => {
    const results = `${await queryOfFive()}/results?maxRecords=2`;
    const second = `${results}&locator=${(await request(results)).headers.get('sforce-locator')}`;
    const page = await request(second);
    expect([recordsOf(page), await page.text()]).to.eql([2, await rest(second)]);
  });
});
