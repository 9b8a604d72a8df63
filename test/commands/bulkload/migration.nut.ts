import { readdirSync, statSync } from 'node:fs';
import { expect } from 'chai';
import { useHome } from '../../support/harness.js';
import { writesTo } from '../../support/loads.js';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at + 1));
const only = (org, object, wanted) => {
  const found = org
    .records(object)
    .filter((record) => Object.entries(wanted).every(([name, value]) => record[name] === value));
  expect(found, `${object} ${JSON.stringify(wanted)}`).to.have.length(1);
  return found[0];
};
const named = (org, object, Name) => only(org, object, { Name });
const namesIn = (org, object) =>
  org
    .records(object)
    .map(({ Name }) => Name)
    .sort();
const rowsByStep = ({ steps }) => Object.fromEntries(steps.map(({ name, rows }) => [name, rows.succeeded]));
const recordType = (org, SobjectType, DeveloperName) => only(org, 'RecordType', { SobjectType, DeveloperName }).Id;
const user = (org, Alias) => only(org, 'User', { Alias }).Id;
const opportunity = { StageName: 'Prospecting', CloseDate: '2026-03-25' };

describe('migrating between two orgs', () => {
  const home = useHome({ perTest: true });

  const startOrgs = async (source = {}, target = {}) => [
    await home.startOrg(source, { alias: 'prod' }),
    await home.startOrg(target, { alias: 'dev' }),
  ];
  const migrate = (flags = '', options) =>
    home.bulkload(`run -o dev --source-org prod --json ${flags}`.trim(), options);
  const succeeding = async (command, code = 0) => {
    const ran = await command;
    expect(ran.code, ran.stdout + ran.stderr).to.equal(code);
    return ran.result;
  };
  const writePlan = (migration) => home.write('bulkload.json', JSON.stringify({ migration }));

  it('copies a subset, rewrites every reference, and updates it the second time', async () => {
    const [prod, dev] = await startOrgs({}, { objects: { Account: { without: ['Site'] } } });
    const [first, second, outside] = prod.insert('Account', [
      { Name: 'First', Phone: '555', Site: 'North', AnnualRevenue: '1234567890123456.78', Description: '#REF!' },
      { Name: 'Second', BillingCity: ' #N/A', BillingPostalCode: '00123' },
      { Name: 'Outside' },
    ]);
    const [boss] = prod.insert('Contact', [{ LastName: 'Boss', AccountId: first, Email: 'boss@example.com' }]);
    prod.insert('Contact', [
      { LastName: 'Clerk', AccountId: second, ReportsToId: boss, Title: 'Secret', Description: 'Private' },
      { LastName: 'Stranger', AccountId: outside },
    ]);
    prod.update('Account', [
      { Id: first, ParentId: second, Primary_Contact__c: boss },
      { Id: second, ParentId: outside },
    ]);
    const [deal] = prod.insert('Opportunity', [{ Name: 'Deal', AccountId: first, ...opportunity }]);
    prod.insert('Task', [
      { Subject: 'On account', WhatId: second, WhoId: boss, TaskSubtype: 'Call' },
      { Subject: 'On deal', WhatId: deal },
      { Subject: 'Elsewhere', WhatId: outside },
    ]);
    const [project] = prod.insert('Project__c', [{ Name: 'Needed' }, { Name: 'Unneeded' }]);
    prod.insert('Assignment__c', [{ Name: 'Link', Account__c: first, Project__c: project }]);
    writePlan({
      root: { object: 'account', limit: 2 },
      children: ['Task', 'Contact', 'Opportunity', 'Assignment__c'].map((object) => ({ object })),
      objects: { Contact: { blank: ['Description'], constants: { Title: 'Tester' } } },
    });

    const report = await succeeding(migrate());
    expect(rowsByStep(report)).to.deep.equal({
      Account: 2,
      Task: 2,
      Contact: 2,
      Opportunity: 1,
      Assignment__c: 1,
      Project__c: 1,
    });
    expect(report.notes).to.include.members([
      'Account.ParentId is left empty where it refers to a record outside the migration. Records: 1.',
      'Account: not copied, because the target lacks them: Site.',
    ]);
    const expectLinks = () => {
      const [account, parent, contact] = [
        named(dev, 'Account', 'First'),
        named(dev, 'Account', 'Second'),
        named(dev, 'Contact', 'Boss'),
      ];
      expect(account).to.include({ ParentId: parent.Id, Primary_Contact__c: contact.Id, Description: '#REF!' });
      expect(account.AnnualRevenue).to.equal(prod.record(first).AnnualRevenue);
      expect(parent).to.include({ ParentId: null, BillingCity: '#N/A', BillingPostalCode: '00123' });
      expect(contact).to.include({ AccountId: account.Id, Email: 'boss@example.com.invalid' });
      expect(named(dev, 'Contact', 'Clerk')).to.include({
        ReportsToId: contact.Id,
        Title: 'Tester',
        Description: null,
      });
      only(dev, 'Task', { Subject: 'On account', WhatId: parent.Id, WhoId: contact.Id, TaskSubtype: 'Call' });
      only(dev, 'Task', { Subject: 'On deal', WhatId: named(dev, 'Opportunity', 'Deal').Id });
      only(dev, 'Assignment__c', { Account__c: account.Id, Project__c: named(dev, 'Project__c', 'Needed').Id });
    };
    expectLinks();

    prod.update('Account', [{ Id: first, Phone: null }]);
    dev.delete('Contact', [named(dev, 'Contact', 'Boss').Id]);
    await succeeding(home.bulkload('clean --no-prompt --json'));
    expect(rowsByStep(await succeeding(migrate()))).to.include({
      'Account-update': 2,
      Contact: 1,
      'Contact-update': 1,
      'Assignment__c-update': 1,
    });
    expectLinks();
    expect(named(dev, 'Account', 'First').Phone).to.equal(null);
    expect(['Account', 'Contact', 'Task', 'Project__c'].map((object) => dev.count(object))).to.deep.equal([2, 2, 2, 1]);

    expect(prod.statistics()).to.include({ batches: 0, rowsSaved: 0 });
    const [map] = readdirSync(home.path('state', 'maps'));
    if (process.platform !== 'win32') expect(statSync(home.path('state', 'maps', map)).mode & 0o077).to.equal(0);
  });

  it('keeps its roots when the source gains older ones, and only adds with a higher limit', async () => {
    const [prod, dev] = await startOrgs({ quirks: { shuffleQueries: true } });
    const ids = prod.insert(
      'Account',
      times(9, (n) => ({ Name: `A${n}`, Industry: n === 1 ? 'Energy' : 'Retail' })),
    );
    writePlan({ root: { object: 'Account', where: "Industry = 'Retail' OR Site = 'x'", limit: 3 } });
    await succeeding(migrate());
    expect(namesIn(dev, 'Account')).to.deep.equal(['A2', 'A3', 'A4']);

    prod.update('Account', [{ Id: ids[0], Industry: 'Retail' }]);
    prod.insert('Account', [{ Name: 'New', Industry: 'Retail' }]);
    // The same rows go in again, which a load of files would refuse as a repeat.
    dev.delete(
      'Account',
      dev.records('Account').map(({ Id }) => Id),
    );
    await succeeding(migrate());
    expect(namesIn(dev, 'Account')).to.deep.equal(['A2', 'A3', 'A4']);
    await succeeding(migrate('--limit 5'));
    expect(namesIn(dev, 'Account')).to.deep.equal(['A1', 'A2', 'A3', 'A4', 'A5']);
  });

  it('finds records by Id and by external Id without a map, and asks beside others', async () => {
    const [prod, dev] = await startOrgs({ idSeries: 'abc' }, { idSeries: 'abc' });
    const [parent] = prod.insert('Account', [{ Name: 'Parent', Site: 'outside' }]);
    const [copied] = prod.insert('Account', [{ Name: 'Copied', ParentId: parent }]);
    dev.insert('Account', [{ Name: 'Parent' }, { Name: 'Stale', ParentId: parent }]);
    prod.delete(
      'Account',
      prod.insert(
        'Account',
        times(3, () => ({ Name: 'Gone' })),
      ),
    );
    const [keyed] = dev.insert('Account', [{ Name: 'Stale too', Ext__c: 'k-1' }, { Name: 'Own' }]);
    prod.insert('Account', [
      { Name: 'Keyed', Ext__c: 'K-1' },
      { Name: 'Fresh', ParentId: copied },
    ]);
    writePlan({ root: { object: 'Account', where: 'Site = null' } });

    const refused = await migrate();
    expect(refused.code).to.equal(2);
    expect(refused.json.message).to.include('links to the source (1), so the new ones (1) may duplicate them');
    expect(writesTo(dev).length).to.equal(0);

    await succeeding(migrate('--no-prompt'));
    expect(dev.record(copied)).to.include({ Name: 'Copied', ParentId: parent });
    expect(dev.record(keyed).Name).to.equal('Keyed');
    expect(named(dev, 'Account', 'Fresh').ParentId).to.equal(copied);
    expect(dev.count('Account')).to.equal(5);
  });

  it('matches users, queues and record types by name, and counts who stands in', async () => {
    const [prod, dev] = await startOrgs();
    const [queue] = prod.insert('Group', [{ Name: 'Night', DeveloperName: 'Night', Type: 'Queue' }]);
    const [unknownType] = prod.insert('RecordType', [{ Name: 'Rare', DeveloperName: 'Rare', SobjectType: 'Case' }]);
    dev.update('User', [{ Id: user(dev, 'user2'), IsActive: false }]);
    const [standIn] = dev.insert('User', [{ Username: 'stand-in@example.com', LastName: 'Stand-in' }]);
    const [AccountId] = prod.insert('Account', [
      { Name: 'Alpha', RecordTypeId: recordType(prod, 'Account', 'Partner') },
    ]);
    const cases = {
      Active: { OwnerId: user(prod, 'user1'), RecordTypeId: recordType(prod, 'Case', 'Partner') },
      Inactive: { OwnerId: user(prod, 'user2') },
      Queued: { OwnerId: only(prod, 'Group', { DeveloperName: 'Support_Queue' }).Id },
      Orphan: { OwnerId: queue },
      Rare: { RecordTypeId: unknownType },
    };
    prod.insert(
      'Case',
      Object.entries(cases).map(([Subject, fields]) => ({ Subject, AccountId, ...fields })),
    );

    const report = await succeeding(migrate('--root Account --child Case --fallback-owner stand-in@example.com'), 68);
    expect(named(dev, 'Account', 'Alpha').RecordTypeId).to.equal(recordType(dev, 'Account', 'Partner'));
    only(dev, 'Case', {
      Subject: 'Active',
      OwnerId: user(dev, 'user1'),
      RecordTypeId: recordType(dev, 'Case', 'Partner'),
    });
    only(dev, 'Case', { Subject: 'Queued', OwnerId: only(dev, 'Group', { DeveloperName: 'Support_Queue' }).Id });
    for (const Subject of ['Inactive', 'Orphan']) only(dev, 'Case', { Subject, OwnerId: standIn });
    expect(report.rows.failed).to.equal(1);
    expect(report.notes).to.include.members([
      'Case: the target has no record type Rare, so its records fail. Records: 1.',
      'The target has no owner Night, so stand-in@example.com stands in. Records: Case 1.',
      `The owner ${only(prod, 'User', { Alias: 'user2' }).Username} is inactive in the target, so stand-in@example.com stands in. Records: Case 1.`,
    ]);

    const [deployed] = dev.insert('RecordType', [{ Name: 'Rare', DeveloperName: 'Rare', SobjectType: 'Case' }]);
    await succeeding(home.bulkload('retry --json'));
    only(dev, 'Case', { Subject: 'Rare', RecordTypeId: deployed });
    expect(rowsByStep(await succeeding(migrate('--root Account --child Case')))).to.deep.equal({
      'Account-update': 1,
      'Case-update': 5,
    });

    const stale = await home.bulkload(`retry --run-id ${report.runId} --force --json`);
    expect(stale.json.name).to.equal('LaterMigrationError');
  });

  describe('person accounts', () => {
    const addPersons = (prod) => {
      const [shop] = prod.insert('Account', [{ Name: 'Alpha Ltd' }]);
      const RecordTypeId = recordType(prod, 'Account', 'PersonAccount');
      const [person, friend] = prod.insert('Account', [
        { LastName: 'Sample', PersonEmail: 'sample@example.com', RecordTypeId },
        { LastName: 'Friend', RecordTypeId },
      ]);
      const ContactId = prod.record(person).PersonContactId;
      prod.insert('Contact', [{ LastName: 'Clerk', AccountId: shop }]);
      prod.update(
        'Account',
        [shop, friend].map((Id) => ({ Id, Primary_Contact__c: ContactId })),
      );
      prod.insert('Case', [{ Subject: 'Help', AccountId: person, ContactId }]);
    };
    const flags = '--root Account --child Contact --child Case';

    it('get their own fields, and their contacts are mapped instead of inserted', async () => {
      const [prod, dev] = await startOrgs({ personAccounts: true }, { personAccounts: true });
      addPersons(prod);
      for (const suffix of ['', '-update']) {
        const steps = rowsByStep(await succeeding(migrate(flags)));
        expect(steps).to.deep.equal({
          [`Account${suffix}`]: 1,
          [`Account-person${suffix}`]: 2,
          [`Contact${suffix}`]: 1,
          [`Case${suffix}`]: 1,
        });
        const person = only(dev, 'Account', {
          LastName: 'Sample',
          IsPersonAccount: true,
          PersonEmail: 'sample@example.com.invalid',
        });
        only(dev, 'Case', { AccountId: person.Id, ContactId: person.PersonContactId });
        for (const Name of ['Alpha Ltd', 'Friend'])
          only(dev, 'Account', { Name, Primary_Contact__c: person.PersonContactId });
        expect(dev.count('Contact')).to.equal(3);
      }
    });

    it('become a business and its contact in an org without them', async () => {
      const [prod, dev] = await startOrgs({ personAccounts: true });
      addPersons(prod);
      const { notes } = await succeeding(migrate(flags));
      expect(notes).to.include(
        'Account: the target has no person accounts, so they become business accounts. Records: 2.',
      );
      const AccountId = named(dev, 'Account', 'Sample').Id;
      only(dev, 'Case', { AccountId, ContactId: only(dev, 'Contact', { LastName: 'Sample', AccountId }).Id });
    });
  });

  it('brings the prices that line items need, and finds them again from another computer', async () => {
    const [prod, dev] = await startOrgs();
    const standardOf = (org) => only(org, 'Pricebook2', { IsStandard: true }).Id;
    const [book] = prod.insert('Pricebook2', [{ Name: 'Trade', IsActive: true }]);
    const products = prod.insert(
      'Product2',
      times(3, (n) => ({ Name: `P${n}`, Ext__c: `P${n}` })),
    );
    const price = (Pricebook2Id, Product2Id, UnitPrice) =>
      prod.insert('PricebookEntry', [{ Pricebook2Id, Product2Id, UnitPrice, IsActive: true }])[0];
    const standard = products.map((product) => price(standardOf(prod), product, 10));
    for (const [Name, Pricebook2Id, PricebookEntryId] of [
      ['List', standardOf(prod), standard[0]],
      ['Trade', book, price(book, products[1], 8)],
    ]) {
      const [OpportunityId] = prod.insert('Opportunity', [{ Name, Ext__c: Name, Pricebook2Id, ...opportunity }]);
      prod.insert('OpportunityLineItem', [{ OpportunityId, PricebookEntryId, Quantity: 1, Ext__c: Name }]);
    }
    const flags = '--root Opportunity --child OpportunityLineItem';

    await succeeding(migrate(flags));
    expect(namesIn(dev, 'Product2')).to.deep.equal(['P1', 'P2']);
    expect(named(dev, 'Opportunity', 'List').Pricebook2Id).to.equal(standardOf(dev));
    const trade = only(dev, 'PricebookEntry', { Pricebook2Id: named(dev, 'Pricebook2', 'Trade').Id, UnitPrice: 8 });
    only(dev, 'OpportunityLineItem', {
      PricebookEntryId: trade.Id,
      OpportunityId: named(dev, 'Opportunity', 'Trade').Id,
    });

    const report = await succeeding(migrate(`${flags} --limit 1`, { env: { SF_BULKLOAD_DIR: home.path('other') } }));
    expect(report.steps.map(({ operation }) => operation)).to.deep.equal(times(4, () => 'update'));
    expect(dev.count('PricebookEntry')).to.equal(3);
  });

  it('resumes after a kill in either phase, and lets no second migration start meanwhile', async () => {
    const [prod, dev] = await startOrgs();
    const accounts = prod.insert(
      'Account',
      times(40, (n) => ({ Name: `A${n}` })),
    );
    prod.insert(
      'Contact',
      times(120, (n) => ({ LastName: `C${n}`, AccountId: accounts[n % 40] })),
    );
    const flags = '--root Account --child Contact --batch-size 10 --max-parallel 2';
    const killAt = async (moment, running) => {
      await Promise.race([moment, running]);
      running.child.kill('SIGKILL');
      expect((await running).signal).to.equal('SIGKILL');
    };

    await killAt(prod.when('query', 3), migrate(flags));
    await killAt(dev.when('addBatch', 7), home.bulkload('resume --json'));
    expect((await migrate(flags)).json.name).to.equal('UnfinishedMigrationError');
    prod.outage();
    await killAt(dev.when('addBatch', 3), home.bulkload('resume --json'));
    await home.bulkload('cancel --json');
    prod.outage(0);
    const before = dev.count('Contact');
    expect(before).to.be.within(1, 119);

    expect(rowsByStep(await succeeding(migrate(flags)))).to.deep.equal({
      'Account-update': 40,
      Contact: 120 - before,
      'Contact-update': before,
    });
    const pairs = (org) =>
      org
        .records('Contact')
        .map(({ Name, AccountId }) => `${Name} ${org.record(AccountId).Name}`)
        .sort();
    expect(pairs(dev)).to.deep.equal(pairs(prod));
  });

  it('refuses one org on both sides and a bad filter, and asks before production', async () => {
    const [prod, dev] = await startOrgs({ sandbox: false });
    dev.insert('Contact', [{ LastName: 'Tester', Email: 'tester@example.com' }]);
    const toProduction = 'run -o prod --source-org dev --root Contact --json';
    const refusals = await Promise.all([
      home.bulkload('run -o dev --source-org dev --root Contact --json'),
      migrate('--root Account --where Nope=1'),
      home.bulkload(toProduction),
    ]);
    expect(refusals.map(({ code, json }) => [code, json.name])).to.deep.equal([
      [2, 'SameOrgError'],
      [1, 'BadFilterError'],
      [2, 'NeedsConsentError'],
    ]);
    expect(prod.count('Contact')).to.equal(0);
    await succeeding(home.bulkload(`${toProduction} --no-prompt`));
    only(prod, 'Contact', { Email: 'tester@example.com' });
  });

  it('plans and reads only the parents that are referred to', async () => {
    const [prod, dev] = await startOrgs();
    const accounts = prod.insert(
      'Account',
      times(5000, (n) => ({ Name: `A${n}` })),
    );
    const cases = prod.insert(
      'Case',
      times(5000, (n) => ({ Subject: `K${n}` })),
    );
    prod.insert(
      'Memo__c',
      [7, 4000].map((n) => ({ Name: `M${n}`, Account__c: accounts[n], Case__c: cases[n] })),
    );
    const { migration } = await succeeding(home.bulkload('plan -o dev --source-org prod --root Memo__c --json'));
    expect(migration.objects.map(({ object, role, records }) => [object, role, records])).to.deep.equal([
      ['Memo__c', 'root', 2],
      ['Account', 'parent', 2],
    ]);
    expect(migration.emptiedReferences).to.deep.equal([{ object: 'Memo__c', field: 'Case__c', records: 2 }]);
    prod.resetStatistics();
    await succeeding(migrate());
    expect(namesIn(dev, 'Account')).to.deep.equal(['A4001', 'A8']);
    const queries = prod.requests
      .map(({ url }) => decodeURIComponent(url))
      .filter((url) => /FROM (Account|Case)\b/.test(url));
    expect(queries).to.have.length(1);
    expect(queries[0].match(/WHERE Id IN \((.*)\)/)[1].split(',')).to.have.length(2);
    expect(prod.jobs()).to.deep.equal([]);
  });

  it('copies more than its heap could hold', async () => {
    const [prod, dev] = await startOrgs();
    const Description = 'x'.repeat(10_000);
    prod.insert(
      'Account',
      times(12_000, (n) => ({ Name: `A${n}`, Description })),
    );
    // The usual young generation is larger than the cap, and what survives one collection of it can overflow the old.
    const env = { NODE_OPTIONS: '--max-old-space-size=100 --max-semi-space-size=4' };
    await succeeding(migrate('--root Account', { env }));
    expect(dev.count('Account')).to.equal(12_000);
  });
});
