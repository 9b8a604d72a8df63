import { expect } from 'chai';
import { addAccounts, csvOf, useOrgs } from './client.js';

describe('what the practice org stores', () => {
  const start = useOrgs();

  it('has the same Ids in two lives, given its series', async () => {
    const lives = await Promise.all([start({ orgSeries: 'Abc' }), start({ orgSeries: 'Abc' })]);
    const [one, other] = await Promise.all(
      lives.map(async ({ org, api }) => [org.orgId, org.username, await api.open('Account')]),
    );
    expect(one).to.eql(other);
  });

  it('rewrites emails, line breaks, picklists and rich text, and leaves numbers unrounded', async () => {
    const fields = [
      { name: 'Rich__c', type: 'textarea', richText: true },
      { name: 'Kind__c', type: 'picklist', picklist: ['Big'] },
    ];
    const { org } = await start({ objects: { Memo__c: { fields } } });
    const [Account__c] = addAccounts(org, 1);
    const sent = {
      Email__c: ' A@B.com',
      Code__c: 'a\r\nb',
      Body__c: 'a\r\nb',
      Tags__c: 'blue;Red',
      Amount__c: 1.234,
      Rich__c: "<b>A&B's</b><blink>",
      Kind__c: 'BIG',
    };
    const [id] = org.insert('Memo__c', [{ Account__c, ...sent }]);
    expect(org.record(id)).to.include({
      Email__c: 'a@b.com',
      Code__c: 'a b',
      Body__c: 'a\nb',
      Tags__c: 'Red;Blue',
      Amount__c: 1.234,
      Rich__c: '<b>A&amp;B&#39;s</b>',
      Kind__c: 'Big',
    });
  });

  it('stamps who saved a record and when, by its own clock', async () => {
    const { org, api } = await start({ clock: 'virtual', clockSkewSeconds: -3600 });
    const [Id] = addAccounts(org, 2);
    const made = org.date;
    expect(Date.now() - made).to.be.at.least(3_599_000);
    org.passTime(5);
    org.colleague.update('Account', [{ Id, Site: 'x' }]);
    const later = `FROM Account WHERE SystemModstamp > ${new Date(made).toISOString().replace('.000', '')}`;
    const { records } = await api.query(`SELECT CreatedById, LastModifiedById ${later}`);
    expect(records.map((row) => [row.CreatedById, row.LastModifiedById])).to.eql([[org.userId, org.colleague.id]]);
    const { headers, json } = await api.rest('query?q=SELECT+MAX(LastModifiedDate)+FROM+Account');
    expect([headers.get('date'), json.records[0].expr0].map(Date.parse)).to.eql([made + 5000, made + 5000]);
    org.update('Account', [{ Id, Site: 'y' }]);
    expect(org.record(Id).LastModifiedById).to.equal(org.userId);
  });

  it('saves a parent when what it sums up changes', async () => {
    const fields = [{ name: 'Total__c', type: 'currency', rollUp: 'Memo__c.Account__c', sums: 'Amount__c' }];
    const { org } = await start({ clock: 'virtual', objects: { Account: { fields } } });
    const [Account__c] = addAccounts(org, 1);
    org.passTime(5);
    org.insert(
      'Memo__c',
      [2, 3].map((Amount__c) => ({ Account__c, Amount__c })),
    );
    const { Total__c, LastModifiedDate } = org.record(Account__c);
    expect([Total__c, Date.parse(LastModifiedDate)]).to.eql([5, org.date]);
  });

  it('runs triggers that change the record, make a child and update the parent', async () => {
    const creates = { object: 'Memo__c', values: { Account__c: '{Id}' } };
    const { org, api } = await start({
      triggers: [
        { object: 'Account', sets: { Name: '{Name} Ltd' }, creates },
        { object: 'Contact', updatesParent: { lookup: 'AccountId', values: { Site: '{LastName}' } } },
      ],
    });
    await api.errors('Account', 'insert', csvOf('Name', ['Acme']));
    const [{ Account__c }] = org.records('Memo__c');
    await api.errors('Contact', 'insert', csvOf('LastName,AccountId', [`Last,${Account__c}`]));
    expect(org.record(Account__c)).to.include({ Name: 'Acme Ltd', Site: 'Last' });
  });

  it('has a second user who works meanwhile, and whose records sharing can hide', async () => {
    const { org, api } = await start({
      colleague: [{ object: 'Account', action: 'insert', values: { Name: 'Theirs' }, times: 1 }],
      sharingModels: { Account: 'Private' },
    });
    expect((await api.query('SELECT Id FROM Account')).records[0].Id).to.equal(org.colleague.log[0].id);
    org.configure({ permissions: { viewAllData: false } });
    expect([(await api.query('SELECT Id FROM Account')).totalSize, org.count('Account')]).to.eql([0, 1]);
  });

  it('keeps some fields from being read, and masks encrypted ones', async () => {
    const fields = [
      { name: 'Pin__c', type: 'encryptedstring' },
      { name: 'Blind__c', type: 'string', readable: false },
    ];
    const { org, api } = await start({ objects: { Account: { fields } } });
    addAccounts(org, 1, () => ({ Pin__c: '1234', Blind__c: 'x' }));
    const [record] = (await api.query('SELECT FIELDS(ALL) FROM Account LIMIT 1')).records;
    expect([record.Pin__c, record.Blind__c]).to.eql(['****', undefined]);
    expect((await api.query('SELECT Blind__c FROM Account'))[0].errorCode).to.equal('INVALID_FIELD');
    expect((await api.query('SELECT FIELDS(ALL) FROM Account'))[0].errorCode).to.equal('MALFORMED_QUERY');
  });
});
