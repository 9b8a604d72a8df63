import { expect } from 'chai';
import { addAccounts, csvOf, times, useOrgs } from './client.js';

const of = (type, ...records) => records.map((record) => ({ attributes: { type }, ...record }));
const codes = ({ json }) => json.map((row) => row.errors[0]?.statusCode ?? '');
const insert = (api, records, headers, more) => api.rest('composite/sobjects', 'POST', { records, ...more }, headers);

describe('calls that save records in the practice org', () => {
  const start = useOrgs();

  it('inserts, updates, upserts, retrieves and deletes collections, each row on its merits', async () => {
    const { org, api } = await start();
    const made = await insert(api, [
      ...of('Account', { Name: '#N/A', Ext__c: 'A', Site: 'x' }, { Site: 'y' }),
      ...of('Contact', { LastName: 'C', Account: { Ext__c: 'A' } }),
    ]);
    expect(codes(made)).to.eql(['', 'REQUIRED_FIELD_MISSING', '']);
    expect(made.json[1].errors[0].fields).to.eql(['Name']);
    const [{ id }, , contact] = made.json;
    expect(org.record(contact.id).AccountId).to.equal(id);
    await api.rest('composite/sobjects', 'PATCH', { records: of('Account', { id, Site: null }) });
    expect(org.record(id)).to.include({ Name: '#N/A', Site: null });
    const records = of('Account', { Ext__c: 'A' }, { Ext__c: 'B', Name: 'B' });
    const upserted = await api.rest('composite/sobjects/Account/Ext__c', 'PATCH', { records });
    expect(upserted.json.map((row) => row.created)).to.eql([false, true]);
    expect(codes(await api.rest(`composite/sobjects?ids=${id},nonsense`, 'DELETE'))).to.eql(['', 'MALFORMED_ID']);
    const read = await api.rest('composite/sobjects/Account', 'POST', {
      ids: [id, upserted.json[1].id],
      fields: ['Name'],
    });
    expect(read.json.map((record) => record?.Name)).to.eql([undefined, 'B']);
  });

  it('refuses a whole request for its size, a badly typed value or an unknown field', async () => {
    const { org, api } = await start();
    const refusal = async (...records) =>
      (await insert(api, of('Account', { Name: 'A' }, ...records))).json[0].errorCode;
    expect(await refusal(...times(200, () => ({ Name: 'A' })))).to.equal('EXCEEDED_ID_LIMIT');
    expect(await refusal({ NumberOfEmployees: 'many' })).to.equal('JSON_PARSER_ERROR');
    expect(await refusal({ Nope__c: 1 })).to.equal('INVALID_FIELD');
    expect(org.count('Account')).to.equal(0);
  });

  it('takes everything back when all or none is asked for', async () => {
    const { org, api } = await start();
    const records = of('Account', { Name: 'A', Ext__c: 'A' }, {});
    const reply = await insert(api, records, {}, { allOrNone: true });
    expect(codes(reply)).to.eql(['ALL_OR_NONE_OPERATION_ROLLED_BACK', 'REQUIRED_FIELD_MISSING']);
    expect([reply.json[0].id.length, org.count('Account')]).to.eql([18, 0]);
    expect(codes(await insert(api, records))[0]).to.equal('');
  });

  it('runs assignment rules unless told not to', async () => {
    const { org, api } = await start();
    await insert(api, of('Case', {}));
    await insert(api, of('Case', {}), { 'Sforce-Auto-Assign': 'FALSE' });
    expect(org.records('Case').map(({ OwnerId }) => OwnerId.slice(0, 3))).to.eql(['00G', '005']);
  });

  it('lets the header lift a duplicate rule that alerts, and not one that blocks', async () => {
    const rule = { object: 'Account', fields: ['Name'] };
    const { org, api } = await start({ duplicateRules: [rule] });
    addAccounts(org, 1);
    const [twin, allow] = [of('Account', { Name: 'ACCOUNT 0' }), { 'Sforce-Duplicate-Rule-Header': 'allowSave=true' }];
    expect(await api.errors('Account', 'insert', csvOf('Name', ['account 0']))).to.eql([
      'DUPLICATES_DETECTED:Use one of these records?:--',
    ]);
    expect(codes(await insert(api, twin))).to.eql(['DUPLICATES_DETECTED']);
    expect(codes(await insert(api, twin, allow))).to.eql(['']);
    org.configure({ duplicateRules: [{ ...rule, action: 'block' }] });
    expect(codes(await insert(api, twin, allow))).to.eql(['DUPLICATES_DETECTED']);
  });

  it('has tighter governor limits than a batch', async () => {
    const { api } = await start({ triggers: [{ object: 'Account', rowSeconds: 0.1 }] });
    const { json } = await insert(api, of('Account', ...times(101, () => ({ Name: 'A' }))));
    expect(json[0].errors[0].message).to.include('Apex CPU time limit exceeded');
    expect(
      await api.codes(
        'Account',
        'insert',
        csvOf(
          'Name',
          times(101, () => 'A'),
        ),
      ),
    ).to.eql(times(101, () => ''));
  });

  it('takes the time that the model says, and waits for locks', async () => {
    const { org, api } = await start({ clock: 'virtual' });
    const [AccountId] = addAccounts(org, 1);
    await insert(api, of('Contact', { LastName: 'C', AccountId }));
    expect(org.now).to.be.closeTo(0.1121, 1e-6);
    org.holdLock(AccountId);
    expect(codes(await insert(api, of('Contact', { LastName: 'C', AccountId })))).to.eql(['UNABLE_TO_LOCK_ROW']);
  });

  it('refuses every request while too many have run for long', async () => {
    const model = { rowSeconds: 30, callsMoveVirtualClock: false };
    const { org, api } = await start({ clock: 'virtual', model, allowances: { longRequests: 1 } });
    const slow = insert(api, of('Account', { Name: 'A' }));
    while (org.statistics().mostCallsAtOnce === 0) await api.rest('limits');
    org.advance(21);
    expect((await api.rest('limits')).json[0].errorCode).to.equal('REQUEST_LIMIT_EXCEEDED');
    org.advance();
    expect(codes(await slow)).to.eql(['']);
  });

  it('saves a request that lands after its connection broke', async () => {
    const { org, api } = await start({ faults: [{ kind: 'landLate', on: 'save', seconds: 0.1 }] });
    const landed = org.when('save');
    expect(await insert(api, of('Account', { Name: 'A' })).catch((error) => error)).to.be.an('error');
    await landed;
    expect(org.count('Account')).to.equal(1);
  });

  it('inserts a tree whole or not at all', async () => {
    const { org, api } = await start();
    const tree = (contact) => {
      const Contacts = { records: [{ attributes: { type: 'Contact', referenceId: 'c' }, ...contact }] };
      return { records: [{ attributes: { type: 'Account', referenceId: 'a' }, Name: 'A', Contacts }] };
    };
    const failed = await api.rest('composite/tree/Account', 'POST', tree({}));
    expect([failed.status, failed.json.results[0].referenceId, org.count('Account')]).to.eql([400, 'c', 0]);
    const [account, contact] = (await api.rest('composite/tree/Account', 'POST', tree({ LastName: 'C' }))).json.results;
    expect(org.record(contact.id).AccountId).to.equal(account.id);
  });

  it('answers a composite request as one API call', async () => {
    const { org, api } = await start();
    const compositeRequest = [
      { method: 'POST', url: '/services/data/v66.0/sobjects/Account', referenceId: 'a', body: { Name: 'A' } },
      { method: 'GET', url: '/services/data/v66.0/query?q=SELECT+Name+FROM+Account', referenceId: 'q' },
    ];
    const [saved, found] = (await api.rest('composite', 'POST', { compositeRequest })).json.compositeResponse;
    expect([saved.httpStatusCode, found.body.totalSize, org.statistics().apiCalls]).to.eql([201, 1, 1]);
  });

  it('saves an object that Bulk refuses', async () => {
    const { api } = await start({
      objects: { Project__c: { bulk: false } },
      network: { delaySeconds: 0.001, bytesPerSecond: 1e5 },
    });
    expect(await api.open('Project__c').catch(String)).to.include('is not supported by the Bulk API');
    expect(codes(await insert(api, of('Project__c', {})))).to.eql(['']);
  });

  it("lists a query's pages in either spelling, or not at all", async () => {
    const { org, api } = await start({ allowances: { bulkQueryPageRows: 2 } });
    addAccounts(org, 11);
    const { id } = (await api.rest('jobs/query', 'POST', { operation: 'query', query: 'SELECT Name FROM Account' }))
      .json;
    const first = (await api.rest(`jobs/query/${id}/resultPages`)).json;
    const last = (await api.rest(first.nextRecordsUrl.slice(1))).json;
    expect([first.resultChunks.length, first.done, last.done]).to.eql([5, false, true]);
    expect((await api.rest(last.resultChunks[0].resultLink.slice(1))).text).to.equal('"Name"\n"Account 10"\n');
    org.configure({ quirks: { resultPages: 'guide' } });
    const { resultPages } = (await api.rest(`jobs/query/${id}/resultPages`)).json;
    expect((await api.rest(resultPages[1].resultUrl)).text).to.include('Account 2');
    org.configure({ quirks: { resultPages: 'absent' } });
    expect((await api.rest(`jobs/query/${id}/resultPages`)).status).to.equal(404);
  });
});
