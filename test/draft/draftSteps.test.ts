import { expect } from 'chai';
import { CallHost } from '../../src/api/host.js';
import { checkDraft } from '../../src/draft/checkDraft.js';
import { draftSteps } from '../../src/draft/draftSteps.js';
import { workbookOf } from '../source/workbooks.js';
import { connectTo } from '../support/engine.js';
import { useHome } from '../support/harness.js';

describe('drafting from a folder', () => {
  const home = useHome();
  let org;
  let folders = 0;
  before(async () => {
    org = await home.startOrg();
  });

  async function draftOf(files, settings = {}) {
    const folder = `folder${folders++}`;
    for (const [name, content] of Object.entries(files)) home.write(`${folder}/${name}`, content);
    const connected = connectTo(org);
    const draft = await draftSteps([home.path(folder)], settings, connected);
    const outline = await new CallHost({ stateDir: home.stateDir }).call((host) => checkDraft(draft, connected, host));
    const steps = JSON.parse(JSON.stringify([...draft.steps.map(({ step }) => step), ...draft.stubs]));
    return {
      ...Object.fromEntries(steps.map((step) => [step.name ?? step.object, step])),
      steps,
      badRows: outline?.steps.reduce((sum, { badRows }) => sum + badRows, 0),
      said: draft.steps.flatMap(({ inferences }) => inferences.map(({ text }) => text)),
      warnings: draft.warnings,
    };
  }

  describe("a file's name that speaks of deleting", () => {
    for (const name of ['contacts do not delete.csv', 'delete contacts.csv', 'Contact_deleted.csv']) {
      it(`makes no delete of ${name}`, async () => {
        const [id] = org.insert('Contact', [{ LastName: 'Here' }]);
        const known = await draftOf({ [name]: `Id,LastName\n${id},Here\n` });
        expect(known.Contact).to.include({ operation: 'update' }).and.not.have.property('todo');
        expect(known.said.join()).to.include('Nothing is deleted');
        const { Contact } = await draftOf({ [name]: `Id\n${id}\n` });
        expect([Contact.operation, Contact.todo.length]).to.deep.equal([undefined, 1]);
      });
    }

    it('does not quietly make an insert of records that are gone', async () => {
      const { Contact } = await draftOf({ 'contacts to delete.csv': 'Id,LastName\n003000000000zzz,Gone\n' });
      expect(Contact.todo[0]).to.include('would create records');
    });
  });

  it('names the sheet that leaves something to settle', async () => {
    const [id] = org.insert('Contact', [{ LastName: 'Here' }]);
    const sheets = { Contacts: [['Id'], [id]], Sheet2: [['Foo'], ['a']], Nope__c: [['Foo'], ['a']] };
    const { steps } = await draftOf({ 'book.xlsx': workbookOf(sheets) });
    expect(steps).to.have.length(3);
    for (const { sheet, todo } of steps) expect(todo[0]).to.include(`book.xlsx, sheet "${sheet}"`);
  });

  describe("an old system's names", () => {
    it('link the files by a key that both name alike, and tell the objects', async () => {
      const { Account, Opportunity } = await draftOf({
        'companies.csv': 'Customer No,Firm,Town\n1,Acme,Leeds\n2,Globex,York\n',
        'deals.csv': 'Deal No,Customer No,Worth,Town\n1,2,5,York\n2,2,6,York\n3,1,7,Leeds\n',
      });
      expect(Account.key).to.equal('Customer No');
      expect(Opportunity.columns).to.deep.equal({
        'Customer No': { field: 'AccountId', from: 'Account' },
        'Deal No': null,
        Worth: null,
        Town: null,
      });
    });

    it("do not link by each file's own numbers, or by a column that is no key", async () => {
      const { Contact } = await draftOf({
        'Account.csv': 'Legacy No,Name,Town\n1,Acme,Leeds\n2,Globex,York\n',
        'Contact.csv': 'Legacy No,LastName,Town\n1,A,York\n2,B,York\n',
      });
      expect(Contact.columns).to.deep.equal({ 'Legacy No': null, Town: null });
    });

    it("do not take a file's own lookup for its key", async () => {
      const { Account, Contact } = await draftOf({
        'Account.csv': 'Name,Parent Ref\nAcme,\nGlobex,Acme\n',
        'Contact.csv': 'LastName,Account\nA,Acme\n',
      });
      expect([Account.key, Contact.columns.Account.from]).to.deep.equal(['Name', 'Account']);
    });

    it('choose by name among keys that have the same values, or else ask', async () => {
      const draftWith = (header) =>
        draftOf({
          'Account.csv': `Name,${header}\nAcme,1,2\nGlobex,2,1\n`,
          'Contact.csv': 'LastName,Account No\nA,1\n',
        });
      expect((await draftWith('Row No,Account No')).Account.key).to.equal('Account No');
      expect((await draftWith('Rank,LegacyId')).Account.key).to.equal('LegacyId');
      expect((await draftWith('Row No,Legacy No')).Contact.todo[0]).to.include('"Row No" or by "Legacy No"');
    });

    it('get hints by their last words', async () => {
      const { said } = await draftOf({
        'Account.csv': 'Firm name,City\nAcme,Leeds\n',
        'Contact.csv': 'Contact No,LastName\n1,A\n',
      });
      const hintFor = (column) => /Did you mean (\w+)/.exec(said.find((text) => text.startsWith(`"${column}"`)))?.[1];
      expect(['Firm name', 'City', 'Contact No'].map(hintFor)).to.deep.equal(['Name', 'BillingCity', undefined]);
    });
  });

  describe('children that name their parents by name', () => {
    for (const column of ['Account', 'AccountId', 'Account Name']) {
      it(`are linked in a column ${column}`, async () => {
        const { Account, Contact, badRows } = await draftOf({
          'Account.csv': 'Name\nAcme\nGlobex\n',
          'Contact.csv': `LastName,${column}\nA,Acme\nB,Globex\nC,\n`,
        });
        expect([Account.key, badRows]).to.deep.equal(['Name', 0]);
        expect(Contact.columns).to.deep.equal({ [column]: { field: 'AccountId', from: 'Account' } });
      });
    }

    it('are linked beside children that use a key, and in another letter case', async () => {
      const { Account, Contact, Case, badRows } = await draftOf({
        'Account.csv': 'No,Name\n1,Acme\n2,Globex\n',
        'Case.csv': 'Subject,Account\nS,Globex\n',
        'Contact.csv': 'LastName,Account No\nA,1\n',
      });
      expect([Account.key, Contact.columns['Account No'].from, Case.columns.Account, badRows]).to.deep.equal([
        'No',
        'Account',
        'Account.Name',
        0,
      ]);
      const upper = await draftOf({ 'Account.csv': 'Name\nAcme\n', 'Contact.csv': 'LastName,Account\nA,ACME\n' });
      expect(upper.Contact.columns.Account).to.equal('Account.Name');
    });

    it('are left to the user when a name repeats, however far down', async () => {
      const names = Array.from({ length: 1500 }, (_, row) => `A${row}\n`).join('');
      const { Account, Contact } = await draftOf({
        'Account.csv': `Name\n${names}a1\n`,
        'Contact.csv': 'LastName,Account\nA,A1\n',
      });
      expect(Account.key).to.equal(undefined);
      expect(Contact.todo[0]).to.include('can mean several records');
    });
  });

  for (const column of ['AccountId', 'Account']) {
    it(`links a column ${column} by the external Id of a parent that has another key`, async () => {
      const {
        Contact,
        Memo__c: memos,
        badRows,
      } = await draftOf({
        'Account.csv': 'Id,Name,Ext__c\n001000000000zza,Acme,E1\n001000000000zzb,Bolt,E2\n',
        'Contact.csv': `LastName,${column}\nAda,E1\nBob,E2\n`,
        'Memo__c.csv': 'Name,Account__c\nm,001000000000zzb\n',
      });
      expect(Contact.columns).to.deep.equal({ [column]: 'Account.Ext__c' });
      expect([memos.columns.Account__c.from, badRows]).to.deep.equal(['Account', 0]);
    });
  }

  it('gives a file that bears an API name to no other object', async () => {
    const opportunity = 'StageName,CloseDate\nProspecting,2026-01-01\n';
    const { steps } = await draftOf({ 'Account.csv': opportunity, 'Deal__c.csv': opportunity });
    expect(steps.map(({ object, todo }) => [object, todo.length])).to.deep.equal([
      ['Account', 1],
      [undefined, 1],
    ]);
  });

  it('leaves out files with no rows', async () => {
    const { steps, warnings, badRows } = await draftOf({
      'Account.csv': 'Name\nA\n',
      'Case.csv': '',
      'Lead.csv': '\n',
      'odd.csv': 'Zork\n',
    });
    expect([steps.length, warnings.length, badRows]).to.deep.equal([1, 3, 0]);
  });

  it('keeps the column that has all that another for its field has, and marks those that differ', async () => {
    const same = await draftOf({ 'Account.csv': 'Account Name,Name\nA,A\n,B\n' });
    expect([same.Account.columns, same.badRows]).to.deep.equal([{ 'Account Name': null }, 0]);
    const late = await draftOf({ 'Account.csv': `Name,Account Name\n${'A,A\n'.repeat(1200)}B,C\n` });
    expect(late.Account.todo[0]).to.include('"Name", "Account Name" are all for Name');
    const linked = await draftOf({
      'Account.csv': 'Name\nA\n',
      'Contact.csv': 'LastName,AccountId,Account.Id\nC,A,A\n',
    });
    expect([linked.Contact.columns['Account.Id'], linked.badRows]).to.deep.equal([null, 0]);
    const twice = await draftOf({ 'Account.csv': 'Name,Phone,Phone\nA,1,2\n' });
    expect(twice.Account.todo[0]).to.include('the same name');
  });

  it('marks each file that cannot load, and drafts the others in full', async () => {
    const { Account, Contact, Opportunity, odd } = await draftOf({
      'Account.csv': 'Name;Phone\nA;1\n',
      'Contact.csv': 'LastName,Birthdate\nC,01/02/1990\n',
      'odd.csv': 'Zork,Grue\n1,2\n',
      'Opportunity.csv': 'Name,StageName,CloseDate\nO,Prospecting,2026-01-01\nP\n',
    });
    expect(Account).to.include({ delimiter: 'SEMICOLON' }).and.not.have.property('todo');
    expect(Contact.todo[0]).to.include('--date-format');
    expect(Opportunity.todo[0]).to.match(/line 3/i);
    expect(odd.todo[0]).to.include('of odd.csv show which object');
  });

  it("links by SFDMU's joined keys, skips those that nothing uses, and marks those that no file has", async () => {
    const contacts = '$$Email$LastName,LastName,Account.$$Name$Phone\nc@example.com;C,C,A;2\n';
    const linked = await draftOf({
      'Account.csv': '$$Name$Phone,Name,Phone\nA;1,A,1\nA;2,A,2\n',
      'Contact.csv': contacts,
    });
    expect([linked.Account.key, linked.badRows]).to.deep.equal(['$$Name$Phone', 0]);
    expect(linked.Contact.columns).to.deep.equal({
      $$Email$LastName: null,
      'Account.$$Name$Phone': { field: 'AccountId', from: 'Account' },
    });
    expect((await draftOf({ 'Contact.csv': contacts })).Contact.todo[0]).to.include('no file has');
  });

  it('skips thousands of unmatched columns in a few lines', async () => {
    const names = Array.from({ length: 4999 }, (_, place) => `Zork ${place}`);
    const { Account, said } = await draftOf({
      'Account.csv': `Name,${names.join()}\nA,${names.map(() => 1).join()}\n`,
    });
    expect(Object.keys(Account.columns)).to.deep.equal(names);
    expect(said.join('\n').length).to.be.below(3000);
  });

  it('keeps the names of steps short and apart', async () => {
    const stem = `accounts ${'é'.repeat(115)}`;
    const { steps } = await draftOf({ [`${stem}1.csv`]: 'Name\nA\n', [`${stem}2.csv`]: 'Name\nB\n' });
    expect(steps.map(({ name }) => name)).to.deep.equal([stem.slice(0, 50), `${stem.slice(0, 50)}-2`]);
  });

  describe('what the flags state', () => {
    const accounts = 'Id,Name,Notes\n001000000000zzz,Acme,x\n';

    it("keeps each file's columns to its own step", async () => {
      const { Account, Contact } = await draftOf(
        { 'Account.csv': 'Name,Title,Notes\nAcme,x,y\n', 'Contact.csv': 'LastName,Title,Notes\nA,Chief,y\n' },
        { columns: { Notes: null } },
      );
      expect(Account.columns).to.deep.equal({ Notes: null, Title: null });
      expect(Contact.columns).to.deep.equal({ Notes: null });
    });

    it('skips a column that is named in another letter case', async () => {
      const { Contact } = await draftOf(
        { 'Contact.csv': 'LastName,First Name\nA,B\n' },
        { columns: { 'first name': null } },
      );
      expect(Contact.columns).to.deep.equal({ 'First Name': null });
    });

    it('neither links a skipped column nor finds records by one', async () => {
      const [id] = org.insert('Contact', [{ LastName: 'Here' }]);
      const columns = { Id: null, Ext__c: null, AccountId: null };
      const { Contact } = await draftOf(
        { 'Account.csv': accounts, 'Contact.csv': `Id,LastName,Ext__c,AccountId\n${id},A,C1,001000000000zzz\n` },
        { columns },
      );
      expect(Contact).to.deep.include({ operation: 'insert', columns }).and.not.have.property('todo');
    });

    it('lets a constant fill a required field', async () => {
      const { Contact } = await draftOf({ 'Contact.csv': 'FirstName,Notes\nA,x\n' }, { constants: { lastname: 'B' } });
      expect(Contact).not.to.have.property('todo');
    });

    it('upserts by the fields to match on', async () => {
      const { Contact } = await draftOf({ 'Contact.csv': 'LastName,Ext__c\nA,C1\n' }, { matchOn: ['LastName'] });
      expect(Contact).to.include({ operation: 'upsert' }).and.not.have.any.keys('todo', 'externalId');
    });

    it('keeps a read-only column that is matched on', async () => {
      const { Case } = await draftOf(
        { 'Case.csv': 'CaseNumber,Subject\n00001000,A\n' },
        { operation: 'update', matchOn: ['casenumber'] },
      );
      expect(Case).not.to.have.any.keys('todo', 'columns');
    });
  });

  it('takes a .json file that holds a CSV export, or lines that are long', async () => {
    const { steps } = await draftOf({
      'Account.json': '"Name"\n"Acme"\n',
      'Contact.json': `{"LastName":"A","Description":"${'x'.repeat(5000)}"}\n{"LastName":"B"}\n`,
    });
    expect(steps.map(({ object }) => object)).to.deep.equal(['Account', 'Contact']);
  });

  it('takes a JSON file that Windows PowerShell wrote', async () => {
    const { steps } = await draftOf({
      'Account.csv': 'Name\nAcme\n',
      'Contact.json': Buffer.from('\ufeff[{"LastName":"A"}]', 'utf16le'),
    });
    expect(steps.map(({ object }) => object)).to.deep.equal(['Account', 'Contact']);
  });
});
