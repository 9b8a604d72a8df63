import { expect } from 'chai';
import { inRun, load as loadFile, loaderFor, loadPlan, resume, retry } from '../../support/engine.js';
import { useHome } from '../../support/harness.js';
import { refusal } from '../tables.js';

const valuesOf = (org, object, ...fields) =>
  org.records(object).map((record) => fields.map((field) => record[field] ?? null));
const errorsOf = ({ files }) => files.failed.map(({ sf__Error }) => sf__Error);
const load = (home, org, content, step, options) =>
  loadFile(home, org, content, { object: 'Deal__c', ...step }, options);

const FIELDS = [
  { name: 'Body__c', type: 'string', length: 80 },
  { name: 'Ext__c', type: 'string', length: 80, externalId: true },
  { name: 'Amount__c', type: 'currency' },
  { name: 'Day__c', type: 'date' },
  { name: 'Done__c', type: 'boolean' },
  { name: 'Account__c', type: 'reference', referenceTo: ['Account'] },
];

describe('shaping', () => {
  const home = useHome();
  let org;
  beforeEach(async () => (org = await home.startOrg({ objects: { Deal__c: { fields: FIELDS } } })));
  const deals = (...fields) => valuesOf(org, 'Deal__c', 'Name', ...fields);

  /** Leaves a run that has read its rows and sent nothing. */
  async function stopped(content, step) {
    org.configure({ allowances: { batches: 0 } });
    const report = await load(home, org, content, { ...step, api: 'bulk1' });
    expect(report.state).to.equal('stopped');
    org.configure({ allowances: { batches: 100 } });
    return report;
  }

  describe('by a table', () => {
    const content = 'Name,Kind\na, W \nb,X\nc,\nd,#REF!\ne,constructor';
    const kind = (details) => ({ columns: { Kind: { field: 'Body__c', values: { W: 'Won' }, ...details } } });

    it('says when its file has only a header', async () => {
      const notesWith = async (table) =>
        (await load(home, org, content, kind({ values: home.write('kinds.csv', table), otherwise: 'Other' }))).notes;
      expect((await notesWith('Code,Kind\n')).join()).to.match(/kinds.csv, which has no rows/);
      expect(await notesWith('Code,Kind\nW,Won\n')).to.deep.equal([]);
    });

    it('fails a value that the table lacks, and keeps the cells as typed', async () => {
      const report = await load(home, org, content, kind({ default: 'New' }));
      expect(deals('Body__c')).to.have.deep.members([
        ['a', 'Won'],
        ['c', 'New'],
      ]);
      expect(errorsOf(report)[0]).to.include('UNMAPPED_VALUE:line 3, column Kind, value "X"');
      expect(report.files.succeeded.map(({ Kind }) => Kind)).to.deep.equal([' W ', '']);
    });

    it('finds a value whose accents or spaces are encoded otherwise', async () => {
      const values = { 'Geo\u0308ffnet': 'Open', 'In Arbeit': 'Busy' };
      await load(home, org, 'Name,Kind\na,Ge\u00f6ffnet\nb,In\u00a0Arbeit', kind({ values, otherwise: 'Other' }));
      expect(deals('Body__c').map(String)).to.have.members(['a,Open', 'b,Busy']);
    });

    for (const [details, x] of [
      [{ otherwise: 'Other' }, 'Other'],
      [{ keepOthers: true }, 'X'],
    ]) {
      it(`takes other values with ${Object.keys(details)}, but no spreadsheet's error`, async () => {
        const report = await load(home, org, content, kind(details));
        expect(deals('Body__c')).to.deep.include.members([
          ['b', x],
          ['c', null],
        ]);
        expect(errorsOf(report)).to.have.length(1);
      });
    }

    it('translates the Ids of a delete', async () => {
      const [id] = org.insert('Deal__c', [{ Name: 'a' }, { Name: 'b' }]);
      await load(home, org, 'Old\n7', { operation: 'delete', columns: { Old: { field: 'Id', values: { 7: id } } } });
      expect(deals()).to.deep.equal([['b']]);
    });

    it('takes every row of a file for an entry, whatever it looks like', async () => {
      const values = home.write('kinds.csv', 'From,To\nfirst,\n1,10\n2,20\nTotal,30\nlast,');
      await load(home, org, 'Name,Kind\na,first\nb,Total\nc,last', kind({ values, otherwise: 'Other' }));
      expect(deals('Body__c')).to.deep.equal([
        ['a', null],
        ['b', '30'],
        ['c', null],
      ]);
    });

    it('refuses a table whose columns are swapped, where every row would get "otherwise"', async () => {
      const details = kind({ values: home.write('kinds.csv', 'To,From\nWon,W\nLost,L'), otherwise: 'Other' });
      expect(await refusal(load(home, org, 'Name,Kind\na,W\nb,L', details))).to.include('wrong way round');
      await load(home, org, 'Name,Kind\na,W\nb,L\nc,Won', details);
      expect(deals('Body__c').map(String)).to.have.members(['a,Other', 'b,Other', 'c,W']);
    });

    it('refuses a swapped table despite an entry that changes nothing, but not a corrected file', async () => {
      const swapped = kind({ values: { Won: 'W', Lost: 'L', Open: 'Open' }, otherwise: 'Other' });
      expect(await refusal(load(home, org, 'Name,Kind\na,W\nb,L\nc,Open', swapped))).to.include('wrong way round');

      const right = kind({ values: { W: 'Won', L: 'Lost' }, otherwise: 'Other' });
      const report = await load(home, org, 'Name,Kind,Day__c\na,Won,\nb,Lost,\nc,W,soon', right);
      home.write('out/Deal__c-failed.csv', home.read('out/Deal__c-failed.csv').replace('W,soon', 'Won,'));
      await retry(home, org, report, { fixedFolder: home.path('out') });
      expect(deals('Body__c').map(String)).to.have.members(['a,Other', 'b,Other', 'c,Other']);
    });

    it('loads a file that is mapped already, where the table keeps its values', async () => {
      const values = { W: 'Won', L: 'Lost' };
      await load(home, org, 'Name,Kind\na,Won\nb,Lost', kind({ values, keepOthers: true }));
      const keeping = kind({ values: { ...values, Won: 'Won', Lost: 'Lost' }, otherwise: 'Other' });
      await load(home, org, 'Name,Kind\nc,Won\nd,Lost', keeping);
      expect(deals('Body__c').map(String)).to.have.members(['a,Won', 'b,Lost', 'c,Won', 'd,Lost']);
    });

    it('refuses a table that says two things', async () => {
      const values = home.write('kinds.csv', 'From,To\nW,Won\nW,Lost');
      expect(await refusal(load(home, org, content, kind({ values })))).to.include('line 3: "W" becomes both');
      expect(await refusal(load(home, org, content, kind({ otherwise: '', keepOthers: true })))).to.include('only one');
    });

    it('retries with the table and the "otherwise" that the plan file now has', async () => {
      const file = home.write('deals.csv', 'Name,Kind\na,W\nb,X\nc,Y');
      const planWith = (details) =>
        home.write('plan.json', JSON.stringify({ steps: [{ object: 'Deal__c', file, ...kind(details) }] }));
      const report = await loaderFor(home, org).run({ planFile: planWith({ values: { W: 'Won' } }) });
      planWith({ values: { W: 'Edited', X: 'Added' }, otherwise: 'Other' });
      expect((await retry(home, org, report)).notes.join()).to.include('already saved with "W"');
      expect(deals('Body__c').map(String)).to.have.members(['a,Won', 'b,Added', 'c,Other']);
      expect((await loaderFor(home, org).verify({ runId: report.runId })).agrees).to.equal(true);
    });

    it('keeps for a retry an entry that saved rows have used with another kind of space', async () => {
      const values = home.write('kinds.csv', 'From,To\nIn Arbeit,Busy');
      const report = await load(home, org, 'Name,Kind\na,In\u00a0Arbeit\nb,X', kind({ values }));
      home.write('kinds.csv', 'From,To\nIn Arbeit,Edited\nX,Added');
      await retry(home, org, report);
      expect((await loaderFor(home, org).verify({ runId: report.runId })).agrees).to.equal(true);
    });

    it('resumes with the file as it was, and retries with it as it is', async () => {
      const values = home.write('kinds.csv', 'From,To\nW,Won');
      const report = await stopped('Name,Kind\na,W\nb,X', kind({ values }));
      home.write('kinds.csv', 'From,To\nW,Edited\nX,Added');
      expect((await resume(home, org, report)).rows).to.include({ succeeded: 1, failed: 1 });
      const { notes } = await retry(home, org, report);
      expect(deals('Body__c')).to.deep.equal([
        ['a', 'Won'],
        ['b', 'Added'],
      ]);
      expect(notes.join()).to.include('already saved with "W"');
    });
  });

  describe('by formulas', () => {
    it('loads a column that a formula reads only into a field of its own name', async () => {
      const formulas = { Name: 'UPPER(Name) & Extra', Amount__c: 'VALUE(Net) * 3', Done__c: "Body__c = 'x'" };
      const report = await load(home, org, 'Name;Extra;Net;Body__c\na;1;1.234;x\nb;2;0,1;y\nc;3;abc;z', { formulas });
      expect(deals('Amount__c', 'Done__c', 'Body__c')).to.deep.equal([
        ['A1', 3702, true, 'x'],
        ['B2', 0.3, false, 'y'],
      ]);
      expect(errorsOf(report)[0]).to.include('FORMULA_ERROR:line 4, column Net, value "abc": VALUE(Net)');

      home.write('out/Deal__c-failed.csv', home.read('out/Deal__c-failed.csv').replace(/abc(?!")/, '2'));
      await retry(home, org, report, { fixedFolder: home.path('out') });
      expect(deals('Amount__c')).to.deep.include(['C3', 6]);
    });

    it('lets a constant win', async () => {
      await load(home, org, 'Name\na', { formulas: { Body__c: 'Name' }, constants: { Body__c: 'set' } });
      expect(deals('Body__c')).to.deep.equal([['a', 'set']]);
    });

    it('refuses a formula that would be passed over', async () => {
      const step = { operation: 'delete', formulas: { Id: 'Other' } };
      expect(await refusal(load(home, org, 'Id,Other\n1,2', step))).to.include('"Id"');
    });

    it('keeps the day on which the run began', async () => {
      const report = await stopped('Name\na', { formulas: { Day__c: 'TODAY() + 1' }, timeZone: 'Asia/Tokyo' });
      await inRun(home, report, (store) => {
        const { record } = store;
        const { clock } = record.steps[0].rows.profile.layout;
        expect(clock.now).to.equal(record.createdAt);
        clock.now = '2020-01-01T20:00:00Z';
        store.save();
      });
      await resume(home, org, report);
      expect(deals('Day__c')).to.deep.equal([['a', '2020-01-03']]);
    });

    it('knows the same rows at another time', async () => {
      const again = (days) =>
        load(home, org, 'Name\na\nb', { formulas: { Day__c: `TODAY() + ${days}` } }, { force: false });
      await again(0);
      expect(await refusal(again(1))).to.include('--skip-loaded');
    });
  });

  describe('by a filter', () => {
    const filter = "Status <> 'Dead'";

    it('skips rows, whose cells count for nothing', async () => {
      const content =
        'Id,Name,Status,Day__c\n,a,Live,13/01/2024\na00000000000001,NULL,Dead,01/13/2024\n,NULL,Dead,x\n,b,,01/02/2024';
      const report = await load(home, org, content, { filter });
      expect(report).to.include({ state: 'succeeded' });
      expect(report.files.skipped.map(({ sf__Line }) => sf__Line)).to.deep.equal(['3', '4']);
      expect(deals('Day__c')).to.deep.equal([
        ['a', '2024-01-13'],
        ['b', '2024-02-01'],
      ]);
    });

    it('fails a row that it cannot judge, and judges it again once corrected', async () => {
      const report = await load(home, org, 'Name,Net\na,5\nb,1\nc,abc\nd,xyz', { filter: 'VALUE(Net) > 2' });
      expect(report.rows).to.include({ succeeded: 1, skipped: 1, failed: 2 });
      expect(errorsOf(report)[0]).to.include('column Net, value "abc": the filter cannot be computed');
      const failed = home.read('out/Deal__c-failed.csv');
      home.write('out/Deal__c-failed.csv', failed.replace(/abc(?!")/, '7').replace(/xyz(?!")/, '0'));
      const { rows } = await retry(home, org, report, { fixedFolder: home.path('out') });
      expect(rows).to.include({ succeeded: 2, skipped: 2, failed: 0 });
      expect(deals()).to.deep.equal([['a'], ['c']]);
    });

    it('merges no skipped row into its record, and deletes none', async () => {
      await load(home, org, 'Ext__c,Name,Status\n1,a,Live\n1,b,Dead\n2,c,Live', { filter, externalId: 'Ext__c' });
      expect(deals()).to.deep.equal([['a'], ['c']]);
      const [a, c] = org.records('Deal__c').map(({ Id }) => Id);
      await load(home, org, `Id,Status\n${a},Dead\n${c},Live`, { filter, operation: 'delete' });
      expect(deals()).to.deep.equal([['a']]);
    });

    for (const step of [
      { externalId: 'Ext__c' },
      { matchOn: ['Ext__c'] },
      { matchOn: ['Ext__c'], operation: 'delete' },
    ]) {
      it(`sends nothing of a row that it cannot judge, with ${JSON.stringify(step)}`, async () => {
        org.insert('Deal__c', [
          { Name: 'old', Ext__c: '1' },
          { Name: 'old', Ext__c: '2' },
        ]);
        const content = 'Name,Ext__c,Net\na,1,5\nb,1,abc\nc,2,abc';
        const report = await load(home, org, content, { ...step, filter: 'VALUE(Net) > 2' });
        expect(errorsOf(report).map((error) => error.split(':')[0])).to.deep.equal(['FORMULA_ERROR', 'FORMULA_ERROR']);
        expect(deals()).to.deep.equal(step.operation ? [['old']] : [['a'], ['old']]);
      });
    }

    it('does not take a skipped row for a loaded one', async () => {
      const content = 'Name,Status\na,Live\nb,Dead';
      await load(home, org, content, { filter }, { force: false });
      await load(home, org, content, { filter: "Status = 'Dead'" }, { force: false });
      expect(deals()).to.deep.equal([['a'], ['b']]);
    });

    it("tells a child that its parent is left out, and does not let that parent rival another's name", async () => {
      const report = await loadPlan(home, org, [
        { object: 'Deal__c', content: 'Name,Account__r.Name\nm1,Acme\nm2,Gone' },
        { object: 'Account', content: 'Name,Status\nAcme,Live\nAcme,Dead\nGone,Dead', filter },
      ]);
      expect(deals()).to.deep.equal([['m1']]);
      expect(errorsOf(report)[0]).to.match(/^PARENT_NOT_SAVED.*line 4.*filter/);
    });
  });

  it("takes a lookup's object from another column", async () => {
    const [contact] = org.insert('Contact', [{ LastName: 'C', Email: 'x@example.com' }]);
    const [lead] = org.insert('Lead', [{ LastName: 'L', Company: 'L', Email: 'x@example.com' }]);
    const content =
      'Subject,Kind,Mail\na,contact,x@example.com\nb,Lead,x@example.com\nc,Case,x@example.com\nd,,x@example.com\ne,,';
    const columns = { Mail: { field: 'Who.Email', objectFrom: 'Kind' } };
    const report = await load(home, org, content, { object: 'Task', columns });
    expect(valuesOf(org, 'Task', 'Subject', 'WhoId')).to.have.deep.members([
      ['a', contact],
      ['b', lead],
      ['e', null],
    ]);
    expect(errorsOf(report)[0]).to.include('column Kind, value "Case"');
  });

  it('gives the rows of missing and inactive owners to the fallback owner', async () => {
    const user = (name, IsActive) => ({ Username: `${name}@example.com`, LastName: name, IsActive });
    const [active, left, standIn] = org.insert('User', [user('active', true), user('left', false), user('ops', true)]);
    const step = { object: 'Account', fallbackOwner: 'ops@example.com' };
    const byName =
      'Name,Owner.Username\na,active@example.com\nb,left@example.com\nc,nobody@example.com\nd,nobody@example.com';
    const { notes } = await load(home, org, byName, step);
    await load(home, org, `Name,OwnerId\ne,${active}\nf,${left.slice(0, 15)}\ng,005000000099999`, step);
    const owners = valuesOf(org, 'Account', 'Name', 'OwnerId')
      .sort()
      .map(([, id]) => id);
    expect(owners).to.deep.equal([active, standIn, standIn, standIn, active, standIn, standIn]);
    expect(notes.join()).to.include('"nobody@example.com" (2)').and.include('inactive go to ops@example.com: 1');
    expect(await refusal(load(home, org, byName, { ...step, fallbackOwner: 'left@example.com' }))).to.include(
      'not an active',
    );
  });

  it('shows rows before and after, and the values that a table lacks', async () => {
    const file = home.write('deals.csv', 'Firm,Kind\nacme,W\ndead,Z\nb,X\nc,Y\nd,Y');
    const columns = { Kind: { field: 'Body__c', values: { W: 'Won' } } };
    const step = { object: 'Deal__c', file, columns, formulas: { Name: 'UPPER(Firm)' }, filter: "Firm <> 'dead'" };
    const [{ shaping, skippedRows, badRows }] = (await loaderFor(home, org).analyze({ steps: [step] })).steps;
    expect({ skippedRows, badRows }).to.deep.equal({ skippedRows: 1, badRows: 3 });
    expect(shaping.lacking[0].values).to.deep.equal([
      { value: 'Y', rows: 2 },
      { value: 'X', rows: 1 },
    ]);

    home.write('bulkload.json', JSON.stringify({ steps: [step] }));
    const { stdout } = await home.bulkload('plan -o org --plan bulkload.json');
    expect(stdout)
      .to.match(/2 +Name +acme +ACME\n +3 +dead +\(left out/)
      .and.include('"Y" (2), "X" (1)');
  });
});
