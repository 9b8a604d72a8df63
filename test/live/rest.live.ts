import { expect } from 'chai';
import { times } from '../support/loads.js';
import {
  account,
  insert,
  made,
  mark,
  one,
  query,
  read,
  remove,
  request,
  rest,
  typed,
  update,
  usePlainRequests,
} from './plainRequests.js';

describe('sObject Collections', () => {
  usePlainRequests();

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

  it('does not hold the rows of one call against each other (duplicatesFoundInSameChunk)', async function () {
    const twin = { FirstName: 'Pair', LastName: mark, Email: `pair-${mark}@example.com` };
    const pair = await insert('Contact', [twin, twin], {});
    if ((await insert('Contact', [twin], {}))[0].success) this.skip();
    expect(pair.map(({ success }) => success)).to.eql([true, true]);
  });

  it('clears a checkbox for false and for null', async () => {
    for (const IsActive of [false, null]) {
      const Id = await one('Product2', { Name: mark, IsActive: true });
      await update('Product2', { Id, IsActive });
      expect(await read('Product2', Id, 'IsActive')).to.equal(false);
    }
  });

  it('finds a polymorphic parent by the type that is given', async () => {
    const Email = `who-${mark}@example.com`;
    const contact = await one('Contact', { LastName: mark, Email });
    const [Who] = typed('Contact', [{ Email }]);
    expect(await read('Task', await one('Task', { Subject: mark, Who }), 'WhoId')).to.equal(contact);
  });

  it('takes a number as text', async () => {
    const id = await account({ AnnualRevenue: '1500.50', NumberOfEmployees: '12' });
    expect([await read('Account', id, 'AnnualRevenue'), await read('Account', id, 'NumberOfEmployees')]).to.eql([
      1500.5, 12,
    ]);
  });

  it('upserts on Id, inserts for a null one, and says which it did', async () => {
    const records = typed('Account', [
      { Id: await account(), Name: `${mark} old` },
      { Id: null, Name: `${mark} new` },
    ]);
    const results = await rest('composite/sobjects/Account/Id', 'PATCH', { records });
    made.push(results[1].id);
    expect(
      results.map(({ created }) => created),
      JSON.stringify(results),
    ).to.eql([false, true]);
  });

  it('says that a record was deleted already', async () => {
    const id = await account();
    await remove(id);
    expect((await remove(id))[0].errors[0].statusCode).to.equal('ENTITY_IS_DELETED');
  });

  it('saves a duplicate that a rule alerts on, when the header allows it', async function () {
    const twin = { FirstName: 'Allowed', LastName: mark, Email: `allowed-${mark}@example.com` };
    await one('Contact', twin);
    const [refused] = await insert('Contact', [twin], {});
    if (refused.success) this.skip();
    expect(refused.errors[0].statusCode).to.equal('DUPLICATES_DETECTED');
    await one('Contact', twin);
  });

  it("shows a call's record by its creator and the reply's Date, also once it is deleted", async () => {
    const reply = await request('composite/sobjects', 'POST', {
      records: typed('Account', [{ Name: `${mark} lost` }]),
    });
    const [{ id }] = await reply.json();
    const creator = await read('Account', id, 'CreatedById');
    await remove(id);
    const [from, to] = [-5000, 5000].map((ms) => new Date(Date.parse(reply.headers.get('date')) + ms).toISOString());
    const where = `CreatedById = '${creator}' AND CreatedDate >= ${from} AND CreatedDate <= ${to}`;
    expect((await query(`SELECT Id FROM Account WHERE ${where}`, 'queryAll')).records.map(({ Id }) => Id)).to.include(
      id,
    );
  });

  it('tells whether the user sees all records', async () => {
    const { records } = await query('SELECT PermissionsViewAllData FROM UserPermissionAccess');
    expect(records.map((record) => typeof record.PermissionsViewAllData)).to.eql(['boolean']);
  });

  it("tells the same of the user's profile", async function () {
    if ((await request('sobjects/Profile/describe')).status === 404) this.skip();
    const user = await read('Account', await account(), 'CreatedById');
    const [{ Profile }] = (await query(`SELECT Profile.PermissionsViewAllData FROM User WHERE Id = '${user}'`)).records;
    expect(Profile.PermissionsViewAllData).to.be.a('boolean');
  });
});
