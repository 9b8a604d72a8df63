import { expect } from 'chai';
import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { zipSync } from 'fflate';
import { CsvReader } from '../../src/simulator/bulk/csv.js';
import { addAccounts, csvOf, times, useOrgs } from './client.js';

describe('saving rows in the practice org', () => {
  const start = useOrgs();

  it('reads any CSV that a library writes', () => {
    const cell = fc.string({ unit: fc.constantFrom('a', 'é', ' ', ',', ';', '"', '\n', '\r') });
    const table = fc.array(fc.tuple(cell, cell), { maxLength: 5 });
    const property = fc.property(
      table,
      fc.constantFrom(',', ';'),
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
      (rows, delimiter, ending, eof) => {
        const text = stringify(rows, { delimiter, record_delimiter: ending, quoted_match: /[\r\n]/, eof });
        expect(new CsvReader(text, delimiter).rows()).to.eql(rows);
      },
    );
    return fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('stores values by type, and refuses those that do not fit', async () => {
    const { org, api } = await start();
    const [account] = addAccounts(org, 1);
    const CELLS = [
      ['Code__c', ' 00123 ', '00123', 'x'.repeat(21), 'STRING_TOO_LONG'],
      ['Amount__c', '1.5e3', 1500, '"1,500"', 'INVALID_FIELD'],
      ['Rate__c', '999.5', 999.5, '1000', 'NUMBER_OUTSIDE_VALID_RANGE'],
      ['Day__c', '2024-02-29', '2024-02-29', '2023-02-29', 'INVALID_FIELD'],
      [
        'Moment__c',
        '2024-01-02T05:04:05.678+02:00',
        '2024-01-02T03:04:05.000+0000',
        '2024-01-02T03:04:05',
        'INVALID_FIELD',
      ],
      ['Time__c', '13:05:00Z', '13:05:00.000Z', '1:05 PM', 'INVALID_FIELD'],
      ['Done__c', 'TRUE', true, 'yes', 'INVALID_FIELD'],
      ['Email__c', 'a@example.com', 'a@example.com', 'a@example', 'INVALID_EMAIL_ADDRESS'],
      ['Status__c', 'WIP', 'wip', 'In Progress', 'INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST'],
      ['Tags__c', 'Red;Blue', 'Red;Blue', 'Red;Pink', 'INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST'],
      ['Case__c', '#N/A', null, account, 'MALFORMED_ID'],
      [
        'Parent__c',
        '',
        null,
        `${org.insert('Memo__c', [{ Account__c: account }])[0].slice(0, 12)}zzz`,
        'INVALID_CROSS_REFERENCE_KEY',
      ],
    ];
    for (const [field, good, stored, bad, code] of CELLS) {
      const csv = csvOf(`Account__c,${field}`, [`${account.slice(0, 15)},${good}`, `${account},${bad}`]);
      expect(await api.codes('Memo__c', 'insert', csv), field).to.eql(['', code]);
      expect(org.records('Memo__c').at(-1)).to.include({ Account__c: account, [field]: stored });
    }
  });

  it('words row errors as Salesforce does', async () => {
    const { api } = await start();
    expect(
      await api.errors('Contact', 'insert', 'LastName,Birthdate,Account.Ext__c\n,2020-01-01,\nx,soon,\nx,,B7'),
    ).to.eql([
      'REQUIRED_FIELD_MISSING:Required fields are missing: [LastName]:LastName --',
      "INVALID_FIELD:Failed to deserialize field at col 1. Due to, 'soon' is not a valid value for the type xsd:date:Birthdate --",
      'INVALID_FIELD:Foreign key external ID: b7 not found for field Ext__c in entity Account:--',
    ]);
  });

  it('fails a batch whose form is wrong', async () => {
    const { api } = await start();
    const FORMS = [
      ['Account', 'Name,Nope\nx,y', 'Field name not found : Nope'],
      ['Account', '\uFEFFName\nx', 'Field name not found'],
      ['Account', 'Name\n"Bad" Shop', 'unescaped quote'],
      ['Account', 'Name\n', 'Records not found'],
      [
        'Account',
        csvOf(
          'Name',
          times(10_001, () => 'x'),
        ),
        'limit of 10000',
      ],
      ['Contact', 'Account.Name\nx', 'not an External ID'],
      ['Task', 'Who.Email\na@example.com', 'needs an object type'],
      ['Contact', 'Account:Account.Ext__c\nx', 'takes no object type'],
    ];
    for (const [object, csv, message] of FORMS) {
      expect(await api.errors(object, 'insert', csv))
        .to.match(/^InvalidBatch : /)
        .and.include(message);
    }
  });

  it('upserts without regard to case, leaves blanks alone and clears on #N/A', async () => {
    const { org, api } = await start();
    const ids = addAccounts(org, 2, () => ({ Site: 'Old' }));
    const csv = 'Ext__c,Name,Site\na0,Renamed,\nA1,,#N/A\nB,New,\nC,Twice,\nc,Twice,\n,Keyless,';
    const codes = await api.codes('Account', 'upsert', csv, { key: 'Ext__c' });
    expect(codes).to.eql(['', '', '', 'DUPLICATE_VALUE', 'DUPLICATE_VALUE', 'MISSING_ARGUMENT']);
    const accounts = org.records('Account').map(({ Name, Site }) => [Name, Site]);
    expect(accounts).to.eql([
      ['Renamed', 'Old'],
      ['Account 1', null],
      ['New', null],
    ]);
    expect(ids.map((id) => org.saves(id))).to.eql([1, 1]);
    expect(await api.codes('Account', 'insert', 'Name,Ext__c\nx,b\nx,D\nx,d')).to.eql([
      'DUPLICATE_VALUE',
      '',
      'DUPLICATE_VALUE',
    ]);
  });

  it('finds a parent of the same chunk only when told to', async () => {
    for (const [parentFoundInSameChunk, code] of [
      [false, 'INVALID_FIELD'],
      [true, ''],
    ]) {
      const { api } = await start({ quirks: { parentFoundInSameChunk } });
      expect(await api.codes('Account', 'insert', 'Name,Ext__c,Parent.Ext__c\nx,P,\nx,C,P')).to.eql(['', code]);
    }
  });

  it('refuses create-only fields on update, inactive owners and foreign record types', async () => {
    const { org, api } = await start();
    const [task] = org.insert('Task', [{ TaskSubtype: 'Call' }]);
    expect(await api.codes('Task', 'update', `Id,TaskSubtype\n${task},Email`)).to.eql([
      'INVALID_FIELD_FOR_INSERT_UPDATE',
    ]);
    const csv = 'Name,Owner.Email,RecordType.Name\nx,inactive@example.com,\nx,,Support\nx,user1@example.com,Customer';
    expect(await api.codes('Account', 'insert', csv)).to.eql([
      'INACTIVE_OWNER_OR_USER',
      'INVALID_CROSS_REFERENCE_KEY',
      '',
    ]);
  });

  it('cascades, restricts and clears on delete', async () => {
    const { org, api } = await start();
    const [gone, blocked, child] = addAccounts(org, 3, (at) => (at === 2 ? { 'Parent.Ext__c': 'A0' } : {}));
    org.insert('Memo__c', [{ Account__c: gone }, { Account__c: blocked }]);
    org.insert('Case', [{ AccountId: blocked }]);
    expect(await api.codes('Account', 'delete', csvOf('Id', [gone, blocked, gone]))).to.eql([
      '',
      'DELETE_FAILED',
      'ENTITY_IS_DELETED',
    ]);
    expect(org.records('Memo__c').map((memo) => memo.Account__c)).to.eql([blocked]);
    expect(org.record(child).ParentId).to.equal(null);
    expect(await api.open('Account', 'hardDelete').catch(String)).to.include('FeatureNotEnabled');
    expect((await api.query('SELECT COUNT() FROM Account', 'queryAll')).totalSize).to.equal(3);
    org.configure({ permissions: { hardDelete: true } });
    await api.errors('Account', 'hardDelete', csvOf('Id', [child]));
    expect((await api.query('SELECT COUNT() FROM Account', 'queryAll')).totalSize).to.equal(3);
  });

  it('gives a person account its contact, and each kind of account only its own fields', async () => {
    const { org, api } = await start({ personAccounts: true });
    const csv =
      'Name,LastName,RecordType.Name\n,Person 1,PersonAccount\nx,Person 2,PersonAccount\nx,y,Customer\nShop,,';
    const wrong = 'INVALID_FIELD_FOR_INSERT_UPDATE';
    expect(await api.codes('Account', 'insert', csv)).to.eql(['', wrong, wrong, '']);
    const [person] = org.records('Account');
    expect(person).to.include({ Name: 'Person 1', IsPersonAccount: true });
    expect(org.record(person.PersonContactId)).to.include({ AccountId: person.Id, LastName: 'Person 1' });
  });

  it('runs validation rules, governor limits, passing errors and assignment rules, and runs out of storage', async () => {
    const { org, api } = await start({
      validationRules: [{ object: 'Case', field: 'Subject', pattern: '^bad', message: 'No.' }],
      triggers: [{ object: 'Case', mostRows: 4 }],
      passingErrors: [{ times: 1 }],
      allowances: { storageMb: 2 / 1024 },
    });
    expect(await api.errors('Case', 'insert', 'Subject\na\nb\nc\nd\ne')).to.satisfy((all) =>
      all.every((one) => /LimitException/.test(one)),
    );
    const rule = org.records('AssignmentRule')[0].Id;
    expect(await api.codes('Case', 'insert', 'Subject\na\nbad\nc\nd', { rule })).to.eql([
      'TOO_MANY_APEX_REQUESTS',
      'FIELD_CUSTOM_VALIDATION_EXCEPTION',
      '',
      'STORAGE_LIMIT_EXCEEDED',
    ]);
    expect(org.record(org.records('Case')[0].OwnerId).Type).to.equal('Queue');
  });

  it('takes files from a zip batch, within its limits', async () => {
    const { org, api } = await start();
    const [account] = addAccounts(org, 1);
    const bytes = Buffer.from([0, 255, 10, 13]);
    const request = Buffer.from(`Name,ParentId,Body\na,${account},#in/a.bin\nb,${account},#absent`);
    const load = (files) =>
      api.errors('Attachment', 'insert', zipSync({ 'request.txt': request, ...files }), {
        contentType: 'ZIP_CSV',
        type: 'zip/csv',
      });
    expect((await load({ 'in/a.bin': bytes })).map(Boolean)).to.eql([false, true]);
    expect(org.records('Attachment')[0]).to.include({ Body: bytes.toString('base64'), BodyLength: 4 });
    expect(await load(Object.fromEntries(times(1000, (at) => [`f${at}`, bytes])))).to.include('more than 1000 files');
  });

  it('gives two orgs different Ids', async () => {
    const [one, other] = [await start(), await start()];
    const [[mine], [theirs]] = [one, other].map(({ org }) => addAccounts(org, 1));
    expect(one.org.orgId).not.to.equal(other.org.orgId);
    expect(await one.api.codes('Memo__c', 'insert', csvOf('Account__c', [mine, theirs]))).to.eql([
      '',
      'INVALID_CROSS_REFERENCE_KEY',
    ]);
  });
});
