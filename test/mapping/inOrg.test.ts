import { expect } from 'chai';
import { inRun, load, loadPlan, retry } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { redescribed } from '../support/relay.js';
import { refusal } from './tables.js';

const valuesOf = (org, object, ...fields) => org.records(object).map((record) => fields.map((field) => record[field]));
const errorsOf = ({ files }) => files.failed.map(({ sf__Error }) => sf__Error);

describe("mapping to an org's own schema", () => {
  const home = useHome();
  const orgWith = (fields, objects) => home.startOrg({ objects: { Deal__c: { fields }, ...objects } });
  const deals = (org, content, step) => load(home, org, content, { object: 'Deal__c', ...step });
  const amount = { name: 'Amount__c', type: 'currency' };

  describe('currencies', () => {
    const picklist = ['USD', 'CAD', 'EUR', 'GBP'];
    const several = () =>
      orgWith([amount, { name: 'CurrencyIsoCode', type: 'picklist', picklist, restricted: true, default: 'USD' }]);

    it("sets a new record's currency from its amount", async () => {
      const org = await several();
      const report = await deals(org, 'Name,Amount__c\na,"EUR 1,200.00"\nb,5 GBP\nc,7\nd,£8\ne,$9\nf,JPY 3');
      expect(valuesOf(org, 'Deal__c', 'Amount__c', 'CurrencyIsoCode')).to.have.deep.members([
        [1200, 'EUR'],
        [5, 'GBP'],
        [7, 'USD'],
        [8, 'GBP'],
      ]);
      expect(errorsOf(report)[0]).to.include("does not name one of the org's currencies");
      expect(errorsOf(report)[1]).to.include('not in the restricted picklist');
    });

    it("fails an amount that differs from the row's currency", async () => {
      const org = await several();
      const report = await deals(org, 'Name,Amount__c,CurrencyIsoCode\na,EUR 1,GBP\nb,$2,cad\nc,EUR 3,');
      expect(valuesOf(org, 'Deal__c', 'Amount__c', 'CurrencyIsoCode')).to.have.deep.members([
        [2, 'CAD'],
        [3, 'EUR'],
      ]);
      expect(errorsOf(report)[0]).to.include("not in the row's currency, which is GBP");
    });

    it("stores an amount in an existing record only when it is in that record's currency", async () => {
      const org = await several();
      const ids = org.insert(
        'Deal__c',
        ['GBP', 'EUR'].map((CurrencyIsoCode) => ({ Name: 'a', Amount__c: 1, CurrencyIsoCode })),
      );
      const report = await deals(org, `Id,Amount__c\n${ids[0]},EUR 2\n${ids[1]},EUR 3`, { operation: 'update' });
      expect(errorsOf(report)).to.have.length(1);
      expect(errorsOf(report)[0]).to.include('GBP');
      expect(valuesOf(org, 'Deal__c', 'Amount__c', 'CurrencyIsoCode')).to.deep.equal([
        [1, 'GBP'],
        [3, 'EUR'],
      ]);
    });

    it('stores no amount in a record whose currency it does not know', async () => {
      const org = await several();
      const [id] = org.insert('Deal__c', [{ Name: 'a', Amount__c: 1, CurrencyIsoCode: 'GBP' }]);
      org.configure({ faults: [{ kind: 'refusal', on: 'query', matching: 'CurrencyIsoCode' }] });
      const report = await deals(org, `Id,Amount__c\n${id},EUR 2`, { operation: 'update', undo: false });
      expect(errorsOf(report)[0]).to.include('add a CurrencyIsoCode column');
      expect(org.record(id).Amount__c).to.equal(1);
    });

    it('stops at a foreign code in an org with one currency', async () => {
      const org = await orgWith([amount]);
      expect(await refusal(deals(org, 'Name,Amount__c\na,1\nb,EUR 2'))).to.match(/"EUR 2" on line 3 .* USD/);
      await deals(org, 'Name,Amount__c\na,USD 1\nb,$2');
      expect(valuesOf(org, 'Deal__c', 'Amount__c')).to.have.deep.members([[1], [2]]);
    });
  });

  it('matches objects, fields, relationships and external Ids across a namespace', async () => {
    const fieldsIn = (prefix) => [
      { name: `${prefix}Key__c`, type: 'string', externalId: true },
      { name: `${prefix}Firm__c`, type: 'reference', referenceTo: ['Account'] },
    ];
    for (const [inOrg, typed] of [
      ['acme__', ''],
      ['', 'acme__'],
    ]) {
      const object = `${inOrg}Grade__c`;
      const org = await home.startOrg({ objects: { [object]: { fields: fieldsIn(inOrg) } } });
      const [firm] = org.insert('Account', [{ Name: 'Firm', Ext__c: 'A1' }]);
      const step = { object: `${typed}Grade__c`, externalId: `${typed}Key__c` };
      const report = await load(home, org, `${typed}Key__c,${typed}Firm__r.acme__Ext__c\nK1,A1`, step);
      expect(valuesOf(org, object, `${inOrg}Key__c`, `${inOrg}Firm__c`)).to.deep.equal([['K1', firm]]);
      expect(report.steps[0].object).to.equal(object);
    }
  });

  it("does not take a parent's packaged field for the row's own field of that name", async () => {
    const org = await home.startOrg({
      objects: { Account: { fields: [{ name: 'acme__Ext__c', type: 'string', externalId: true }] } },
    });
    const [firm] = org.insert('Account', [{ Name: 'Firm', acme__Ext__c: 'A1' }]);
    for (const column of ['Account.acme__Ext__c', 'Account:acme__Ext__c'])
      await load(home, org, `LastName,${column}\na,A1`, { object: 'Contact' });
    expect(valuesOf(org, 'Contact', 'AccountId', 'Ext__c')).to.deep.equal(Array(2).fill([firm, null]));
  });

  it('chooses no package for a name that two have, and takes no package for another', async () => {
    const org = await orgWith(['one__Grade__c', 'two__Grade__c'].map((name) => ({ name, type: 'string' })));
    expect(await refusal(deals(org, 'Name,Grade__c\na,b'))).to.include('one__Grade__c or two__Grade__c');
    expect(await refusal(deals(org, 'Name,three__Grade__c\na,b'))).to.include('has no field');
  });

  it("takes an owner's name for a queue's when no user has it", async () => {
    const org = await home.startOrg();
    const user = org.records('User').find(({ IsActive }) => IsActive);
    const [queue] = org.insert(
      'Group',
      ['Tier 2', user.Name].map((Name) => ({ Name, Type: 'Queue' })),
    );
    org.insert('Group', [{ Name: 'Everyone', Type: 'Regular' }]);
    const report = await load(home, org, `Subject,Owner.Name\na,tier 2\nb,${user.Name}\nc,Everyone`, {
      object: 'Case',
    });
    expect(valuesOf(org, 'Case', 'Subject', 'OwnerId')).to.have.deep.members([
      ['a', queue],
      ['b', user.Id],
    ]);
    expect(report.rows.failed).to.equal(1);
  });

  it('names the type of a polymorphic lookup that lists one object', async () => {
    const org = await orgWith([{ name: 'Firm__c', type: 'reference', referenceTo: ['Account'], polymorphic: true }]);
    const [firm] = org.insert('Account', [{ Name: 'Firm', Ext__c: 'A1' }]);
    await deals(org, 'Name,Firm__r.Ext__c\na,A1');
    expect(valuesOf(org, 'Deal__c', 'Firm__c')).to.deep.equal([[firm]]);
  });

  it("joins a plan's steps by keys with invisible edges", async () => {
    const org = await home.startOrg();
    const firms = home.write('firms.csv', 'Ref,Name\n\u200B1,One\n"=""02""",Two');
    const people = home.write('people.csv', 'LastName,Firm\nOne,1\nTwo,02\u200B\nNone,000000000000000AAA');
    const steps = [
      { object: 'Account', file: firms, key: 'Ref' },
      { object: 'Contact', file: people, columns: { Firm: { field: 'AccountId', from: 'Account' } } },
    ];
    await loadPlan(home, org, steps);
    const links = org
      .records('Contact')
      .map(({ LastName, AccountId }) => [LastName, AccountId && org.record(AccountId).Name]);
    expect(links).to.have.deep.members([
      ['One', 'One'],
      ['Two', 'Two'],
      ['None', null],
    ]);
  });

  describe('an update', () => {
    const update = { operation: 'update' };

    it('keeps an exported record under its own parent, where others have that name', async () => {
      const org = await home.startOrg();
      const firms = org.insert(
        'Account',
        ['Twin', 'Twin', 'Other'].map((Name) => ({ Name })),
      );
      const ids = org.insert(
        'Contact',
        [1, 1, 2].map((at) => ({ LastName: 'Lee', AccountId: firms[at] })),
      );
      const content = `"Id","Account.Name"\n"${ids[0]}","Twin"\n"${ids[1]}","Other"\n"${ids[2]}","Twin"`;
      const report = await load(home, org, content, { object: 'Contact', ...update });
      expect(ids.map((id) => org.record(id).AccountId)).to.deep.equal([firms[1], firms[2], firms[2]]);
      expect(errorsOf(report)).to.have.length(1);
      expect(errorsOf(report)[0]).to.match(/^AMBIGUOUS_LOOKUP:line 4/);
    });

    it('still asks about a typed 1.125, and stops when it has nothing to write', async () => {
      const org = await orgWith([amount]);
      const [id] = org.insert('Deal__c', [{ Name: 'a' }]);
      expect(await refusal(deals(org, `Id,Amount__c\n${id},1.125`, update))).to.include('--decimal-separator');
      expect(await refusal(deals(org, `Id,CreatedDate\n${id},2020-01-01`, update))).to.include('read-only');
      expect(await refusal(deals(org, `"Id","Nmae"\n"${id}","b"`, update))).to.include('Did you mean Name?');
    });
  });

  describe('a run that goes on later', () => {
    const describing = (org, change) => redescribed(home, org, 'Deal__c', ({ fields }) => change(fields));
    const refuseAll = (org) =>
      org.configure({ validationRules: [{ object: 'Deal__c', field: 'Name', pattern: '.', message: 'No' }] });
    const named = (fields, name) => fields.find((field) => field.name === name);

    it('keeps its columns where they were, and sees a longer field', async () => {
      const org = await orgWith(['Old', 'New'].map((label) => ({ name: `${label}__c`, label, type: 'string' })));
      const before = await describing(org, (fields) => (named(fields, 'Old__c').length = 2));
      const report = await deals(before, 'Name,Old\na,long');
      expect(report.rows.failed).to.equal(1);
      const after = await describing(org, (fields) => {
        named(fields, 'Old__c').label = 'Retired';
        named(fields, 'New__c').label = 'Old';
      });
      await retry(home, after, report);
      expect(valuesOf(org, 'Deal__c', 'Old__c', 'New__c')).to.deep.equal([['long', null]]);
    });

    it('reads the rows of a 0.1.0 run by its rules', async () => {
      const org = await orgWith([
        { name: 'Key__c', type: 'string', externalId: true },
        { name: 'Tags__c', type: 'multipicklist', picklist: ['Red', 'Green'] },
        { name: 'acme__Ref__c', type: 'string' },
      ]);
      refuseAll(org);
      const report = await deals(org, 'Name,Key__c,Tags__c,Ref__c\nNULL,\u200Bk,"Red, Green",1\n"=""1""",MÃ¼ller,,2', {
        key: 'Ref__c',
      });
      await inRun(home, report, (store) => store.save(() => delete store.record.steps[0].rows.profile.layout));
      org.configure({ validationRules: [] });
      await retry(home, org, report);
      expect(valuesOf(org, 'Deal__c', 'Name', 'Key__c', 'Tags__c', 'acme__Ref__c')).to.have.deep.members([
        ['NULL', '\u200Bk', 'Red, Green', null],
        ['="1"', 'MÃ¼ller', null, null],
      ]);
    });
  });
});
