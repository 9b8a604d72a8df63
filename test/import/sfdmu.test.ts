import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'chai';
import { connectionTo, loaderFor } from '../support/engine.js';
import { useHome } from '../support/harness.js';
import { addAccounts } from '../support/loads.js';

describe("a plan from SFDMU's export.json", () => {
  const home = useHome({ perTest: true });
  let org, source;
  beforeEach(async () => {
    [org, source] = [await home.startOrg(), undefined];
  });

  const entry = (query, operation = 'Upsert', more = {}) => ({ query: `SELECT ${query}`, operation, ...more });
  const load = () => ({ planFile: home.path('bulkload.json'), source: source && connectionTo(source) });
  async function convert(script, files = {}) {
    for (const [name, content] of Object.entries<string>(files)) {
      mkdirSync(dirname(home.path(name)), { recursive: true });
      home.write(name, content);
    }
    const from = home.write('export.json', typeof script === 'string' ? script : JSON.stringify(script));
    const { differences } = await loaderFor(home, org).draft({ ...load(), from, force: true });
    return { ...JSON.parse(home.read('bulkload.json')), told: differences.map(({ text }) => text).join('\n') };
  }
  async function refusal(script, files?) {
    const error = await convert(script, files).then(
      () => expect.fail('It was converted.'),
      (thrown) => thrown,
    );
    expect(existsSync(home.path('bulkload.json'))).to.equal(false);
    return error.message;
  }
  const placesIn = (message) =>
    message
      .split('\n')
      .slice(1)
      .map((line) => line.trim().split(': ')[0]);
  const run = async () => expect((await loaderFor(home, org).run(load(), { noPrompt: true })).rows.failed).to.equal(0);
  const accountsOfContacts = () =>
    org.records('Contact').map(({ AccountId }) => org.records('Account').find(({ Id }) => Id === AccountId)?.Name);

  describe('with its CSV files', () => {
    const [ONE, TWO, USER] = ['001Zz0000000001', '001Zz0000000002', '005Zz0000000001'];
    const family = [
      entry('Id, LastName, AccountId, OwnerId FROM Contact', 'Insert'),
      entry('Id, Name, Phone FROM account;'),
    ];

    it("matches on the key, loads only what is selected, clears blanks, and sends no other org's Id", async () => {
      addAccounts(org, 1, () => ({ Name: 'Acme', Phone: '1', Site: 'kept' }));
      const { told } = await convert(
        { objects: family, apiVersion: '50.0', orgs: [{ accessToken: 'SECRET' }] },
        {
          'ACCOUNT.csv': `Id,Name,Phone,Site\n${ONE},Acme,,x\n${TWO},Bolt,null,y\n`,
          'Contact.csv': `Id,LastName,AccountId,Account.Name,OwnerId\nc1,A,${TWO},Stale,${USER}\nc2,B,${ONE},Acme,${USER}\n`,
        },
      );
      expect(told).to.include('apiVersion, orgs').and.include('select them: Site').and.include('records: OwnerId');
      expect(told + home.read('bulkload.json')).not.to.include('SECRET');
      await run();
      expect(org.records('Account').map(({ Name, Phone, Site }) => [Name, Phone ?? null, Site ?? null])).to.deep.equal([
        ['Acme', null, 'kept'],
        ['Bolt', null, null],
      ]);
      expect(accountsOfContacts()).to.have.members(['Bolt', 'Acme']);
    });

    it("finds by name a parent that its file lacks, and refuses when only the other org's Id names it", async () => {
      addAccounts(org, 1, () => ({ Name: 'Old' }));
      const files = {
        'Account.csv': `Id,Name\n${ONE},Acme\n`,
        'Contact.csv': `LastName,AccountId\nA,${ONE}\nB,${TWO}\n`,
      };
      expect(await refusal({ objects: family }, files)).to.include('Contact.AccountId');
      await convert(
        { objects: family },
        { 'Contact.csv': `LastName,AccountId,Account.Name\nA,${ONE},Acme\nB,${TWO},Old\n` },
      );
      await run();
      expect(accountsOfContacts()).to.have.members(['Acme', 'Old']);
    });

    it('links by a composite key whose blank parts are dropped, and passes over an empty file', async () => {
      const objects = [entry('all FROM Account', 2, { externalId: 'Site;Name' }), family[0], entry('all FROM Lead')];
      const { told } = await convert(
        { objects },
        {
          'Account.csv': '$$Site$Name,Name,Site\nAcme,Acme,\nRome;Bolt,Bolt,Rome\n',
          'Contact.csv': 'LastName,Account.$$Site$Name\nA,Rome;Bolt\nB,Acme\n',
          'Lead.csv': '',
        },
      );
      expect(told).to.include('Lead.csv has no rows');
      await run();
      expect(accountsOfContacts()).to.have.members(['Acme', 'Bolt']);
    });

    it('takes the first part of the key of a record type', async () => {
      org = await home.startOrg({ personAccounts: true });
      const column = 'RecordType.$$DeveloperName$NamespacePrefix$SobjectType';
      await convert(
        { objects: [entry('LastName, RecordTypeId FROM Account', 'Insert')] },
        { 'Account.csv': `LastName,RecordTypeId,${column}\nA,012Zz0000000001,PersonAccount;Account\n` },
      );
      await run();
      const { Id } = org.records('RecordType').find(({ DeveloperName }) => DeveloperName === 'PersonAccount');
      expect(org.records('Account')[0].RecordTypeId).to.equal(Id);
    });

    it('maps fields and values, and runs later sets on their own files', async () => {
      const fieldMapping = [{ targetObject: 'Account' }, { sourceField: 'Id', targetField: 'Ext__c' }];
      const first = entry('Id, Name, Site FROM Firm__c', 'Upsert', {
        externalId: 'Id',
        fieldMapping,
        useFieldMapping: true,
        useValuesMapping: true,
      });
      await convert(
        { useSeparatedCSVFiles: true, objectSets: [[first], { objects: [entry('Phone FROM Account', 'update')] }] },
        {
          'Firm__c.csv': 'Id,Name,Site\nf1,A,N\nf2,B,Other\nf3,C,\n',
          'ValueMapping.csv': 'ObjectName,FieldName,RawValue,Value\nFirm__c,Site,N,North\nFirm__c,Site,,None\n',
          'objectset_source/object-set-2/Account.csv': 'Name,Phone\nB,5\n',
        },
      );
      await run();
      expect(
        org.records('Account').map(({ Ext__c, Site, Phone }) => [Ext__c, Site, Phone ?? ''].join()),
      ).to.have.members(['f1,North,', 'f2,Other,5', 'f3,None,']);
    });

    it('says when rows share a key, and so become one record', async () => {
      const toldOf = async (externalId, operation = 'Upsert') => {
        const objects = [family[1], entry('LastName, AccountId FROM Contact', operation, { externalId })];
        const contacts = 'LastName,AccountId\nLee,1\nLEE,2\nLee,3\n,1\n,2\n';
        return (await convert({ objects }, { 'Account.csv': 'Id,Name\n1,A\n2,B\n3,C\n', 'Contact.csv': contacts }))
          .told;
      };
      expect(await toldOf('LastName')).to.include('earlier row: 2, such as "LEE"');
      expect(await toldOf('LastName;Account.Name')).not.to.include('earlier row');
      expect(await toldOf('LastName', 'Insert')).not.to.include('earlier row');
    });

    it('says that a key which the org numbers makes no records', async () => {
      const toldOf = async (more) => {
        const objects = [entry('Subject, CaseNumber FROM Case', 'Upsert', more)];
        return (await convert({ objects }, { 'Case.csv': 'Subject,CaseNumber\nA,00001001\n' })).told;
      };
      expect(await toldOf({})).to.include('The org assigns CaseNumber');
      expect(await toldOf({ externalId: 'Subject' })).not.to.include('The org assigns');
    });

    it('takes a made-up Id to name a row of its own set', async () => {
      await convert(
        { useSeparatedCSVFiles: true, objectSets: [[family[1]], family] },
        {
          'Account.csv': 'Id,Name\nID0000000000000001,First\n',
          'objectset_source/object-set-2/Account.csv': 'Id,Name\nID0000000000000001,Second\n',
          'objectset_source/object-set-2/Contact.csv': 'LastName,AccountId\nA,ID0000000000000001\n',
        },
      );
      await run();
      expect(accountsOfContacts()).to.deep.equal(['Second']);
    });

    it('refuses a made-up Id that rows of two objects have', async () => {
      const objects = [family[1], entry('Subject FROM Case', 'Insert'), entry('Subject, WhatId FROM Task', 'Insert')];
      const files = { 'Account.csv': 'Id,Name\n1,A\n', 'Case.csv': 'Id,Subject\n1,C\n', 'Task.csv': 'WhatId\n1\n' };
      expect(await refusal({ objects }, files)).to.include('Task.WhatId');
    });

    it('finds a parent by its own key, of several columns that name it', async () => {
      addAccounts(org, 2, (n) => ({ Name: ['Acme', 'Acme (old)'][n], Site: `s${n}` }));
      await convert(
        { objects: [entry('Id FROM Account', 'Readonly', { externalId: 'Site' }), family[0]] },
        { 'Contact.csv': 'LastName,Account.Name,Account.Site\nA,Acme,s1\n' },
      );
      await run();
      expect(accountsOfContacts()).to.deep.equal(['Acme (old)']);
    });

    it("follows a parent's key to its new field and value", async () => {
      addAccounts(org, 2, (n) => ({ Name: 'Other', ...[{ Phone: '1' }, { Site: '1' }][n] }));
      const fieldMapping = [{ sourceField: 'Phone', targetField: 'Site' }];
      const keys = { externalId: 'Phone', fieldMapping, useFieldMapping: true, useValuesMapping: true };
      await convert(
        { objects: [entry('Name, Phone FROM Account', 'Upsert', keys), family[0]] },
        {
          'ValueMapping.csv': 'ObjectName,FieldName,RawValue,Value\nAccount,Phone,1,2\nAccount,Phone,,3\n',
          'Account.csv': 'Name,Phone\nAcme,1\nBolt,\n',
          'Contact.csv': 'LastName,Account.Phone\nA,1\nB,\nC,#N/A\n',
        },
      );
      await run();
      expect(accountsOfContacts()).to.deep.equal(['Acme', undefined, undefined]);
    });

    for (const lookup of ['OwnerId', 'OwnerId$Group'])
      it(`finds a queue for ${lookup}`, async () => {
        const queue = org.records('Group').find(({ Type }) => Type === 'Queue');
        await convert(
          { objects: [entry(`Subject, ${lookup} FROM Case`, 'Insert')] },
          { 'Case.csv': `Subject,Owner.Name\nA,${queue.Name}\n` },
        );
        await run();
        expect(org.records('Case')[0].OwnerId).to.equal(queue.Id);
      });

    it('maps #N/A as it maps a blank', async () => {
      await convert(
        { objects: [entry('Name, Site FROM Account', 'Insert', { useValuesMapping: true })] },
        {
          'ValueMapping.csv': 'ObjectName,FieldName,RawValue,Value\nAccount,Site,,None\n',
          'Account.csv': 'Name,Site\nA,\nB,#N/A\nC,null\nD,Rome\n',
        },
      );
      await run();
      expect(org.records('Account').map(({ Site }) => Site)).to.deep.equal(['None', 'None', 'None', 'Rome']);
    });

    it("leaves a person account's contact to the org", async () => {
      org = await home.startOrg({ personAccounts: true });
      const { told } = await convert(
        { objects: [entry('LastName FROM Contact', 'Insert')] },
        { 'Contact.csv': 'LastName,IsPersonAccount\nA,true\nB,false\nC,\nD,TRUE\nE,1\n' },
      );
      expect(told).to.include('contacts of person accounts');
      await run();
      expect(org.records('Contact').map(({ LastName }) => LastName)).to.deep.equal(['B', 'C']);
    });

    it('refuses sets whose order the plan would change', async () => {
      const files = { 'Account.csv': 'Name\nAcme\n', 'Contact.csv': 'LastName,Account.Name\nA,Acme\n' };
      expect(await refusal({ objectSets: [[family[0]], [family[1]]] }, files)).to.include('would load before Contact');
    });

    it('names all that it refuses in one message, and runs none of it', async () => {
      const message = await refusal(
        {
          allOrNone: true,
          simulationMode: false,
          objects: [
            entry("Name FROM Account WHERE Name = 'a$b'", 'Upsert', {
              deleteOldData: true,
              mockfields: [],
              useValuesMapping: true,
            }),
            entry('Id FROM Case', 'HardDelete'),
            entry('Id FROM Lead OFFSET 5', 'Readonly', { afterAddons: [{ path: './a.js' }], excluded: 'false' }),
            entry('LastName FROM Contact', 'Insert', {
              mockFields: [{ name: 'LastName', pattern: 'process.exit(9)' }],
            }),
          ],
        },
        {
          'Account.csv': 'Name\nA\n',
          'ValueMapping.csv': 'ObjectName,FieldName,RawValue,Value\nAccount,Name,A,eval(1)\n',
        },
      );
      expect(placesIn(message)).to.have.members([
        ...[
          'allOrNone',
          'objects[0].mockfields',
          'objects[0].deleteOldData',
          'objects[1].operation',
          'ValueMapping.csv',
        ],
        ...['objects[2].afterAddons', 'objects[2].excluded', 'objects[2].query'],
        ...['objects[3].mockFields', 'objects[3].mockFields[0].pattern', 'objects[3]'],
      ]);
      expect(message)
        .to.include('Did you mean mockFields?')
        .and.include("condition: Name = 'a$b'")
        .and.include('OFFSET');
    });

    it('does not quote a file that is not JSON', async () => {
      expect(await refusal('{"objects": [], "orgs": [{"accessToken": SECRET}]}'))
        .to.include('not valid JSON')
        .and.not.include('SECRET');
    });
  });

  describe('with a source org', () => {
    beforeEach(async () => {
      source = await home.startOrg();
    });

    it('makes roots of masters and children of the others, with their fields, keys and masks', async () => {
      const ids = addAccounts(source, 3, () => ({ Site: 'Rome' }));
      source.insert(
        'Contact',
        ids.map((AccountId) => ({ AccountId, LastName: 'Real', Title: 'Real' })),
      );
      addAccounts(org, 1, () => ({ Ext__c: null }));
      const mockFields = [
        { name: 'LastName', pattern: 'last_name' },
        { name: 'Title', pattern: "c_set_value('Boss')" },
      ];
      const { migration, told } = await convert({
        objects: [
          entry('updateable_true FROM Contact', 'Insert', {
            master: false,
            updateWithMockData: true,
            mockFields,
            excludedFields: ['phone'],
          }),
          entry("Name, BillingAddress FROM Account WHERE Name != 'Account 1' LIMIT 5"),
        ],
      });
      expect(migration.roots).to.deep.equal([{ object: 'Account', where: "Name != 'Account 1'", limit: 5 }]);
      expect(told).to.include('one to one stops the migration').and.not.include('fails its row');
      expect(migration.objects.Account.fields).to.include('BillingCity').and.not.include('Site');
      expect(migration.objects.Contact.fields).to.include('Email').and.not.include('OwnerId').and.not.include('Phone');
      await run();
      expect(org.records('Account')).to.have.length(2);
      expect(accountsOfContacts()).to.have.members(['Account 0', 'Account 2']);
      expect(org.records('Contact').map(({ LastName, Title }) => [LastName === 'Real', Title])).to.deep.equal([
        [false, 'Boss'],
        [false, 'Boss'],
      ]);
    });

    it('names the lookups to objects that are not listed, which SFDMU would match by name', async () => {
      const contacts = entry('LastName, AccountId, OwnerId, ReportsToId FROM Contact');
      expect((await convert({ objects: [contacts] })).told).to.include('as SFDMU would: AccountId.');
      const { told } = await convert({ objects: [contacts, entry('Id FROM Account', 'Readonly')] });
      expect(told).not.to.include('as SFDMU would');
    });

    it('refuses what only steps can do', async () => {
      const objects = [
        entry('Name FROM Account', 'Update', { useFieldMapping: true }),
        entry('all FROM Contact LIMIT 5', 'Upsert', { master: false, externalId: 'Account.Parent.Name' }),
      ];
      expect(
        placesIn(await refusal({ objects, objectSets: [[entry('Subject FROM Case', 'Insert')]] })),
      ).to.have.members([
        ...[
          'objects[0].operation',
          'objects[0].useFieldMapping',
          'objects[1].externalId',
          'objects[1].query',
          'objectSets[0]',
        ],
      ]);
    });
  });
});
