import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { useHome } from '../../support/harness.js';

describe('plan', () => {
  const home = useHome();
  const plan = (flags) => home.bulkload(`plan -o org --json ${flags}`);
  const stepsOf = (path) => JSON.parse(home.read(path)).steps;
  let org;
  before(async () => (org = await home.startOrg()));

  it("drafts a plan that runs from an old system's files, and says what it inferred", async () => {
    home.write(
      'old/1 Contacts.csv',
      'Legacy No;Last Name;Account No;Birthdate;Shoe size\n1;C1;2;31.12.1990;1\n2;C2;1;01.02.1991;2\n',
    );
    home.write('old/2 accounts (March).csv', 'Account No,Account Name,Parent No,CreatedDate\n1,A1,2,\n2,A2,,\n');
    home.write(
      'old/export.csv',
      'Name,Ext__c,StageName,CloseDate,Amount,AccountId\nO1,O1,Prospecting,2026-01-01,"1,5",1\n',
    );
    const { result } = await plan('-f old --plan plans/old.json');
    const toAccount = { field: 'AccountId', from: 'Account' };
    expect(stepsOf('plans/old.json')).to.deep.equal([
      {
        object: 'Account',
        file: '../old/2 accounts (March).csv',
        operation: 'insert',
        key: 'Account No',
        columns: { 'Account Name': 'Name', 'Parent No': { field: 'ParentId', from: 'Account' }, CreatedDate: null },
        delimiter: 'COMMA',
      },
      {
        object: 'Contact',
        file: '../old/1 Contacts.csv',
        operation: 'insert',
        columns: { 'Legacy No': null, 'Last Name': 'LastName', 'Account No': toAccount, 'Shoe size': null },
        delimiter: 'SEMICOLON',
        dateFormat: 'DMY',
      },
      {
        object: 'Opportunity',
        file: '../old/export.csv',
        operation: 'upsert',
        externalId: 'Ext__c',
        columns: { AccountId: toAccount },
        delimiter: 'COMMA',
        decimalSeparator: ',',
      },
    ]);
    expect(
      result.inferences.filter(({ needsLook }) => needsLook).map(({ text }) => text.split(' is ')[0]),
    ).to.deep.equal(['"Legacy No"', '"Shoe size"']);
    expect(result.inferences.map(({ text }) => text)).to.include('export.csv is for Opportunity, by its columns.');
    expect(result.steps.map(({ after }) => after)).to.deep.equal([[], ['Account'], ['Account']]);
    expect(org.statistics().rowsSaved).to.equal(0);
    const schema = JSON.parse(home.read(`plans/${JSON.parse(home.read('plans/old.json')).$schema}`));
    expect(schema.properties.steps.items.required).to.deep.equal(['object']);
    expect(schema.properties.steps.items.properties).to.have.property('file');

    // Tomorrow's file has only a date with two readings.
    home.write('old/1 Contacts.csv', 'Legacy No;Last Name;Account No;Birthdate;Shoe size\n2;C2;1;01.02.1991;2\n');
    expect((await home.bulkload('run -o org --plan plans/old.json')).code).to.equal(0);
    const [contact] = org.records('Contact');
    expect([contact.Birthdate, org.record(contact.AccountId).Name]).to.deep.equal(['1991-02-01', 'A1']);
  });

  it("tells this org's Ids from those of the org that files were exported from", async () => {
    const other = await home.startOrg({}, { alias: 'other' });
    const [account] = other.insert('Account', [{ Name: 'There' }]);
    const [known, kept] = org.insert('Project__c', [{ Name: 'Here' }, { Name: 'Kept' }]);
    home.write('ids/Account.csv', `Id,Name\n${account},There\n`);
    home.write('ids/memos.csv', `Name,Account__c\nM,${account.slice(0, 15)}\n`);
    home.write('ids/changes.csv', `Id,Name\n${known},Renamed\n`);
    home.write('ids/do not delete.csv', `Id,Name\n${kept},Kept\n`);
    await plan('-f ids');
    expect(
      stepsOf('bulkload.json').map(({ name, object, operation, key, columns }) => [
        name ?? object,
        operation,
        key,
        columns,
      ]),
    ).to.deep.equal([
      ['Account', 'insert', 'Id', undefined],
      ['changes', 'update', undefined, undefined],
      ['do not delete', 'update', undefined, undefined],
      ['Memo__c', 'insert', undefined, { Account__c: { field: 'Account__c', from: 'Account' } }],
    ]);
  });

  it('replaces a plan only when told to, and lets flags overrule inference', async () => {
    home.write('own.json', 'my own words');
    home.write('Account.csv', 'Name,Ext__c\nP,P1\n');
    const refused = await plan('-f Account.csv -p own.json');
    expect([refused.code, refused.json.name, home.read('own.json')]).to.deep.equal([
      1,
      'PlanExistsError',
      'my own words',
    ]);
    await plan('-f Account.csv -p own.json -s project__c --operation insert --batch-size 50 --force');
    expect(stepsOf('own.json')).to.deep.equal([
      { object: 'Project__c', file: 'Account.csv', operation: 'insert', delimiter: 'COMMA', batchSize: 50 },
    ]);
  });

  it('replaces an edited schema file only when told to', async () => {
    home.write('beside/Account.csv', 'Name\nP\n');
    home.write('beside/bulkload-plan.schema.json', '{"mine": true}');
    const refused = await plan('-f beside -p beside/plan.json');
    expect([refused.json.name, existsSync(home.path('beside/plan.json'))]).to.deep.equal(['EditedOutputError', false]);
    expect(home.read('beside/bulkload-plan.schema.json')).to.equal('{"mine": true}');
    await plan('-f beside -p beside/plan.json --force');
    expect(home.read('beside/bulkload-plan.schema.json')).to.include('"todo"');
  });

  it('marks what it cannot settle about a folder, and the plan runs only once that is done', async () => {
    home.write('messy/Account.csv', 'CUST_NO,CUST_NM\n7,Messy\n');
    home.write('messy/Contact.csv', 'LastName,Account No,__proto__\nMess,7,Boss\n');
    home.write('messy/Case.csv', '');
    const { code, result, json } = await plan('-f messy -p messy.json');
    expect([code, result.todo.map(({ step }) => step)]).to.deep.equal([0, ['Account']]);
    expect(json.warnings).to.include('Case.csv has no rows, and is left out.');

    const refused = await home.bulkload('run -o org -p messy.json --json');
    expect([refused.code, refused.json.name]).to.deep.equal([1, 'UnfinishedPlanError']);
    expect(refused.json.message).to.include('steps[0]: No column fills Name');

    const [account, contact] = stepsOf('messy.json');
    const columns = { ...contact.columns, ['__proto__']: 'Title' };
    const steps = [
      { ...account, todo: undefined, columns: { CUST_NM: 'Name' } },
      { ...contact, columns },
    ];
    home.write('messy.json', JSON.stringify({ steps }));
    expect((await home.bulkload('run -o org -p messy.json')).code).to.equal(0);
    const saved = org.records('Contact').find(({ LastName }) => LastName === 'Mess');
    expect([saved.Title, org.record(saved.AccountId).Name]).to.deep.equal(['Boss', 'Messy']);
  });

  it('writes no plan for one file where it would have to guess', async () => {
    home.write('unclear/names.csv', 'Name\nN\n');
    home.write('unclear/Contact.csv', 'LastName,Birthdate\nC,01/02/1990\n');
    home.write('unclear/Account.csv', `Id\n${org.insert('Account', [{ Name: 'A' }])}\n`);
    const advice = [];
    for (const name of ['names', 'Contact', 'Account'])
      advice.push(/--[\w-]+/.exec((await plan(`-f unclear/${name}.csv -p unclear.json`)).json.actions[0])[0]);
    expect(advice).to.deep.equal(['--sobject', '--date-format', '--operation']);
    expect(existsSync(home.path('unclear.json'))).to.equal(false);
  });

  it('shows an existing plan with its order, second pass and estimate, and leaves it alone', async () => {
    home.write('circle/a.csv', 'Name,Ext__c,Primary_Contact__r.Ext__c\nA,XA,XC\n');
    home.write('circle/c.csv', 'LastName,Ext__c,Account.Ext__c\nC,XC,XA\nD,XD,Nobody\n');
    const text = '{"steps": [{"object": "Contact", "file": "c.csv"}, {"object": "Account", "file": "a.csv"}]}';
    home.write('circle/plan.json', text);
    const { stdout } = await home.bulkload('plan -o org -p circle/plan.json');
    expect(stdout)
      .to.match(/^About [\d.]+ s for 3 rows \([\d.]+ s to [\d.]+ s\)/)
      .and.include('rests on a published load');
    expect(stdout).to.match(/Account +insert +1 +REST .*\nContact +insert +2 +REST /);
    expect(stdout)
      .to.include('Account gets Primary_Contact__c in a second pass')
      .and.match(/Batches in 24 hours +0 /);
    expect(stdout).to.include('Rows that would fail before they are sent: Contact 1');
    expect(home.read('circle/plan.json')).to.equal(text);
  });

  it('drafts a migration, which analyze sends back to plan', async () => {
    const source = await home.startOrg({}, { alias: 'source' });
    const ids = source.insert('Account', [{ Name: 'S1' }, { Name: 'S2' }]);
    source.insert(
      'Contact',
      [...ids, ...ids].map((AccountId) => ({ LastName: 'C', AccountId })),
    );
    const { result } = await plan('--source-org source --root Account --limit 1 --child Contact -p move.json');
    expect(result.migration.total).to.equal(3);
    expect(JSON.parse(home.read('move.json')).migration.children).to.deep.equal([
      { object: 'Contact', via: ['AccountId'] },
    ]);
    const { code, stderr } = await home.bulkload('analyze -o org -p move.json');
    expect(code).to.equal(2);
    expect(stderr).to.include('sf bulkload plan --source-org');
  });

  it('names a mistake in a plan by its path', async () => {
    home.write(
      'typo.json',
      '{"steps": [{"object": "Account", "file": "a.csv"}, {"object": "Case", "file": "k.csv", "batchSize": 0}]}',
    );
    expect((await plan('-p typo.json')).json.message).to.include('steps[1].batchSize');
  });
});
