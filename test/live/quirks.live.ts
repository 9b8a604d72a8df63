// Asks a real org, by plain requests, what the practice org can only guess. Each check expects the practice org's
// default, and names the quirk to turn round if it fails. It deletes what it makes.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { XMLParser } from 'fast-xml-parser';
import { times } from '../support/loads.js';
import { liveOrg } from './liveOrg.js';

describe('Salesforce, where its guides are silent', () => {
  const mark = `bulkload-${Date.now()}`;
  const made = [];
  let connection;

  before(async () => {
    const org = await liveOrg();
    await org.refreshAuth();
    connection = org.getConnection();
  });

  after(async () => {
    for (const id of made.reverse()) await remove(id);
  });

  async function rest(path, method = 'GET', body = undefined, more = {}) {
    const isCsv = typeof body === 'string';
    const type = isCsv ? 'text/csv' : 'application/json';
    const headers = { authorization: `Bearer ${connection.accessToken}`, 'content-type': type, ...more };
    const response = await fetch(`${connection.baseUrl()}/${path}`, {
      method,
      headers,
      body: isCsv ? body : JSON.stringify(body),
    });
    return response.headers.get('content-type')?.includes('json') ? response.json() : response.text();
  }

  async function soap(name, ids) {
    const partner = 'xmlns="urn:partner.soap.sforce.com"';
    const header = `<SessionHeader ${partner}><sessionId>${connection.accessToken}</sessionId></SessionHeader>`;
    const call = `<${name} ${partner}>${ids.map((id) => `<ids>${id}</ids>`).join('')}</${name}>`;
    const response = await fetch(`${connection.instanceUrl}/services/Soap/u/${connection.version}`, {
      method: 'POST',
      headers: { 'content-type': 'text/xml', soapaction: '""' },
      body: `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Header>${header}</s:Header><s:Body>${call}</s:Body></s:Envelope>`,
    });
    const parser = new XMLParser({ removeNSPrefix: true, isArray: (name) => name === 'result', parseTagValue: false });
    return parser.parse(await response.text()).Envelope.Body;
  }

  const typed = (type, records) => records.map((record) => ({ attributes: { type }, ...record }));
  const remove = (...ids) => rest(`composite/sobjects?ids=${ids.join()}`, 'DELETE');
  const update = (type, record) => rest('composite/sobjects', 'PATCH', { records: typed(type, [record]) });
  const query = (soql, resource = 'query') => rest(`${resource}?q=${encodeURIComponent(soql)}`);
  const read = async (type, id, field) =>
    (await query(`SELECT ${field} FROM ${type} WHERE Id = '${id}'`)).records[0][field];
  const ALLOW = { 'Sforce-Duplicate-Rule-Header': 'allowSave=true' };

  async function insert(type, records, headers = ALLOW) {
    const results = await rest('composite/sobjects', 'POST', { records: typed(type, records) }, headers);
    made.push(...results.filter(({ success }) => success).map(({ id }) => id));
    return results;
  }

  async function one(type, record) {
    const [result] = await insert(type, [record]);
    expect(result.success, JSON.stringify(result)).to.equal(true);
    return result.id;
  }

  const account = (more) => one('Account', { Name: mark, ...more });

  async function untilEnded(path) {
    while (!/^(JobComplete|Failed|Aborted)$/.test((await rest(path)).state)) await sleep(1000);
  }

  /** Gives the Id of the row, if it was saved. */
  async function bulkInsert(object, csv) {
    const path = `jobs/ingest/${(await rest('jobs/ingest', 'POST', { object, operation: 'insert' })).id}`;
    await rest(`${path}/batches`, 'PUT', csv);
    await rest(path, 'PATCH', { state: 'UploadComplete' });
    await untilEnded(path);
    const id = /^"(\w{18})"/m.exec(await rest(`${path}/successfulResults`))?.[1];
    if (id) made.push(id);
    return id;
  }

  async function queryJob() {
    await account();
    const { id } = await rest('jobs/query', 'POST', { operation: 'query', query: 'SELECT Id FROM Account LIMIT 5' });
    await untilEnded(`jobs/query/${id}`);
    return id;
  }

  it('refuses a collection of more than 200 records', async () => {
    const [refusal] = await insert(
      'Account',
      times(201, () => ({ Name: mark })),
    );
    expect(refusal.errorCode).to.equal('EXCEEDED_ID_LIMIT');
  });

  it('saves none of a collection with a badly typed value (badValueFailsRequest) or an unknown field', async () => {
    const Name = `${mark} none`;
    const codeFor = async (bad) => (await insert('Account', [{ Name }, { Name, ...bad }]))[0].errorCode;
    expect([await codeFor({ NumberOfEmployees: 'many' }), await codeFor({ Nope__c: 1 })]).to.eql([
      'JSON_PARSER_ERROR',
      'INVALID_FIELD',
    ]);
    expect((await query(`SELECT Id FROM Account WHERE Name = '${Name}'`)).totalSize).to.equal(0);
  });

  it('clears a field for empty text in JSON (emptyTextClears)', async () => {
    const Id = await account({ BillingCity: 'Oslo' });
    await update('Account', { Id, BillingCity: '' });
    expect(await read('Account', Id, 'BillingCity')).to.equal(null);
  });

  it('takes #N/A in JSON as text (restTakesNaAsText)', async () => {
    expect(await read('Account', await account({ BillingCity: '#N/A' }), 'BillingCity')).to.equal('#N/A');
  });

  it('finds a parent whose type is not given (everyParentNeedsType)', async () => {
    const Email = `${mark}@example.com`;
    const manager = await one('Contact', { LastName: mark, Email });
    expect(
      await read('Contact', await one('Contact', { LastName: mark, ReportsTo: { Email } }), 'ReportsToId'),
    ).to.equal(manager);
  });

  it('runs no assignment rule in Bulk unless one is named (bulkRunsAssignmentRules)', async function () {
    const ownerOf = (id) => read('Case', id, 'OwnerId');
    const [{ id }] = await insert('Case', [{ Subject: mark }], { 'Sforce-Auto-Assign': 'FALSE' });
    if ((await ownerOf(id)) === (await ownerOf(await one('Case', { Subject: mark })))) this.skip();
    expect(await ownerOf(await bulkInsert('Case', `Subject\n${mark}\n`))).to.equal(await ownerOf(id));
  });

  it('fails a row in Bulk on a duplicate rule that alerts (bulkSavesAlertedDuplicates)', async function () {
    const twin = { FirstName: 'Twin', LastName: mark, Email: `twin-${mark}@example.com` };
    await one('Contact', twin);
    if ((await insert('Contact', [twin], {}))[0].success) this.skip();
    expect(await bulkInsert('Contact', `${Object.keys(twin)}\n${Object.values(twin)}\n`)).to.equal(undefined);
  });

  it('does not hold the rows of one call against each other (duplicatesFoundInSameChunk)', async function () {
    const twin = { FirstName: 'Pair', LastName: mark, Email: `pair-${mark}@example.com` };
    const pair = await insert('Contact', [twin, twin], {});
    if ((await insert('Contact', [twin], {}))[0].success) this.skip();
    expect(pair.map(({ success }) => success)).to.eql([true, true]);
  });

  it('answers an undelete in the order asked (shuffleUndeleteResults)', async () => {
    const ids = (
      await insert(
        'Account',
        times(8, () => ({ Name: mark })),
      )
    )
      .map(({ id }) => id)
      .reverse();
    await remove(...ids);
    expect((await soap('undelete', ids)).undeleteResponse.result.map(({ id }) => id)).to.eql(ids);
  });

  it('refuses to undelete more than 200 records (undeleteTakesOnly200)', async () => {
    const id = await account();
    expect(
      (
        await soap(
          'undelete',
          times(201, () => id),
        )
      ).Fault?.faultcode,
    ).to.include('EXCEEDED_ID_LIMIT');
  });

  it('does not undelete a cascaded child alone (cascadedChildUndeletesAlone)', async () => {
    const AccountId = await account();
    const contact = await one('Contact', { LastName: mark, AccountId });
    await remove(AccountId);
    expect((await soap('undelete', [contact])).undeleteResponse.result[0].success).to.equal('false');
  });

  it('still shows a purged record in queryAll (purgedRowsShown)', async () => {
    const id = await account();
    await remove(id);
    await soap('emptyRecycleBin', [id]);
    expect((await query(`SELECT Id FROM Account WHERE Id = '${id}'`, 'queryAll')).totalSize).to.equal(1);
  });

  it('folds line breaks (foldLineBreaks)', async () => {
    const id = await account({ BillingCity: 'a\r\nb', Description: 'a\r\nb' });
    expect([await read('Account', id, 'BillingCity'), await read('Account', id, 'Description')]).to.eql([
      'a b',
      'a\nb',
    ]);
  });

  it('cuts a datetime to the second (roundDatetimes)', async () => {
    const id = await one('Event', { Subject: mark, StartDateTime: '2030-01-01T10:00:59.900Z', DurationInMinutes: 30 });
    expect(await read('Event', id, 'StartDateTime')).to.equal('2030-01-01T10:00:59.000+0000');
  });

  it('stores false for a null checkbox', async () => {
    const Id = await one('Product2', { Name: mark, IsActive: true });
    await update('Product2', { Id, IsActive: null });
    expect(await read('Product2', Id, 'IsActive')).to.equal(false);
  });

  it('refuses the empty Id in a lookup (emptyIdIsBlank)', async () => {
    expect((await insert('Account', [{ Name: mark, ParentId: '000000000000000AAA' }]))[0].success).to.equal(false);
  });

  it("gives a file's MD5 in lower case (upperCaseChecksums)", async () => {
    const id = await one('ContentVersion', { PathOnClient: `${mark}.txt`, VersionData: btoa('some text') });
    made.push(await read('ContentVersion', id, 'ContentDocumentId'));
    expect(await read('ContentVersion', id, 'Checksum')).to.equal(createHash('md5').update('some text').digest('hex'));
  });

  it('refuses file links as the inner select of a query (linksInSemiJoins)', async () => {
    const links = `SELECT ContentDocumentId FROM ContentDocumentLink WHERE LinkedEntityId = '${await account()}'`;
    expect((await query(`SELECT Id FROM ContentDocument WHERE Id IN (${links})`))[0]?.errorCode).to.equal(
      'MALFORMED_QUERY',
    );
  });

  it("lists a query's pages as working clients read them (resultPages)", async () => {
    const pages = await rest(`jobs/query/${await queryJob()}/resultPages`);
    expect(pages.resultChunks?.[0].resultLink, JSON.stringify(pages)).to.match(/^\/jobs\/query\//);
  });

  it('defines a name or an address as one field (compoundFieldsDefinedOnce)', async () => {
    const soql = "SELECT QualifiedApiName FROM FieldDefinition WHERE EntityDefinition.QualifiedApiName = 'Account'";
    const names = (await query(soql, 'tooling/query')).records.map((row) => row.QualifiedApiName);
    expect(names).to.include('BillingAddress').and.not.include('BillingCity');
  });

  it('tells its currency and what the user may see', async () => {
    expect((await rest('connect/organization')).features.defaultCurrencyIsoCode).to.match(/^[A-Z]{3}$/);
    const { records } = await query('SELECT PermissionsViewAllData FROM UserPermissionAccess');
    expect(records[0].PermissionsViewAllData).to.be.a('boolean');
  });
});
