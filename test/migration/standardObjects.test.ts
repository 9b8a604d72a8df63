import { expect } from 'chai';
import { migrationNotes } from '../../src/migration/notes.js';
import { connectionTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('migrating', () => {
  const home = useHome({ perTest: true });
  let prod, dev;

  async function startOrgs(source = {}, target = source) {
    [prod, dev] = [await home.startOrg(source), await home.startOrg(target)];
  }
  const plan = (object, ...children) => ({ root: { object }, children: children.map((child) => ({ object: child })) });
  const run = (migration, options = {}) =>
    loaderFor(home, dev).run({ migration, source: connectionTo(prod) }, { noPrompt: true, ...options });
  /** Runs it to success, and gives the notes, which the preview must have too. */
  async function migrate(migration, options = {}) {
    const { migration: preview } = await loaderFor(home, dev).plan({ migration, source: connectionTo(prod) });
    const report = await run(migration, options);
    expect(report.state, JSON.stringify([report.stop, report.steps.map(({ causes }) => causes)])).to.equal('succeeded');
    expect(report.notes).to.include.members(migrationNotes(preview));
    return migrationNotes(preview).join('\n');
  }
  const column = (org, object, ...fields) =>
    org
      .records(object)
      .map((record) => fields.map((field) => record[field]).join(' '))
      .sort();
  const idOf = (org, object, field, value) => org.records(object).find((record) => record[field] === value).Id;

  describe('email addresses', () => {
    const production = { sandbox: false, edition: 'Enterprise Edition' };
    const silent = { ...production, faults: [{ kind: 'refusal', matching: 'Organization' }] };
    for (const [name, source, target, maskEmails, suffix, note] of [
      ['keeps them from production to production', production, production, undefined, '', /^$/],
      ['masks them from sandbox to sandbox', {}, {}, undefined, '.invalid', /invalid/],
      [
        'masks them in a Developer Edition org',
        {},
        { sandbox: false, edition: 'Developer Edition' },
        undefined,
        '.invalid',
        /invalid/,
      ],
      ['masks them in production when told to', {}, production, true, '.invalid', /invalid/],
      ['keeps them in a sandbox when told to', production, {}, false, '', /^$/],
      ['masks them, and says why, when the target hides its kind', {}, silent, undefined, '.invalid', /will not say/],
    ]) {
      it(name, async () => {
        await startOrgs(source, target);
        prod.insert('Contact', [{ LastName: 'NULL', Title: '1.2E+13', Email: 'a@example.com' }]);
        expect(await migrate({ ...plan('Contact'), maskEmails })).to.match(note);
        expect(column(dev, 'Contact', 'LastName', 'Title', 'Email')).to.deep.equal([
          `NULL 1.2E+13 a@example.com${suffix}`,
        ]);
      });
    }
  });

  describe('orders and contracts', () => {
    const sales = plan('Account', 'Order', 'Contract');
    let addItem, orders, contracts;
    function addSales() {
      const [AccountId] = prod.insert('Account', [{ Name: 'Buyer' }]);
      const Pricebook2Id = idOf(prod, 'Pricebook2', 'IsStandard', true);
      const [Product2Id] = prod.insert('Product2', [{ Name: 'Pump' }]);
      const [PricebookEntryId] = prod.insert('PricebookEntry', [{ Pricebook2Id, Product2Id, UnitPrice: 5 }]);
      const each = (more) =>
        ['Activated', 'Draft'].map((Status) => ({ AccountId, Status, Description: Status[0], ...more }));
      contracts = prod.insert('Contract', each({}));
      orders = prod.insert('Order', each({ Pricebook2Id, ContractId: contracts[0], EffectiveDate: '2026-01-01' }));
      addItem = (OrderId, Description) =>
        prod.insert('OrderItem', [{ OrderId, PricebookEntryId, Quantity: 1, Description }]);
      for (const order of orders) addItem(order, 'first');
    }
    function expectSame() {
      for (const object of ['Order', 'Contract', 'OrderItem'])
        expect(column(dev, object, 'Description', 'Status')).to.deep.equal(
          column(prod, object, 'Description', 'Status'),
        );
    }

    for (const api of ['bulk1', 'bulk2']) {
      it(`activates them after their items, and again on a second run, by ${api}`, async () => {
        await startOrgs({}, { faults: [{ kind: 'dropAfter', on: 'addBatch', rate: 0.3 }] });
        addSales();
        await migrate({ ...sales, tuning: { api } });
        expectSame();
        addItem(orders[0], 'second');
        prod.update('Order', [
          { Id: orders[0], Description: 'Changed' },
          { Id: orders[1], Status: 'Activated' },
        ]);
        prod.update('Contract', [{ Id: contracts[1], Status: 'Activated' }]);
        expect(await migrate({ ...sales, tuning: { api } })).to.match(/Order: .* back to draft.* Records: 1/);
        expectSame();
      });
    }

    it('activates them after a resume', async () => {
      await startOrgs();
      addSales();
      const stopped = await run(sales, { untilStep: 'Order' });
      expect(column(dev, 'Order', 'Status')).to.deep.equal(['Draft', 'Draft']);
      expect((await loaderFor(home, dev).resume({ runId: stopped.runId })).state).to.equal('succeeded');
      expectSame();
    });

    it('leaves an order in draft until its failed item is saved', async () => {
      await startOrgs(
        {},
        { validationRules: [{ object: 'OrderItem', field: 'Description', pattern: 'bad', message: 'No.' }] },
      );
      addSales();
      addItem(orders[0], 'bad');
      const failed = await run(sales);
      expect(failed.rows.failed).to.equal(2);
      expect(column(dev, 'Order', 'Status')).to.deep.equal(['Draft', 'Draft']);
      dev.configure({ validationRules: [] });
      await loaderFor(home, dev).retry();
      expectSame();
    });

    it('activates an order again when only a retry could set it back to draft', async () => {
      await startOrgs();
      addSales();
      await migrate(sales);
      dev.configure({ validationRules: [{ object: 'Order', field: 'Status', pattern: 'Draft', message: 'No.' }] });
      prod.update('Order', [{ Id: orders[0], Description: 'Changed' }]);
      expect((await run(sales)).rows.failed).to.be.above(0);
      dev.configure({ validationRules: [] });
      await loaderFor(home, dev).retry();
      expectSame();
    });

    it('says that a contract cannot go back to draft', async () => {
      await startOrgs();
      addSales();
      await migrate(plan('Contract'));
      dev.update('Contract', [{ Id: idOf(dev, 'Contract', 'Status', 'Draft'), Status: 'Activated' }]);
      expect(await migrate(plan('Contract'))).to.match(/Contract: .* stay so.* Records: 1/);
    });
  });

  describe('converted leads', () => {
    function addLeads() {
      const [ConvertedAccountId] = prod.insert('Account', [{ Name: 'Won' }]);
      prod.insert('Lead', [
        { LastName: 'Won', Company: 'C', IsConverted: true, ConvertedAccountId },
        { LastName: 'Open', Company: 'C' },
      ]);
    }

    for (const limit of [undefined, 1]) {
      it(`leaves them out, with a limit of ${limit ?? 'none'}`, async () => {
        await startOrgs();
        addLeads();
        const leads = { root: { object: 'Lead', limit } };
        expect(await migrate(leads)).to.match(/converted leads are not copied.* Records: 1/);
        expect(column(dev, 'Lead', 'LastName')).to.deep.equal(['Open']);
        dev.update('Lead', [{ Id: dev.records('Lead')[0].Id, IsConverted: true }]);
        prod.insert('Lead', [{ LastName: 'New', Company: 'C' }]);
        expect(await migrate(plan('Lead'))).to.match(/not updated once it is converted.* Records: 1/);
        expect(dev.count('Lead')).to.equal(2);
      });
    }

    it('copies them once, where the user may set audit fields', async () => {
      const fields = [{ name: 'ConvertedAccountId', type: 'reference', referenceTo: ['Account'], updateable: false }];
      await startOrgs({}, { objects: { Lead: { fields } } });
      addLeads();
      for (let round = 0; round < 2; round++) await migrate(plan('Lead'));
      expect(column(dev, 'Lead', 'IsConverted', 'ConvertedAccountId')).to.deep.equal([
        'false ',
        `true ${dev.records('Account')[0].Id}`,
      ]);
    });
  });

  describe('activities', () => {
    it('copies each occurrence of a series once, as it is', async () => {
      await startOrgs();
      const [WhatId] = prod.insert('Account', [{ Name: 'A' }]);
      const daily = { WhatId, IsRecurrence: true, RecurrenceType: 'RecursDaily', RecurrenceEndDateOnly: '2026-01-02' };
      const at = (day) => `2026-01-0${day}T09:00:00.000Z`;
      prod.insert('Task', [{ ...daily, RecurrenceStartDateOnly: '2026-01-01' }]);
      prod.update('Task', [{ Id: idOf(prod, 'Task', 'ActivityDate', '2026-01-01'), Status: 'Completed' }]);
      const [, , head] = prod.insert('Event', [
        { ...daily, Subject: 'Classic', RecurrenceStartDateTime: at(1) },
        { WhatId, Subject: 'Pattern', StartDateTime: at(1), Recurrence2PatternText: 'RRULE:FREQ=DAILY;COUNT=2' },
        { WhatId, Subject: 'Apart', StartDateTime: at(5) },
        { WhatId, Subject: 'Invited', IsChild: true },
      ]);
      prod.insert('Event', [{ WhatId, Subject: 'Apart', StartDateTime: at(5), RecurrenceActivityId: head }]);
      for (let round = 0; round < 2; round++) {
        expect(await migrate(plan('Account', 'Task', 'Event')))
          .to.include('single activities')
          .and.include('invitees');
        expect(column(dev, 'Task', 'ActivityDate', 'Status')).to.deep.equal([
          '2026-01-01 Completed',
          '2026-01-02 Not Started',
        ]);
        expect(column(dev, 'Event', 'Subject')).to.deep.equal(['Apart', 'Classic', 'Classic', 'Pattern', 'Pattern']);
      }
    });

    for (const migration of [plan('Account', 'Task'), plan('Task'), { root: { object: 'Task', limit: 5 } }]) {
      it(`finds archived ones in both orgs, and no deleted ones, from ${JSON.stringify(migration.root)}`, async () => {
        await startOrgs();
        const [WhatId] = prod.insert('Account', [{ Name: 'A' }]);
        const [, gone] = prod.insert('Task', [
          { WhatId, Subject: 'Old', IsArchived: true },
          { WhatId, Subject: 'Gone' },
        ]);
        prod.delete('Task', [gone]);
        await migrate(migration);
        dev.update('Task', [{ Id: dev.records('Task')[0].Id, IsArchived: true }]);
        await migrate(migration);
        expect(column(dev, 'Task', 'Subject')).to.deep.equal(['Old']);
      });
    }
  });

  for (const wasCopied of [false, true]) {
    it(`gives an opportunity its primary contact role once${wasCopied ? ', when roles join a migration later' : ''}`, async () => {
      await startOrgs();
      const [AccountId] = prod.insert('Account', [{ Name: 'A' }]);
      const [ContactId, other] = prod.insert(
        'Contact',
        ['First', 'Second'].map((LastName) => ({ LastName, AccountId })),
      );
      const deal = { Name: 'Deal', StageName: 'Prospecting', CloseDate: '2026-03-25', AccountId, ContactId };
      prod.insert('OpportunityContactRole', [
        { OpportunityId: prod.insert('Opportunity', [deal])[0], ContactId: other },
      ]);
      if (wasCopied) await migrate(plan('Account', 'Contact', 'Opportunity'));
      await migrate(plan('Account', 'Contact', 'Opportunity', 'OpportunityContactRole'), { noPrompt: false });
      expect(column(dev, 'OpportunityContactRole', 'IsPrimary')).to.deep.equal(['false', 'true']);
      expect(column(dev, 'Opportunity', 'ContactId')).to.deep.equal([idOf(dev, 'Contact', 'LastName', 'First')]);
    });
  }

  describe('business hours', () => {
    const fields = [{ name: 'BusinessHoursId', type: 'reference', referenceTo: ['BusinessHours'], required: true }];
    const objects = { Case: { fields } };
    const hours = () =>
      dev
        .records('Case')
        .map(({ BusinessHoursId }) => dev.record(BusinessHoursId).Name)
        .sort();
    const addCases = () =>
      prod.insert(
        'Case',
        prod
          .insert('BusinessHours', [{ Name: 'Night' }, { Name: 'Rare' }])
          .map((BusinessHoursId) => ({ BusinessHoursId })),
      );

    it('matches them by name, or else takes the default', async () => {
      await startOrgs({ objects });
      addCases();
      dev.insert('BusinessHours', [{ Name: 'Night' }]);
      for (let round = 0; round < 2; round++)
        expect(await migrate(plan('Case'))).to.match(/default ones stand in. Records: 1/);
      expect(hours()).to.deep.equal(['Default', 'Night']);
      expect(dev.count('BusinessHours')).to.equal(2);
    });

    it('leaves them to a target that will not show its own', async () => {
      await startOrgs(
        { objects },
        { objects, faults: [{ kind: 'refusal', on: 'query', matching: 'FROM.{1,3}BusinessHours' }] },
      );
      addCases();
      dev.insert('BusinessHours', [{ Name: 'Night' }]);
      for (let round = 0; round < 2; round++) await migrate(plan('Case'));
      expect(hours()).to.deep.equal(['Default', 'Default']);
    });
  });

  it('copies persons and businesses to an org that takes a blank cell for a value', async () => {
    await startOrgs({ personAccounts: true, quirks: { blankTakesDefault: false } });
    const RecordTypeId = idOf(prod, 'RecordType', 'IsPersonType', true);
    prod.insert('Account', [{ RecordTypeId, LastName: 'Ash' }, { Name: 'Acme' }]);
    await migrate({ ...plan('Account'), tuning: { api: 'bulk1' } });
    expect(column(dev, 'Account', 'Name', 'IsPersonAccount')).to.deep.equal(['Acme false', 'Ash true']);
  });

  it("copies only indirect relations, with their contacts' own accounts", async () => {
    await startOrgs({ objects: { AccountContactRelation: {} } });
    const [root, outside] = prod.insert('Account', [{ Name: 'Root' }, { Name: 'Outside' }]);
    const [, ContactId] = prod.insert(
      'Contact',
      [root, outside].map((AccountId) => ({ LastName: 'C', AccountId })),
    );
    prod.insert('AccountContactRelation', [{ AccountId: root, ContactId, Roles: 'Evaluator' }]);
    const migration = {
      ...plan('Account', 'Contact', 'AccountContactRelation'),
      root: { object: 'Account', limit: 1 },
    };
    for (let round = 0; round < 2; round++)
      expect(await migrate(migration, { noPrompt: false })).to.match(/direct relations .* Records: 1/);
    expect(column(dev, 'AccountContactRelation', 'IsDirect', 'Roles')).to.deep.equal([
      'false Evaluator',
      'true ',
      'true ',
    ]);
  });
});
