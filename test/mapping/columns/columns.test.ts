import { expect } from 'chai';
import { fileOf, prepare, refusal } from '../tables.js';

const [ONE, TWO] = ['a00000000000001AAA', 'a00000000000002AAA'];

describe('mapping columns', () => {
  it('matches API names and labels, in any case and spacing', async () => {
    const { fields } = await prepare(' memo  name ,KEY__C,Asst. Phone,amount,created_by\n', {
      columns: { CREATED_BY: null },
    });
    expect(fields).to.deep.equal(['Name', 'Key__c', 'Phone__c', 'Amount__c']);
  });

  it('tells every unknown, ambiguous, read-only and doubled column at once', async () => {
    const message = await refusal(prepare('Nmae,Code,CreatedDate,Key__c,Key,Acount__r.Name,Account__r.Nome\n'));
    expect(message).to.match(/"Nmae": .*Did you mean Name/);
    expect(message).to.match(/"Code": .*OldCode__c or NewCode__c/);
    expect(message).to.match(/"CreatedDate": .*read-only/);
    expect(message).to.match(/"Key": Key__c is already filled from "Key__c"/);
    expect(message).to.match(/"Acount__r.Name": .*Did you mean Account__r.Name/);
    expect(message).to.match(/"Account__r.Nome": Account has no .*Did you mean Name/);
    expect(message).to.include('"columns": { "Nmae": null }');
  });

  it('renames, skips, copies and adds constants', async () => {
    const { fields, rows, warnings } = await prepare('Firm,Junk,constructor\nA,x,y\n', {
      columns: { Firm: ['Name', 'Body__c'], Junk: null, constructor: 'Key__c', Gone: 'Phone__c' },
      constants: { Done__c: 'yes' },
    });
    expect(fields).to.deep.equal(['Name', 'Body__c', 'Key__c', 'Done__c']);
    expect(rows).to.deep.equal([['A', 'A', 'y', 'true']]);
    expect(warnings).to.include('"Gone"');
  });

  it('reads a Data Loader mapping', async () => {
    const sdl = [
      '# comment',
      'Firm\\ N\xE4me=Name, key__c',
      'Junk=',
      'L1,L2=Body__c',
      'Shade=Shade__c',
      '"Red"=Shade__c',
      'No=Account__r\\:Number__c',
      'Mail=Who\\:Lead-Email',
    ];
    const mapping = fileOf(Buffer.from(sdl.join('\r\n'), 'latin1'), 'sdl');
    const { fields, rows, warnings } = await prepare(
      'Firm Näme,Junk,L1,L2,Shade,No,Mail,Amount\nA,x,one,two,G,7,a@b.c,5\n',
      { mapping },
    );
    expect(fields).to.deep.equal([
      'Name',
      'Key__c',
      'Body__c',
      'Account__c by Account.Number__c',
      'WhoId by Lead.Email',
      'Shade__c',
    ]);
    expect(rows).to.deep.equal([['A', 'A', 'one, two', '7', 'a@b.c', 'R']]);
    expect(warnings).to.match(/not loaded: "Amount"/);
  });

  it("leaves out a key or lock column that is no field, and passes on a parent's key", async () => {
    const columns = { Boss: { field: 'Account__c', from: 'firms' } };
    const { fields, rows, bindings } = await prepare('Ref,Region,Boss\n1,N, F1 \n', {
      key: 'Ref',
      lockOn: ['region'],
      columns,
    });
    expect([fields, rows, bindings[0].fromSteps]).to.deep.equal([['Account__c'], [['F1']], ['firms']]);
  });

  it('warns of a required field with no column', async () => {
    expect((await prepare('Email\n', { object: 'Contact' })).warnings).to.match(/required fields: LastName/);
  });

  it('gives person accounts and businesses each their own fields', async () => {
    const content = 'Name,LastName,IsPersonAccount\nAlpha Ltd,,false\nSample,Sample,true\n';
    const { rows } = await prepare(content, { object: 'Account', blankClears: true });
    expect(rows).to.deep.equal([
      ['Alpha Ltd', ''],
      ['', 'Sample'],
    ]);
  });

  describe('lookups', () => {
    it('finds the parent object and field', async () => {
      const { fields } = await prepare(
        'account__r.account name,Account__r.Id,Contact:Who.Email,Who.Company,Owner.Email,Group:Owner.Email\n',
      );
      expect(fields).to.deep.equal([
        'Account__c by Account.Name',
        'Account__c',
        'WhoId by Contact.Email',
        'WhoId by Lead.Company',
        'OwnerId by User.Email',
        'OwnerId by Group.Email',
      ]);
    });

    it('does not guess the object of a polymorphic one, or search a field that cannot be', async () => {
      const message = await refusal(prepare('Who.Email,Account__r.Description\n'));
      expect(message).to.include('"Contact:Who.Email" or "Lead:Who.Email"').and.include('cannot filter');
    });

    it('lets blanks clear a shared lookup only when all its columns are blank', async () => {
      const { rows } = await prepare('Name,Contact:Who.Email,Lead:Who.Email\nA,,l@x.y\nB,,\n', { blankClears: true });
      expect(rows).to.deep.equal([
        ['A', '', 'l@x.y'],
        ['B', '#N/A', ''],
      ]);
    });
  });

  describe('Ids and keys', () => {
    const remove = { operation: 'delete' };

    it('deletes by the Id column and ignores the rest', async () => {
      expect((await prepare(`Anything,memo id\nx,${ONE}\n`, remove)).rows).to.deep.equal([[ONE]]);
      expect((await prepare(`Name,sf__Line,sf__Id\nA,2,${ONE}\n`, remove)).rows).to.deep.equal([[ONE]]);
    });

    it("takes an update's result file, whose two Id columns agree", async () => {
      const content = `Id,Name,sf__Line,sf__Id\n${ONE.slice(0, 15)},A,2,${ONE}\n${TWO},B,3,\n`;
      expect((await prepare(content, { operation: 'update' })).rows).to.deep.equal([
        [ONE, 'A'],
        [TWO, 'B'],
      ]);
    });

    it('asks which column is meant when they differ, or there is none', async () => {
      const content = `Id,sf__Line,sf__Id\n${ONE},2,${TWO}\n`;
      expect(await refusal(prepare(content, remove)))
        .to.include('"Id", "sf__Id"')
        .and.include('--id-column');
      expect((await prepare(content, { ...remove, idColumn: 'sf__Id' })).rows).to.deep.equal([[TWO]]);
      expect(await refusal(prepare(`Id,Memo ID\n${ONE},${TWO}\n`, remove))).to.include('--id-column');
      expect(await refusal(prepare(`Record\n${ONE}\n`, remove))).to.include('--id-column');
    });

    it('stops an insert of rows that have Ids, unless they are skipped or a key', async () => {
      const content = `Id,Name\n,A\n${ONE},B\n`;
      expect(await refusal(prepare(content))).to.match(/line 3[^]*--operation update/);
      for (const options of [{ key: 'Id' }, { columns: { Id: null } }]) {
        expect((await prepare(content, options)).rows).to.deep.equal([['A'], ['B']]);
      }
      expect((await prepare('Id,Name\n,A\n')).rows).to.deep.equal([['A']]);
    });

    it("feeds a child load from a success file's sf__Id", async () => {
      const { rows } = await prepare('Name,sf__Line,sf__Id\nA,2,001000000000abc\n', {
        columns: { sf__Id: 'Account__c' },
      });
      expect(rows).to.deep.equal([['A', '001000000000abcAAA']]);
    });

    it('needs the column of an upsert key, which may be an auto-number', async () => {
      const upsert = (externalId) => ({ operation: 'upsert', externalId });
      expect((await prepare('Serial__c,Name\n', upsert('serial__c'))).fields).to.deep.equal(['Serial__c', 'Name']);
      expect(await refusal(prepare('Name\n', upsert('Key__c')))).to.include('no column for Key__c');
      expect(await refusal(prepare('Name\n', upsert('Name')))).to.include('one of: Id, Key__c, Serial__c');
    });
  });
});
