import { rmSync } from 'node:fs';
import { expect } from 'chai';
import { loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { column, contentsOf, refusalOf, seedIn, selection } from './support.js';

describe('loading a dataset', () => {
  const home = useHome({ perTest: true });
  const seed = seedIn(home);
  let prod, dev;

  async function startOrgs(source = {}, target = source) {
    [prod, dev] = [await home.startOrg(source), await home.startOrg(target)];
  }
  const expectSame = (object, ...fields) =>
    expect(column(dev, object, ...fields)).to.deep.equal(column(prod, object, ...fields));
  const parentsOf = (object, lookup) =>
    dev.records(object).map((record) => record[lookup] && dev.record(record[lookup]).Name);

  async function exportCircle() {
    await startOrgs();
    const [AccountId] = prod.insert('Account', [{ Name: 'Acme' }]);
    const [contact] = prod.insert('Contact', [{ AccountId, LastName: 'Ash' }]);
    prod.update('Account', [{ Id: AccountId, Primary_Contact__c: contact }]);
    await seed.export(prod, selection('Account', 'Contact'));
  }

  it('plans, analyzes and loads one that has no rows', async () => {
    await startOrgs();
    await seed.export(prod, selection('Account', 'Contact'));
    const { estimate, sharing } = await loaderFor(home, dev).analyze(seed.plan);
    expect([estimate.loadSeconds, sharing.verdict]).to.deep.equal([0, 'notNeeded']);
    expect((await seed.load(dev)).rows.total).to.equal(0);
  });

  it('gives back every value as it was', async () => {
    await startOrgs();
    const texts = [
      '#N/A',
      'NULL',
      '=1+1',
      "'=1+1",
      '+1 555',
      '="007"',
      '#REF!',
      '1.23457E+13',
      'MÃ¼ller',
      '1.125',
      'a;=b',
      'one\n"two", 日本',
      null,
    ];
    prod.insert(
      'Account',
      texts.map((Description, n) => ({ Name: `A${n}`, Description, AnnualRevenue: n ? -1.125 : null })),
    );
    await seed.export(prod, selection('Account'));
    expect(home.read('seed/Account.csv')).to.not.match(/[,;]"?[=+]/);
    await seed.load(dev);
    expectSame('Account', 'Name', 'Description', 'AnnualRevenue');
    expect((await seed.load(dev)).batches).to.equal(0);
  });

  it('clears a field that takes no text for #N/A', async () => {
    await exportCircle();
    seed.edit('Account', ([row]) => (row.AnnualRevenue = '#N/A'));
    await seed.load(dev);
    expect(dev.records('Account')[0].AnnualRevenue).to.equal(null);
  });

  it('updates what it has made, makes again what is gone, and follows an undo', async () => {
    await exportCircle();
    await seed.load(dev);
    expect(dev.records('Account')[0].Primary_Contact__c).to.equal(dev.records('Contact')[0].Id);
    seed.edit('Account', ([row]) => (row.Site = 'HQ'));
    expect((await seed.load(dev)).effects).to.include({ created: 0, updated: 1, unchanged: 1 });
    dev.delete('Contact', [dev.records('Contact')[0].Id]);
    expect((await seed.load(dev)).effects.created).to.equal(1);
    expect((await loaderFor(home, dev).undo({ noPrompt: true })).state).to.equal('succeeded');
    expect(dev.count('Contact')).to.equal(0);
    await seed.load(dev);
    expect([parentsOf('Contact', 'AccountId'), dev.count('Account')]).to.deep.equal([['Acme'], 1]);
  });

  it('can be planned, analyzed, compared and verified', async () => {
    await exportCircle();
    const loader = loaderFor(home, dev);
    expect((await loader.plan(seed.plan)).steps.map(({ rows }) => rows)).to.deep.equal([1, 1]);
    expect((await loader.analyze(seed.plan)).steps).to.have.length(2);
    expect((await loader.diff(seed.plan)).effects.created).to.equal(2);
    await seed.load(dev);
    expect((await loader.verify()).records).to.include({ same: 2, different: 0 });
    seed.edit('Contact', ([row]) => (row.Title = 'Chief'));
    expect((await loader.diff(seed.plan)).effects).to.include({ created: 0, updated: 1, unchanged: 1 });
  });

  it('asks before it inserts beside records that it has no map of, unless it can match them', async () => {
    await exportCircle();
    await seed.load(dev);
    rmSync(`${home.stateDir}/maps`, { recursive: true });
    expect(await refusalOf(seed.run(dev))).to.include('may duplicate');
    expect(await refusalOf(seed.run(prod))).to.include('may duplicate');
    seed.editSteps(([accounts, contacts]) => {
      accounts.matchOn = ['Name'];
      contacts.matchOn = ['LastName', 'Account.Name'];
    });
    expect((await seed.load(dev)).effects).to.include({ created: 0, unchanged: 2 });
  });

  describe('with a masked field in "matchOn"', () => {
    const people = [
      { LastName: 'Ash', Email: 'ash@corp.example' },
      { LastName: 'Oak', Email: 'oak@corp.example' },
    ];
    async function exportPeople(matchOn, target = {}) {
      await startOrgs({}, target);
      prod.insert('Contact', people);
      dev.insert('Contact', [{ LastName: 'ASH', Email: 'Ash@corp.example.invalid' }]);
      return seed.export(prod, { root: { object: 'Contact' }, mask: 'personal', objects: { Contact: { matchOn } } });
    }

    for (const matchOn of [['Email'], ['LastName', 'Email']]) {
      it(`finds the record that has the real ${matchOn.join(' and ')}, and then the stand-ins`, async () => {
        expect((await exportPeople(matchOn)).notes.join()).to.include('Usernames are not masked');
        expect(JSON.stringify(contentsOf(home.path('seed')))).not.to.include('corp.example');
        expect((await seed.load(dev)).effects).to.include({ created: 1, updated: 1 });
        rmSync(home.path('state/maps'), { recursive: true });
        expect((await seed.load(dev)).effects).to.include({ created: 0, unchanged: 2 });
      });
    }

    it('asks before it inserts beside records that it cannot tell, for want of the key', async () => {
      await exportPeople(['Email']);
      rmSync(home.path('state/mask.key'));
      expect(await refusalOf(seed.run(dev))).to.include('may duplicate');
    });

    it('never overwrites the real records in the source or in production', async () => {
      await exportPeople(['Email'], { sandbox: false });
      for (const org of [prod, dev])
        expect((await seed.load(org, { noPrompt: true })).effects).to.include({ created: 2, updated: 0 });
    });
  });

  it('asks before it writes stand-ins over the records that it was exported from', async () => {
    await startOrgs();
    prod.insert('Contact', [{ LastName: 'Ash', Ext__c: 'C1' }]);
    await seed.export(prod, { root: { object: 'Contact' }, mask: 'personal' });
    expect(await refusalOf(seed.run(prod))).to.include('exported from');
    expect(column(prod, 'Contact', 'LastName').flat()).to.deep.equal(['Ash']);
  });

  it('takes new rows with keys of their own or none, and asks when one of those without has changed', async () => {
    await exportCircle();
    seed.edit('Account', (rows) => rows.push({ Key: '1', Name: 'New' }));
    const twin = { LastName: 'Twin', AccountId: '1' };
    seed.edit('Contact', (rows) => rows.push({ Key: '1', LastName: 'One', AccountId: '1' }, twin, twin));
    await seed.load(dev);
    expect(parentsOf('Contact', 'AccountId').sort()).to.deep.equal(['Acme', 'New', 'New', 'New']);
    seed.edit('Contact', (rows) => rows.reverse());
    expect((await seed.load(dev)).effects.created).to.equal(0);
    seed.edit('Contact', ([row]) => (row.LastName = 'Changed'));
    expect(await refusalOf(seed.run(dev))).to.include('may duplicate');
  });

  it('finds the record of a row without a key by "matchOn" once the row has changed', async () => {
    await exportCircle();
    seed.editSteps(([, contacts]) => (contacts.matchOn = ['LastName']));
    seed.edit('Contact', (rows) => rows.push({ LastName: 'Keyless' }));
    await seed.load(dev);
    seed.edit('Contact', (rows) => (rows[1].Title = 'Chief'));
    await seed.load(dev);
    expect(column(dev, 'Contact', 'LastName', 'Title')).to.deep.equal(['Ash|', 'Keyless|Chief']);
  });

  for (const hasMap of [true, false])
    it(`finds a row's record ${hasMap ? 'in the map' : 'by "matchOn"'} although a lookup names it by its Id`, async () => {
      await startOrgs();
      prod.insert('Account', [{ Name: 'Acme' }]);
      await seed.export(prod, { ...selection('Account'), objects: hasMap ? {} : { Account: { matchOn: ['Name'] } } });
      if (hasMap) await seed.load(dev);
      else dev.insert('Account', [{ Name: 'Acme' }]);
      home.write('seed/Case.csv', `Subject,AccountId\nLeak,${dev.records('Account')[0].Id}\n`);
      seed.editSteps((steps) => steps.push({ object: 'Case', file: 'Case.csv' }));
      await seed.load(dev);
      expect([column(dev, 'Account', 'Name'), parentsOf('Case', 'AccountId')]).to.deep.equal([['Acme'], ['Acme']]);
    });

  it('names the line of a mistake', async () => {
    await exportCircle();
    const withSecondRow = (row) => seed.edit('Contact', (rows) => (rows[1] = { ...rows[0], ...row }));
    withSecondRow({});
    expect(await refusalOf(seed.run(dev))).to.match(/Contact.csv, line 3: the key .* line 2/);
    withSecondRow({ Key: '', AccountId: 'gone' });
    expect(await refusalOf(seed.run(dev))).to.match(/line 3: .*gone.* no row of Account/);
    withSecondRow({ Key: '', Birthdate: 'never' });
    expect((await seed.run(dev)).rows).to.include({ failed: 1, succeeded: 2 });
    seed.editSteps(([step]) => (step.filter = 'true'));
    expect(await refusalOf(seed.run(dev))).to.include('"filter"');
  });

  it('finds queues by name, and names the fields and owners that the target lacks', async () => {
    await startOrgs({ objects: { Case: { fields: [{ name: 'Extra__c', type: 'string' }] } } }, {});
    const queueOf = (org) => org.records('Group').find(({ Type }) => Type === 'Queue').Id;
    prod.insert('Case', [{ Subject: 'Queued', OwnerId: queueOf(prod), Extra__c: 'x' }, { Subject: 'Mine' }]);
    await seed.export(prod, selection('Case'));
    seed.edit('Case', (rows) => (rows[1]['Owner.Username'] = 'nobody@example.com'));
    const { notes } = await seed.load(dev);
    expect(notes.join()).to.include('lacks them: Extra__c').and.include('no owner nobody@example.com');
    expect(column(dev, 'Case', 'Subject', 'OwnerId')).to.deep.equal([`Mine|${dev.userId}`, `Queued|${queueOf(dev)}`]);
  });

  it('finds record types by name, and fails the rows of one that the target lacks', async () => {
    await startOrgs();
    const typeIn = (org) =>
      org.records('RecordType').find((type) => type.SobjectType === 'Case' && type.Name === 'Partner').Id;
    const [rare] = prod.insert('RecordType', [{ SobjectType: 'Case', Name: 'Rare', DeveloperName: 'Rare' }]);
    prod.insert('Case', [{ RecordTypeId: typeIn(prod) }, { RecordTypeId: rare }]);
    await seed.export(prod, selection('Case'));
    const { notes, rows } = await seed.run(dev);
    expect([rows.failed, column(dev, 'Case', 'RecordTypeId')]).to.deep.equal([1, [typeIn(dev)]]);
    expect(notes.join()).to.include('no record type Rare');
  });

  it('loads price books and activated orders, also across a resume without the files', async () => {
    await startOrgs();
    const [AccountId] = prod.insert('Account', [{ Name: 'Buyer' }]);
    const books = [prod.records('Pricebook2')[0].Id, ...prod.insert('Pricebook2', [{ Name: 'Trade', IsActive: true }])];
    const [Product2Id] = prod.insert('Product2', [{ Name: 'Pump' }]);
    const prices = prod.insert(
      'PricebookEntry',
      books.map((Pricebook2Id, n) => ({ Pricebook2Id, Product2Id, UnitPrice: 5 + n })),
    );
    const [OrderId] = prod.insert('Order', [
      { AccountId, Pricebook2Id: books[1], Status: 'Activated', EffectiveDate: '2026-01-01' },
    ]);
    prod.insert('OrderItem', [{ OrderId, PricebookEntryId: prices[1], Quantity: 1, UnitPrice: 6 }]);
    await seed.export(prod, selection('Account', 'Order'));
    await seed.run(dev, { untilStep: 'Order' });
    rmSync(home.path('seed'), { recursive: true });
    expect((await loaderFor(home, dev).resume()).state).to.equal('succeeded');
    await seed.export(prod, selection('Account', 'Order'));
    seed.edit('OrderItem', ([row]) => (row.Quantity = '2'));
    await seed.load(dev);
    expectSame('Order', 'Status');
    expectSame('PricebookEntry', 'UnitPrice');
    expect([column(dev, 'OrderItem', 'Quantity'), dev.count('Pricebook2')]).to.deep.equal([['2'], 2]);
  });

  for (const [children, personAccounts] of [
    [['Case'], true],
    [['Contact', 'Case'], true],
    [['Contact', 'Case'], false],
  ]) {
    it(`loads person accounts with ${children.join(' and ')} into an org ${personAccounts ? 'with' : 'without'} them`, async () => {
      await startOrgs({ personAccounts: true }, { personAccounts });
      const RecordTypeId = prod.records('RecordType').find(({ IsPersonType }) => IsPersonType).Id;
      const [AccountId] = prod.insert('Account', [{ RecordTypeId, FirstName: 'Pat', LastName: 'Ash' }]);
      prod.insert('Case', [{ AccountId, ContactId: prod.record(AccountId).PersonContactId }]);
      await seed.export(prod, selection('Account', ...children));
      for (let round = 0; round < 2; round++) await seed.load(dev);
      expect(column(dev, 'Account', 'Name')).to.deep.equal(['Pat Ash']);
      expect(column(dev, 'Case', 'ContactId')).to.deep.equal(column(dev, 'Contact', 'Id'));
    });
  }

  for (const Contact of [{ fields: ['LastName'] }, { blank: ['AccountId'] }]) {
    it(`finds a person's contact although its file names no account: ${JSON.stringify(Contact)}`, async () => {
      await startOrgs({ personAccounts: true });
      const RecordTypeId = prod.records('RecordType').find(({ IsPersonType }) => IsPersonType).Id;
      const [AccountId] = prod.insert('Account', [{ RecordTypeId, LastName: 'Ash' }]);
      prod.insert('Case', [{ ContactId: prod.record(AccountId).PersonContactId }]);
      await seed.export(prod, { ...selection('Contact', 'Case'), objects: { Contact } });
      await seed.load(dev);
      expect(parentsOf('Case', 'ContactId')).to.deep.equal(['Ash']);
    });
  }

  it('stops at text that a spreadsheet has shortened or garbled, unless its column is verbatim', async () => {
    await startOrgs();
    prod.insert('Account', [{ Name: 'Müller', Phone: '12345678901234' }]);
    await seed.export(prod, selection('Account'));
    seed.edit('Account', ([row]) => Object.assign(row, { Name: 'MÃ¼ller', Phone: '1.23457E+13' }));
    expect(await refusalOf(seed.run(dev))).to.include('line 2, column "Name"');
    seed.editSteps(([step]) => (step.verbatim = ['Name']));
    expect(await refusalOf(seed.run(dev))).to.include('line 2, column "Phone"');
    seed.editSteps(([step]) => (step.verbatim = true));
    await seed.load(dev);
    expect(column(dev, 'Account', 'Name', 'Phone')).to.deep.equal(['MÃ¼ller|1.23457E+13']);
  });

  it('stops at a number that a spreadsheet may have saved with a decimal comma', async () => {
    await startOrgs();
    prod.insert('Account', [{ Name: 'Acme', AnnualRevenue: 1.125 }]);
    await seed.export(prod, selection('Account'));
    seed.edit('Account', ([row]) => (row.AnnualRevenue = '1,125'));
    expect(await refusalOf(seed.run(dev))).to.include(
      'line 2, column "AnnualRevenue": "1,125" may have a decimal comma',
    );
    seed.editSteps(([step]) => (step.decimalSeparator = ','));
    await seed.load(dev);
    expectSame('Account', 'AnnualRevenue');
  });

  describe('with dates that a spreadsheet has rewritten', () => {
    const withBirthdates = (...dates) =>
      seed.edit('Contact', (rows) => dates.forEach((Birthdate, row) => (rows[row] = { ...rows[row], Birthdate })));

    beforeEach(async () => {
      await startOrgs();
      prod.insert('Contact', [
        { LastName: 'Ash', Birthdate: '2024-01-02' },
        { LastName: 'Elm', Birthdate: '2024-01-25' },
      ]);
      await seed.export(prod, selection('Contact'));
    });

    it('reads them by the whole column, and finds and knows rows as by a clean file', async () => {
      dev.insert('Contact', [{ LastName: 'Ash', Birthdate: '2024-01-02' }]);
      seed.editSteps(([step]) => Object.assign(step, { operation: 'upsert', matchOn: ['Birthdate'] }));
      withBirthdates('1/2/2024', '1/25/2024');
      expect((await seed.load(dev)).effects).to.include({ created: 1, unchanged: 1 });
      expectSame('Contact', 'LastName', 'Birthdate');

      seed.editSteps(([step]) => Object.assign(step, { operation: 'insert', matchOn: undefined }));
      seed.edit('Contact', (rows) => rows.push({ LastName: 'Keyless', Birthdate: '3/4/2024' }));
      await seed.load(dev);
      withBirthdates('02.01.2024', '25.01.2024', '04.03.2024');
      expect((await seed.load(dev)).effects).to.include({ created: 0, unchanged: 3 });
    });

    it('stops where the column leaves the order open, or has both', async () => {
      withBirthdates('25/1/2024', '1/25/2024');
      expect(await refusalOf(seed.run(dev))).to.match(/Contact.csv, column "Birthdate".*"25\/1\/2024".*"1\/25\/2024"/);
      withBirthdates('1/2/2024', '2024-01-25');
      expect(await refusalOf(seed.run(dev))).to.include('can be read as 2024-02-01 or 2024-01-02');
      seed.editSteps(([step]) => (step.dateFormat = 'MDY'));
      await seed.load(dev);
      expectSame('Contact', 'Birthdate');
    });

    it('fails only the row whose century is in doubt, and says so', async () => {
      withBirthdates('1/2/45', '12/31/99');
      const { rows, steps } = await seed.run(dev);
      expect(rows).to.include({ succeeded: 1, failed: 1 });
      expect(steps[0].causes[0].example).to.include('century');
    });
  });
});
