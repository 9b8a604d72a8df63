import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { connectionTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { times } from '../support/loads.js';

const production = { sandbox: false, edition: 'Enterprise Edition' };
const objects = {
  Contact: {
    fields: [
      { name: 'MailingStreet', type: 'textarea', length: 255 },
      { name: 'MailingState', type: 'string', length: 80 },
      { name: 'MailingLatitude', type: 'double' },
      { name: 'Login__c', type: 'email', length: 80, unique: true, externalId: true },
    ],
  },
  Memo__c: { fields: [{ name: 'Diagnosis__c', type: 'string', length: 12, complianceGroup: 'HIPAA' }] },
};

describe('a masked migration', () => {
  const home = useHome({ perTest: true });
  let prod, dev;
  async function startOrgs(both = {}, target = {}) {
    prod = await home.startOrg({ ...production, objects, ...both });
    dev = await home.startOrg({ objects, ...both, ...target });
  }
  const load = (migration) => ({ migration, source: connectionTo(prod) });
  const preview = async (migration) => (await loaderFor(home, dev).plan(load(migration))).migration;
  async function migrate(migration, options = { noPrompt: true }) {
    const report = await loaderFor(home, dev).run(load(migration), options);
    expect(report.state, JSON.stringify([report.stop, report.steps.map(({ causes }) => causes)])).to.equal('succeeded');
    return report;
  }
  const failure = (running) =>
    running.then(
      ({ stop }) => stop,
      (error) => error,
    );
  const stateText = () =>
    readdirSync(home.stateDir, { recursive: true, withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), 'latin1') : []))
      .join();
  const contacts = (settings = {}) => ({ root: { object: 'Contact' }, objects: { Contact: settings } });
  const ada = { FirstName: 'Zqada', LastName: 'Zqlove', Email: 'zqada@zqmail.org', Phone: '+44 20 7946 1234' };

  it('gives one person the same stand-ins in every object, and sends nothing the second time', async () => {
    await startOrgs({ personAccounts: true });
    prod.insert('Contact', [{ ...ada, Title: 'Chief', MailingState: 'Ohio', MailingLatitude: 40.5 }]);
    prod.insert('Lead', [{ ...ada, Email: 'ZQADA@zqmail.org', Phone: '442079461234', Company: 'Mill' }]);
    prod.insert('Account', [{ FirstName: 'Zqada', LastName: 'Zqlove', PersonEmail: ada.Email, BillingCity: 'Zqtown' }]);
    prod.insert('Account', [{ Name: 'Mill', BillingCity: 'Leeds' }, { Name: 'Zqlove Household' }]);
    const migration = { roots: ['Contact', 'Lead', 'Account'].map((object) => ({ object })) };
    await migrate(migration);

    const contact = dev.records('Contact').find(({ Title }) => Title === 'Chief');
    const { FirstName, LastName, Email, Phone } = contact;
    expect(contact).to.include({ MailingState: 'Ohio', MailingLatitude: null, Birthdate: null });
    expect(Email).to.match(/@example\.com$/);
    expect(Phone).to.match(/^\(\d{3}\) 555-01\d\d$/);
    expect(dev.records('Lead')[0]).to.include({ FirstName, LastName, Email, Phone, Company: 'Mill' });
    const accounts = dev.records('Account');
    expect(accounts.find((each) => each.IsPersonAccount)).to.include({ FirstName, LastName, PersonEmail: Email });
    expect(accounts.map(({ Name }) => Name)).to.include.members(['Mill', `${LastName} Household`]);
    expect(accounts.map(({ BillingCity }) => BillingCity)).to.include('Leeds');
    expect(JSON.stringify(accounts) + stateText()).not.to.match(/zq(ada|love|town)/i);

    const again = await migrate(migration);
    expect(again.effects).to.deep.equal({ created: 0, updated: 0, deleted: 0, unchanged: 5 });
    expect(again.notes.join()).not.to.include('cannot be undone');
  });

  it('masks the name of a person who becomes a business account', async () => {
    await startOrgs({ personAccounts: true }, { personAccounts: false });
    prod.insert('Account', [{ FirstName: 'Zqada', LastName: 'Zqlove' }]);
    await migrate({ root: { object: 'Account' }, children: [{ object: 'Contact' }] });
    const [{ FirstName, LastName }] = dev.records('Contact');
    expect(dev.records('Account')[0].Name).to.equal(`${FirstName} ${LastName}`).and.not.match(/zq/i);
  });

  it("masks a person account's whole name when the plan masks only a part of it", async () => {
    await startOrgs({ personAccounts: true }, { personAccounts: false });
    prod.insert('Account', [{ FirstName: 'Ada', LastName: 'Zqlove' }, { Name: 'Mill' }]);
    const migration = {
      root: { object: 'Account' },
      mask: 'none',
      objects: { Account: { mask: { LastName: 'auto' } } },
    };
    await migrate(migration);
    await loaderFor(home, prod).exportDataset({ migration, folder: home.path('seed') });
    for (const text of [JSON.stringify(dev.records('Account')), home.read('seed/Account.csv'), stateText()])
      expect([/Mill/, /zqlove/i].map((word) => word.test(text))).to.deep.equal([true, false]);
  });

  for (const [how, Account] of [
    ['has a constant', { constants: { Name: 'Firm' } }],
    ['is not among the fields', { fields: ['Ext__c', 'BillingCity'] }],
  ])
    it(`knows a household by its name when Name ${how}`, async () => {
      await startOrgs();
      prod.insert('Account', [
        { Name: 'Zqlove Household', Ext__c: 'H', BillingCity: 'Zqtown' },
        { Name: 'Mill', Ext__c: 'M', BillingCity: 'Leeds' },
      ]);
      dev.insert('Account', [
        { Name: 'One', Ext__c: 'H' },
        { Name: 'Two', Ext__c: 'M' },
      ]);
      const migration = { root: { object: 'Account' }, objects: { Account } };
      await migrate(migration);
      await loaderFor(home, prod).exportDataset({ migration, folder: home.path('seed') });
      for (const text of [JSON.stringify(dev.records('Account')), home.read('seed/Account.csv'), stateText()])
        expect([/Leeds/, /zqtown/i, /zqlove/i].map((word) => word.test(text))).to.deep.equal([true, false, false]);
    });

  it("finds a household's copy by its masked city alone", async () => {
    await startOrgs();
    prod.insert('Account', [{ Name: 'Zqlove Household', BillingCity: 'Zqtown' }]);
    const migration = { root: { object: 'Account' }, objects: { Account: { matchOn: ['BillingCity'] } } };
    await migrate(migration);
    rmSync(join(home.stateDir, 'maps'), { recursive: true });
    expect((await migrate(migration)).effects).to.include({ created: 0, unchanged: 1 });
  });

  it('lists what it masks and the text that it does not, by the org and the plan', async () => {
    await startOrgs();
    const migration = {
      roots: [{ object: 'Contact' }, { object: 'Memo__c' }],
      objects: { Contact: { mask: { title: 'text', Phone: 'keep' } } },
    };
    const [contact, memo] = (await preview(migration)).objects;
    expect(contact.maskedFields).to.deep.include({ field: 'Title', as: 'text' });
    expect(contact.unmaskedText).to.include.members(['Phone', 'MailingState']);
    expect(memo.maskedFields).to.deep.include({ field: 'Diagnosis__c', as: 'text' });
  });

  it('says so when the source hides its classification', async () => {
    await startOrgs({ faults: [{ kind: 'refusal', matching: 'FieldDefinition' }] });
    prod.insert('Contact', [ada]);
    expect((await migrate(contacts())).notes.join()).to.include('will not say which fields');
  });

  for (const [mask, name] of [
    [{ AccountId: 'auto' }, 'MaskedLookupError'],
    [{ Birthdate: 'phone' }, 'WrongKindError'],
    [{ Emial: 'email' }, 'UnknownFieldError'],
  ])
    it(`refuses ${JSON.stringify(mask)}`, async () => {
      await startOrgs();
      expect((await failure(preview(contacts({ mask })).then(() => ({})))).name).to.equal(name);
    });

  it('stops under another key, until the copies are gone', async () => {
    await startOrgs();
    prod.insert('Contact', [ada]);
    await migrate(contacts());
    const [{ Id, Email }] = dev.records('Contact');
    rmSync(join(home.stateDir, 'mask.key'));
    expect((await failure(migrate(contacts()))).message).to.include('another key');
    expect(dev.records('Contact').map((each) => each.Email)).to.deep.equal([Email]);
    dev.colleague.delete('Contact', [Id]);
    await migrate(contacts());
  });

  for (const [key, settings] of [
    ['Login__c', {}],
    ['Email', { matchOn: ['Email'] }],
    ['LastName', { matchOn: ['Name'] }],
  ])
    it(`finds the target's records by ${key}, real or masked`, async () => {
      await startOrgs();
      const people = ['a', 'b'].map((each) => ({ LastName: 'Smith', [key]: `zq${each}@zqmail.org` }));
      prod.insert('Contact', people);
      dev.insert('Contact', [people[0]]);
      expect((await migrate(contacts(settings))).effects).to.include({ created: 1, updated: 1 });
      rmSync(join(home.stateDir, 'maps'), { recursive: true });
      expect((await migrate(contacts(settings))).effects).to.include({ created: 0, unchanged: 2 });
      expect(JSON.stringify(dev.records('Contact')) + stateText()).not.to.include('zqmail');
    });

  for (const personAccounts of [true, false])
    it(`finds person accounts by Name, real or masked, in a target ${personAccounts ? 'with' : 'without'} them`, async () => {
      await startOrgs({ personAccounts: true }, { personAccounts });
      // So many that some would share a stand-in without its tag.
      const people = times(60, (each) => ({ FirstName: `Zqada${each}`, LastName: 'van Zqlove' }));
      prod.insert('Account', [...people, { LastName: 'Zqsole' }, { Name: 'Mill' }]);
      dev.insert('Account', [personAccounts ? people[0] : { Name: 'Zqada0 van Zqlove' }, { Name: 'Mill' }]);
      const migration = { root: { object: 'Account' }, objects: { Account: { matchOn: ['Name'] } } };
      expect((await migrate(migration)).effects).to.include({ created: 60 });
      rmSync(join(home.stateDir, 'maps'), { recursive: true });
      expect((await migrate(migration)).effects).to.include({ created: 0, unchanged: 62 });
      expect(JSON.stringify(dev.records('Account')) + stateText()).not.to.match(/zq(ada|love|sole)/i);
    });

  it("finds a copy by its parent's whole name, which is made of masked parts", async () => {
    await startOrgs();
    const [ContactId] = prod.insert('Contact', [ada]);
    prod.insert('Case', [{ ContactId, Subject: 'Leak' }]);
    const migration = {
      ...contacts(),
      children: [{ object: 'Case' }],
      objects: { Contact: { matchOn: ['Email'] }, Case: { matchOn: ['Contact.Name', 'Subject'] } },
    };
    await migrate(migration);
    rmSync(join(home.stateDir, 'maps'), { recursive: true });
    await migrate(migration, {});
    expect(dev.count('Case')).to.equal(1);
  });

  it('is verified without the real value that automation has put back', async () => {
    await startOrgs({}, { triggers: [{ object: 'Contact', sets: { LastName: ada.LastName } }] });
    prod.insert('Contact', [ada]);
    await migrate(contacts());
    const result = await loaderFor(home, dev).verify({ folder: home.path('check') });
    expect(result.records.different).to.equal(1);
    expect(JSON.stringify(result) + home.read('check/Contact-diff.csv')).not.to.include('Zq');
  });

  it('finds the copy by its masked external Id when the source has made the record anew', async () => {
    await startOrgs();
    const person = { LastName: 'Smith', Login__c: 'zq@zqmail.org' };
    const ids = prod.insert('Contact', [person]);
    await migrate(contacts());
    prod.colleague.delete('Contact', ids);
    prod.insert('Contact', [person]);
    dev.insert('Contact', [person]);
    expect((await migrate(contacts())).effects).to.include({ created: 0, unchanged: 1 });
  });

  it('keeps a filter that names a person off the disk, and still remembers its roots', async () => {
    await startOrgs();
    const [first] = prod.insert('Contact', [{ ...ada, LastName: 'Other' }, ada]);
    const limited = (where) => ({ root: { object: 'Contact', where, limit: 1 } });
    await migrate(limited("LastName = 'Zqlove'"));
    prod.colleague.update('Contact', [{ Id: first, LastName: 'Zqlove' }]);
    expect((await migrate(limited("LastName = 'Zqlove'"))).effects).to.include({ created: 0 });
    expect((await failure(migrate(limited("Surname = 'Zqlove'")))).message)
      .to.include('Surname')
      .and.not.include('Zqlove');
    expect(stateText()).not.to.include('Zqlove');
  });
});
